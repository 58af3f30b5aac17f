import { type Connection, headersFor, locate, type Options } from "./connection.js";
import { Forbidden, InvalidInput } from "./generated/errors.js";
import type * as Schema from "./generated/schema.js";
import { MUTATION_SIGNATURES, QUERY_SIGNATURES } from "./generated/schema.js";
import * as results from "./results.js";
import { documentFor, type Selected, type Selection } from "./selection.js";
import { errorFrom, type Reported, send } from "./transport.js";

type Queries = Schema.QueryArguments;
type Mutations = Schema.MutationArguments;
type Writing = "memoryWrite" | "memoryRemember";

const USER_ERRORS = { userErrors: { code: true, field: true, message: true } };

/** A client of one workspace. Without options it uses ENGRAM_URL and ENGRAM_KEY. */
export class Engram {
  readonly #connection: Connection;

  constructor(options: Options = {}) {
    this.#connection = locate(options);
  }

  /**
   * This client, narrowed to one end user: it reads what is shared and what is theirs, and all
   * that it writes is theirs. It costs no request.
   */
  user(id: string): Engram {
    if (typeof id !== "string" || !id.trim() || /\p{Surrogate}/u.test(id)) {
      throw new InvalidInput("user: must be a valid text that is not empty", { field: "user" });
    }
    if ((this.#connection.user ?? id) !== id) {
      throw new Forbidden("This client acts for another user.", { field: "user" });
    }
    const narrowed = new Engram(this.#connection);
    narrowed.#connection.user = id;
    return narrowed;
  }

  /** What an MCP client needs to use the tools with this client's key and end user. */
  mcpEndpoint(): { url: string; headers: Record<string, string> } {
    return { url: `${this.#connection.url}/mcp`, headers: headersFor(this.#connection) };
  }

  /** Write a memory. The same text again returns the existing one. */
  write(
    content: string,
    fields: Omit<Schema.MemoryInput, "content"> = {},
  ): Promise<results.Written> {
    return this.#write("memoryWrite", { input: keyed({ ...fields, content }) });
  }

  /** Write a memory from plain words. Its kind, weight and class are inferred. */
  remember(
    text: string,
    options: Omit<Mutations["memoryRemember"], "text"> = {},
  ): Promise<results.Written> {
    return this.#write("memoryRemember", keyed({ ...options, text }));
  }

  /** Find the active memories that answer a query, or that did at the moment `asOf`. */
  recall(
    query: string,
    options: Pick<Queries["recall"], "limit" | "asOf"> & Schema.MemoryFilter = {},
  ): Promise<results.Recall> {
    const { limit, asOf, ...filter } = options;
    return this.query("recall", { query, limit, asOf, filter }, results.RECALL);
  }

  /** Text for a prompt: the rules, any profile and session, then what is relevant. */
  async context(
    query: string,
    options: Omit<Queries["context"], "query"> = {},
  ): Promise<results.Context> {
    const context = await this.query("context", { ...options, query }, results.CONTEXT);
    return Object.defineProperty(context, "toString", { value: () => context.text });
  }

  /** Add turns to the end of a conversation. */
  async appendTurns(
    session: string,
    turns: readonly Schema.TurnInput[],
    options: Omit<Mutations["conversationAppend"], "session" | "turns"> = {},
  ): Promise<results.Memory[]> {
    const args = { ...options, session, turns };
    const selection = { memories: results.MEMORY };
    return (await this.#mutate("conversationAppend", args, selection, true)).memories;
  }

  /** Store turns, and have the server's language model extract what they teach. */
  learn(
    session: string,
    turns: readonly Schema.TurnInput[],
    options: Omit<Schema.ConversationLearnInput, "session" | "turns"> = {},
  ): Promise<results.Learned> {
    const input = { ...options, session, turns };
    return this.#mutate("conversationLearn", { input }, results.LEARNED, true);
  }

  /** What happened after a cursor. "0" is the beginning, and no cursor marks the present. */
  changes(
    after?: string | null,
    options: { limit?: number | undefined } = {},
  ): Promise<results.Changes> {
    return this.query("memoryChanges", { after, first: options.limit }, results.CHANGES);
  }

  /** Run any query of the schema. The result's type follows from the selection. */
  async query<F extends keyof Queries, const S extends Selection<Schema.Query[F], S>>(
    field: F,
    args: Queries[F],
    selection: S,
  ): Promise<Selected<Schema.Query[F], S>> {
    const query = documentFor("query", QUERY_SIGNATURES, field, args, selection);
    const data = await send(this.#connection, { query, variables: args, repeatable: true });
    return (data as Record<F, Selected<Schema.Query[F], S>>)[field];
  }

  /** Like `query`, for a mutation. The first of its `userErrors` is thrown. */
  mutate<F extends keyof Mutations, const S extends Selection<Schema.Mutation[F], S>>(
    field: F,
    args: Mutations[F],
    selection: S,
  ): Promise<Selected<Schema.Mutation[F], S>> {
    return this.#mutate(field, args, selection, false);
  }

  /** Run your own GraphQL, and return its `data`. Any `userErrors` are yours to read. */
  async graphql<Data = Record<string, unknown>, Variables extends object = object>(
    document: string,
    variables?: Variables,
  ): Promise<Data> {
    const request = { query: document, variables: variables ?? {}, repeatable: false };
    return (await send(this.#connection, request)) as Data;
  }

  async #write(field: Writing, args: Mutations[Writing]): Promise<results.Written> {
    const selection = { memory: results.MEMORY, ...results.WRITE_REPORT };
    const { memory, ...report } = await this.#mutate(field, args, selection, true);
    return { ...(memory as results.Memory), ...report };
  }

  async #mutate<F extends keyof Mutations, S>(
    field: F,
    variables: Mutations[F],
    selection: S,
    repeatable: boolean,
  ): Promise<Selected<Schema.Mutation[F], S>> {
    const selected = { ...selection, ...USER_ERRORS };
    const query = documentFor("mutation", MUTATION_SIGNATURES, field, variables, selected);
    const data = await send(this.#connection, { query, variables, repeatable });
    const { userErrors, ...payload } = (data as Record<F, { userErrors: Reported[] }>)[field];
    if (userErrors[0]) throw errorFrom(userErrors[0]);
    return payload as Selected<Schema.Mutation[F], S>;
  }
}

/** With a key, a write whose answer was lost can be sent again. */
function keyed<T extends { idempotencyKey?: string | null | undefined }>(write: T): T {
  const random = crypto.getRandomValues(new Uint32Array(4)).join("-");
  return { ...write, idempotencyKey: write.idempotencyKey ?? random };
}
