// `make schema` writes this file, with scripts/typescript_types.py.

import { EngramError } from "../error.js";
import type { ErrorCode } from "./schema.js";

export class DatabaseUnavailable extends EngramError {
  override readonly name: string = "DatabaseUnavailable";
  override readonly code: ErrorCode = "DATABASE_UNAVAILABLE";
  override readonly retryable: boolean = true;
}

export class EncryptionKeyUnavailable extends EngramError {
  override readonly name = "EncryptionKeyUnavailable";
  override readonly code = "ENCRYPTION_KEY_UNAVAILABLE";
}

export class Forbidden extends EngramError {
  override readonly name = "Forbidden";
  override readonly code = "FORBIDDEN";
}

export class IdentityProviderUnavailable extends EngramError {
  override readonly name = "IdentityProviderUnavailable";
  override readonly code = "IDENTITY_PROVIDER_UNAVAILABLE";
  override readonly retryable: boolean = true;
}

export class ModelNotConfigured extends EngramError {
  override readonly name = "ModelNotConfigured";
  override readonly code = "MODEL_NOT_CONFIGURED";
}

export class ModelUnavailable extends EngramError {
  override readonly name = "ModelUnavailable";
  override readonly code = "MODEL_UNAVAILABLE";
  override readonly retryable: boolean = true;
}

export class RateLimited extends EngramError {
  override readonly name = "RateLimited";
  override readonly code = "RATE_LIMITED";
  override readonly retryable: boolean = true;
}

export class Unauthenticated extends EngramError {
  override readonly name = "Unauthenticated";
  override readonly code = "UNAUTHENTICATED";
}

/** No Engram server answered. */
export class Unreachable extends EngramError {
  override readonly name = "Unreachable";
  override readonly code = "UNREACHABLE";
  override readonly retryable: boolean = true;
}

/** A failure that the caller can mend by changing the request. */
export class UserError extends EngramError {
  override readonly name: string = "UserError";
}

export class WorkspaceBusy extends EngramError {
  override readonly name = "WorkspaceBusy";
  override readonly code = "WORKSPACE_BUSY";
  override readonly retryable: boolean = true;
}

export class Ambiguous extends UserError {
  override readonly name = "Ambiguous";
  override readonly code = "AMBIGUOUS";
}

export class DiskFull extends DatabaseUnavailable {
  override readonly name = "DiskFull";
  override readonly code = "DISK_FULL";
}

export class InvalidInput extends UserError {
  override readonly name = "InvalidInput";
  override readonly code = "INVALID_INPUT";
}

export class InvalidState extends UserError {
  override readonly name = "InvalidState";
  override readonly code = "INVALID_STATE";
}

export class LimitExceeded extends UserError {
  override readonly name = "LimitExceeded";
  override readonly code = "LIMIT_EXCEEDED";
}

export class NotFound extends UserError {
  override readonly name = "NotFound";
  override readonly code = "NOT_FOUND";
}

/** The write may have been stored, so only one that is safe to repeat should be sent again. */
export class OutcomeUnknown extends DatabaseUnavailable {
  override readonly name = "OutcomeUnknown";
  override readonly code = "OUTCOME_UNKNOWN";
  override readonly retryable: boolean = false;
}

export class PreviouslyRejected extends UserError {
  override readonly name = "PreviouslyRejected";
  override readonly code = "PREVIOUSLY_REJECTED";
}

export class StaleVersion extends UserError {
  override readonly name = "StaleVersion";
  override readonly code = "STALE_VERSION";
}
