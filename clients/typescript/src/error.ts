import type { ErrorCode } from "./generated/schema.js";

export interface ErrorDetails {
  field?: string | null | undefined;
  retryAfter?: number | undefined;
  cause?: unknown;
}

/** The base of every error that the client throws. */
export class EngramError extends Error {
  override readonly name: string = "EngramError";
  readonly code: ErrorCode = "INTERNAL";
  /** Whether the same request may succeed later. */
  readonly retryable: boolean = false;
  /** The argument at fault. */
  readonly field: string | null;
  /** For `RateLimited`: how many seconds to wait. */
  readonly retryAfter: number | undefined;

  constructor(message: string, details: ErrorDetails = {}) {
    super(message, "cause" in details ? { cause: details.cause } : {});
    this.field = details.field ?? null;
    this.retryAfter = details.retryAfter;
  }
}
