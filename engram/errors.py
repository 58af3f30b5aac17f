"""What the client raises. Each has the API's `code`, a `message` and the `field` at fault."""

from engram.client.connection import Unreachable
from engram.domain.errors import (
    Ambiguous,
    DatabaseUnavailable,
    EncryptionKeyUnavailable,
    EngramError,
    Forbidden,
    InvalidInput,
    InvalidState,
    LimitExceeded,
    ModelNotConfigured,
    ModelUnavailable,
    NotFound,
    PreviouslyRejected,
    RateLimited,
    StaleVersion,
    Unauthenticated,
    UserError,
)

__all__ = [
    "Ambiguous",
    "DatabaseUnavailable",
    "EncryptionKeyUnavailable",
    "EngramError",
    "Forbidden",
    "InvalidInput",
    "InvalidState",
    "LimitExceeded",
    "ModelNotConfigured",
    "ModelUnavailable",
    "NotFound",
    "PreviouslyRejected",
    "RateLimited",
    "StaleVersion",
    "Unauthenticated",
    "Unreachable",
    "UserError",
]
