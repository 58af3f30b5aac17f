// test_typescript.py runs this, with a new workspace and a scripted language model.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import * as engram from "engram-graph";
import { Engram, type Schema } from "engram-graph";

const agent = new Engram();
const owner = new Engram({ key: process.env.OWNER_KEY });

/** A client whose first request meets `fault`, and the requests that it has sent. */
function failingOnce(fault: typeof fetch) {
  const sent: unknown[] = [];
  const send: typeof fetch = (...request) => (sent.push(request) > 1 ? fetch : fault)(...request);
  return { client: new Engram({ fetch: send }), sent };
}

const losesTheAnswer: typeof fetch = async (...request) => {
  await (await fetch(...request)).text();
  throw new TypeError("fetch failed", { cause: { code: "ECONNRESET" } });
};

function refuses(code: Schema.ErrorCode, retryAfter?: number): typeof fetch {
  return async () =>
    Response.json({ errors: [{ message: "No.", extensions: { code, retryAfter } }] });
}

test("what is written is recalled, and is in the context and the changes", async () => {
  const { cursor } = await agent.changes();
  const occurredAt = new Date("2026-03-01T09:00:00Z");
  const fields = { tags: ["staging"], metadata: { ticket_id: 7 }, occurredAt };

  const note = await agent.write("The staging database is reset every night. 夜", fields);
  const told = await agent.remember("Remember that we bill through Stripe");

  assert.equal(note.created, true);
  assert.deepEqual(new Date(note.occurredAt ?? ""), occurredAt);
  const { hits } = await agent.recall("Why did my data vanish?", { tags: ["staging"], limit: 5 });
  assert.deepEqual(
    hits.map(({ memory }) => [memory.content, memory.metadata.ticket_id]),
    [[note.content, 7]],
  );
  assert.match(`${await agent.context("How do we bill?", { tokenBudget: 500 })}`, /Stripe/);
  const first = await agent.changes(cursor, { limit: 1 });
  const rest = await agent.changes(first.cursor);
  assert.deepEqual([first.hasMore, rest.hasMore], [true, false]);
  assert.deepEqual(
    [...first.changes, ...rest.changes].map((change) => change.memory?.id),
    [note.id, told.id],
  );
});

test("a user's turns, and what is learned from them, are theirs alone", async () => {
  const id = "Zoë/李 100%";
  const zoe = agent.user(id);
  const plan = { keyword: "plan", description: "What the customer pays for" };

  const [turn] = await zoe.appendTurns("chat", [{ speaker: "user", text: "I keep two parrots." }]);
  const learned = await zoe.learn("chat", [{ speaker: "user", text: "Acme has upgraded." }], {
    subjects: [{ name: "Acme" }],
    concepts: [plan],
  });

  assert.deepEqual(turn?.scope, { type: "USER", name: id });
  assert.deepEqual(
    learned.memories.map((memory) => memory.content),
    ["Platinum"],
  );
  assert.match((await zoe.user(id).context("Do I keep parrots?")).text, /two parrots/);
  assert.doesNotMatch(inspect(await agent.user("bob").recall("parrots"), { depth: 9 }), /parrots/);
  assert.throws(() => zoe.user("bob"), engram.Forbidden);
  assert.equal(agent.mcpEndpoint().headers["Engram-User"], undefined);
});

test("a missing user never leaves a client wide", () => {
  for (const id of [undefined, null, 7, "", " ", "\ud83c"]) {
    assert.throws(() => agent.user(id as string), engram.InvalidInput);
  }
});

test("any operation can be run, with its types", async () => {
  const { id, version } = await agent.write("Never deploy on Fridays.", { memoryClass: "RULE" });
  const approval = { id, expectedVersion: version };

  await assert.rejects(agent.mutate("memoryApprove", approval, {}), engram.Forbidden);
  const { memory } = await owner.mutate("memoryApprove", approval, { memory: { status: true } });
  const found = await agent.query("memory", { id }, { tags: true, createdBy: { kind: true } });
  const data = await agent.graphql<{ memory: Pick<Schema.Memory, "id"> }, { id: string }>(
    "query($id: ID!) { memory(id: $id) { id } }",
    { id },
  );

  assert.equal(memory?.status satisfies Schema.MemoryStatus | undefined, "ACTIVE");
  assert.deepEqual(found, { tags: [], createdBy: { kind: "AGENT" } });
  assert.equal(data.memory.id, id);
  // @ts-expect-error: It was not selected.
  assert.equal(found?.content, undefined);
});

test("what the compiler refuses is refused at run time too", async () => {
  const mistakes = [
    // @ts-expect-error: There is no such field.
    () => agent.query("viewer", {}, { role: true, principal: { id: true, nmae: true } }),
    // @ts-expect-error: An object needs a selection.
    () => agent.query("viewer", {}, { principal: true }),
    // @ts-expect-error: There is no such class.
    () => agent.write("Text", { memoryClass: "LAW" }),
    // @ts-expect-error: Only `user(id)` narrows.
    () => agent.appendTurns("chat", [{ speaker: "user", text: "Private" }], { user: "ann" }),
    // @ts-expect-error: Only `user(id)` narrows.
    () => agent.recall("Private", { user: "ann" }),
  ];
  for (const mistake of mistakes) await assert.rejects(mistake, engram.InvalidInput);
});

test("each failure has its class, code and field", async () => {
  const { id } = await agent.write("Invoices go out monthly.");
  const stale = agent.mutate("memoryArchive", { id, expectedVersion: 9 }, {});

  await assert.rejects(stale, (error) => error instanceof engram.UserError && !error.retryable);
  await assert.rejects(stale, { name: "StaleVersion", code: "STALE_VERSION" });
  await assert.rejects(agent.write(" "), { name: "InvalidInput", field: /content/ });
  await assert.rejects(new Engram({ key: "wrong" }).recall("x"), engram.Unauthenticated);
  for (const fields of [{ confidence: Number.NaN }, { validUntil: new Date("soon") }]) {
    await assert.rejects(agent.write("Text", fields), /can't be sent as JSON/);
  }
  const elsewhere = new Engram({ url: `${process.env.ENGRAM_URL}/elsewhere`, retries: 0 });
  await assert.rejects(elsewhere.recall("x"), /HTTP 404, and not as Engram does/);
});

test("the address and the key are checked, and the key is never shown", () => {
  const { url } = new Engram({ url: " https://memory.example/engram/graphql/ " }).mcpEndpoint();

  assert.equal(url, "https://memory.example/engram/mcp");
  assert.throws(() => new Engram({ url: "localhost:8765" }), engram.InvalidInput);
  assert.throws(() => new Engram({ key: "two\nlines" }), engram.Unauthenticated);
  assert.throws(() => new Engram({ key: " " }), /set ENGRAM_KEY/);
  assert.equal(inspect(agent, { showHidden: true }), "Engram {}");
});

test("a write whose answer is lost is sent again, and stored once", async () => {
  const writes = [
    (client: Engram) => client.write("The VPN needs a token."),
    (client: Engram) => client.remember("Remember that lunch is at noon"),
    (client: Engram) => client.appendTurns("lost", [{ speaker: "user", text: "Hello" }]),
  ];
  for (const write of writes) {
    const { cursor } = await agent.changes();
    const { client, sent } = failingOnce(losesTheAnswer);

    await write(client);

    assert.equal(sent.length, 2);
    assert.equal((await agent.changes(cursor)).changes.length, 1);
  }
});

test("a call that is not safe to repeat is sent again only if it never ran", async () => {
  const closed: typeof fetch = (_, init) => fetch(`${process.env.CLOSED_URL}`, init);
  const cases = [
    [closed, "ok"],
    [refuses("RATE_LIMITED", 1), "ok"],
    [refuses("RATE_LIMITED", 31), "RateLimited"],
    [refuses("OUTCOME_UNKNOWN"), "OutcomeUnknown"],
    [refuses("INTERNAL"), "EngramError"],
    [losesTheAnswer, "Unreachable"],
  ] as const;
  const { id } = await agent.write("The printer is upstairs.");

  for (const [fault, expected] of cases) {
    const { client, sent } = failingOnce(fault);
    const outcome = await client.mutate("memoryArchive", { id }, {}).then(
      () => "ok",
      (error: Error) => error.name,
    );
    assert.deepEqual([outcome, sent.length], [expected, expected === "ok" ? 2 : 1]);
  }
});

test("a server that is down or silent ends in Unreachable", async () => {
  const down = new Engram({ url: process.env.CLOSED_URL, retries: 1 });
  const silent = new Engram({ url: process.env.SILENT_URL, retries: 0, timeoutMs: 50 });

  await assert.rejects(down.recall("x"), { code: "UNREACHABLE", message: /engram serve/ });
  await assert.rejects(silent.recall("x"), { code: "UNREACHABLE", message: /Timeout/ });
});
