"""One list of error codes, shared by every transport."""

from enum import StrEnum
from typing import ClassVar


class ErrorCode(StrEnum):
    """Why a request failed."""

    INVALID_INPUT = "INVALID_INPUT"
    LIMIT_EXCEEDED = "LIMIT_EXCEEDED"
    NOT_FOUND = "NOT_FOUND"
    AMBIGUOUS = "AMBIGUOUS"
    STALE_VERSION = "STALE_VERSION"
    INVALID_STATE = "INVALID_STATE"
    PREVIOUSLY_REJECTED = "PREVIOUSLY_REJECTED"
    UNAUTHENTICATED = "UNAUTHENTICATED"
    FORBIDDEN = "FORBIDDEN"
    RATE_LIMITED = "RATE_LIMITED"
    DATABASE_UNAVAILABLE = "DATABASE_UNAVAILABLE"
    OUTCOME_UNKNOWN = "OUTCOME_UNKNOWN"
    DISK_FULL = "DISK_FULL"
    WORKSPACE_BUSY = "WORKSPACE_BUSY"
    MODEL_UNAVAILABLE = "MODEL_UNAVAILABLE"
    MODEL_NOT_CONFIGURED = "MODEL_NOT_CONFIGURED"
    ENCRYPTION_KEY_UNAVAILABLE = "ENCRYPTION_KEY_UNAVAILABLE"
    IDENTITY_PROVIDER_UNAVAILABLE = "IDENTITY_PROVIDER_UNAVAILABLE"
    INTERNAL = "INTERNAL"
    UNREACHABLE = "UNREACHABLE"  # Only a client reports it.


class EngramError(Exception):
    """A failure whose message is safe to show to the caller."""

    code: ClassVar[ErrorCode] = ErrorCode.INTERNAL
    http_status: ClassVar[int] = 500
    retryable: ClassVar[bool] = False
    target_id: str | None = None
    """For the audit log: the memory that a denied write was aimed at, or barred by."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field


class UserError(EngramError):
    """A failure that the caller can mend by changing the request."""

    http_status = 400


class InvalidInput(UserError):
    code = ErrorCode.INVALID_INPUT


class LimitExceeded(UserError):
    code = ErrorCode.LIMIT_EXCEEDED
    http_status = 413


class NotFound(UserError):
    code = ErrorCode.NOT_FOUND
    http_status = 404


class Ambiguous(UserError):
    code = ErrorCode.AMBIGUOUS


class StaleVersion(UserError):
    code = ErrorCode.STALE_VERSION
    http_status = 409


class InvalidState(UserError):
    code = ErrorCode.INVALID_STATE
    http_status = 409


class PreviouslyRejected(UserError):
    code = ErrorCode.PREVIOUSLY_REJECTED
    http_status = 409


class Unauthenticated(EngramError):
    code = ErrorCode.UNAUTHENTICATED
    http_status = 401


class Forbidden(EngramError):
    code = ErrorCode.FORBIDDEN
    http_status = 403


class RateLimited(EngramError):
    code = ErrorCode.RATE_LIMITED
    http_status = 429
    retryable = True

    def __init__(self, message: str, *, field: str | None = None, retry_after: int = 1) -> None:
        super().__init__(message, field=field)
        self.retry_after = retry_after


class DatabaseUnavailable(EngramError):
    code = ErrorCode.DATABASE_UNAVAILABLE
    http_status = 503
    retryable = True


class OutcomeUnknown(DatabaseUnavailable):
    """The write may have been stored, so only one that is safe to repeat should be sent again."""

    code = ErrorCode.OUTCOME_UNKNOWN
    http_status = 500
    retryable = False


class DiskFull(DatabaseUnavailable):
    code = ErrorCode.DISK_FULL


class WorkspaceBusy(EngramError):
    code = ErrorCode.WORKSPACE_BUSY
    http_status = 503
    retryable = True


class ModelUnavailable(EngramError):
    code = ErrorCode.MODEL_UNAVAILABLE
    http_status = 503
    retryable = True


class ModelNotConfigured(EngramError):
    code = ErrorCode.MODEL_NOT_CONFIGURED
    http_status = 501


class EncryptionKeyUnavailable(EngramError):
    code = ErrorCode.ENCRYPTION_KEY_UNAVAILABLE


class IdentityProviderUnavailable(EngramError):
    code = ErrorCode.IDENTITY_PROVIDER_UNAVAILABLE
    http_status = 503
    retryable = True


class SetupError(Exception):
    """Engram can't start or be repaired as configured. The message says what to do."""
