/** Finds the server's address and the key to send it. */

import { InvalidInput, Unauthenticated } from "./generated/errors.js";

const DEFAULT_URL = "http://127.0.0.1:8765";

export interface Options {
  /** By default ENGRAM_URL, or else the local server's usual address. */
  url?: string | undefined;
  /** By default ENGRAM_KEY. */
  key?: string | undefined;
  /** How often a failed call is sent again, if that can't apply anything twice. 3 by default. */
  retries?: number | undefined;
  /** How long one attempt may take. Five minutes by default, since learning waits for a model. */
  timeoutMs?: number | undefined;
  /** Stands in for the global `fetch`, such as to go through a proxy. */
  fetch?: typeof fetch | undefined;
}

export interface Connection {
  url: string;
  key: string;
  user?: string;
  retries: number;
  timeoutMs: number;
  fetch: typeof fetch | undefined;
}

export function locate(options: Options): Connection {
  if (typeof options !== "object") {
    throw new InvalidInput("Give the address and the key as `new Engram({ url, key })`.");
  }
  const env = (globalThis as { process?: { env?: Record<string, string> } }).process?.env;
  const url = address(options.url || env?.ENGRAM_URL || DEFAULT_URL);
  const key = (options.key || env?.ENGRAM_KEY)?.trim();
  if (!key) {
    throw new Unauthenticated(
      `There is no key for ${url}. Give one, or set ENGRAM_KEY. \`engram keys create\` makes one.`,
    );
  }
  if (/[^ -~]/.test(key)) throw new Unauthenticated("The key has characters that no key has.");
  const { retries = 3, timeoutMs = 300_000, fetch } = options;
  return { url, key, retries, timeoutMs, fetch };
}

export function headersFor({ key, user }: Connection): Record<string, string> {
  const narrowing = user === undefined ? {} : { "Engram-User": encodeURIComponent(user) };
  return { Authorization: `Bearer ${key}`, ...narrowing };
}

function address(given: string): string {
  const url = given.trim().replace(/(\/graphql)?\/*$/, "");
  if (/^https?:\/\/[^@?#]+$/i.test(url) && URL.canParse(url)) return url;
  throw new InvalidInput(`url: must be an address such as ${DEFAULT_URL}`, { field: "url" });
}
