export { Engram } from "./client.js";
export type { Options } from "./connection.js";
export { EngramError } from "./error.js";
export * from "./generated/errors.js";
export type * as Schema from "./generated/schema.js";
export type { Changes, Context, Learned, Memory, Recall, Written } from "./results.js";
