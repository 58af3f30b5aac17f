/** Carries GraphQL requests over HTTP, and repeats those that may be repeated. */

import { type Connection, headersFor } from "./connection.js";
import { EngramError, type ErrorDetails } from "./error.js";
import * as errors from "./generated/errors.js";

const FIRST_PAUSE_SECONDS = 0.2;
const LONGEST_PAUSE_SECONDS = 30;
// Node's reasons for a connection that was never made. Browsers don't tell.
const NOT_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

export interface Request {
  query: string;
  variables: object;
  /** Whether running it twice does no more than running it once. */
  repeatable: boolean;
}

export interface Reported extends ErrorDetails {
  code?: string;
  message: string;
}

interface Answer {
  data?: unknown;
  errors?: { message: string; extensions?: object }[];
}

/** No connection was made, so the request can't have had any effect. */
class NotSent extends errors.Unreachable {}

export async function send(connection: Connection, request: Request): Promise<unknown> {
  const body = bodyOf(request);
  for (let attempt = 0; ; attempt++) {
    try {
      return await sendOnce(connection, body);
    } catch (error) {
      if (!(error instanceof EngramError && attempt < connection.retries)) throw error;
      const pause = error.retryAfter ?? FIRST_PAUSE_SECONDS * 2 ** attempt;
      const neverRan = error instanceof NotSent || error instanceof errors.RateLimited;
      const mayPass = error.retryable || error instanceof errors.OutcomeUnknown;
      const isSafe = neverRan || (mayPass && request.repeatable);
      if (!isSafe || pause > LONGEST_PAUSE_SECONDS) throw error;
      await new Promise((resume) => setTimeout(resume, pause * 1000));
    }
  }
}

export function errorFrom(reported: Reported): EngramError {
  // `UserError` has no code of its own, so the base must come before it.
  const kinds = [EngramError, ...Object.values(errors)];
  const Kind = kinds.find((Kind) => new Kind("").code === reported.code) ?? EngramError;
  return new Kind(reported.message, reported);
}

function bodyOf({ query, variables }: Request): string {
  try {
    return JSON.stringify({ query, variables }, refuseInvalid);
  } catch (cause) {
    throw new errors.InvalidInput(`An argument can't be sent as JSON: ${cause}`, { cause });
  }
}

/** `JSON.stringify` would send these as null, which means "not given". */
function refuseInvalid(this: Record<string, unknown>, name: string, value: unknown): unknown {
  const given = this[name];
  if ((typeof given === "number" || given instanceof Date) && !Number.isFinite(Number(given))) {
    throw new RangeError(`${name} is ${given}`);
  }
  return value;
}

async function sendOnce(connection: Connection, body: string): Promise<unknown> {
  const { status, text } = await post(connection, body);
  const answer = parsed(text);
  const error = answer?.errors?.[0];
  if (error?.message) throw errorFrom({ message: error.message, ...error.extensions });
  if (answer?.data) return answer.data;
  if (status === 413) {
    throw new errors.LimitExceeded("The request is larger than the server accepts.");
  }
  throw new errors.Unreachable(`The server answered with HTTP ${status}, and not as Engram does.`);
}

async function post(connection: Connection, body: string) {
  const url = `${connection.url}/graphql`;
  const signal = AbortSignal.timeout(connection.timeoutMs);
  try {
    const response = await (connection.fetch ?? fetch)(url, {
      method: "POST",
      headers: { ...headersFor(connection), "Content-Type": "application/json" },
      body,
      redirect: "manual", // A redirect must not take the key or the memory along.
      signal,
    });
    return { status: response.status, text: await response.text() };
  } catch (cause) {
    const code = (cause as { cause?: { code?: string } }).cause?.code;
    if (code && NOT_CONNECTED.includes(code)) {
      const advice =
        "Start one with `engram serve`, or name another with ENGRAM_URL and ENGRAM_KEY.";
      throw new NotSent(`No server answers at ${url} (${code}). ${advice}`, { cause });
    }
    throw new errors.Unreachable(`The request to ${url} got no answer (${code ?? cause}).`, {
      cause,
    });
  }
}

/** A proxy, or a server that isn't Engram, may answer with anything. */
function parsed(text: string): Answer | null {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
