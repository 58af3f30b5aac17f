"""What a caller is told about an exception."""

import logging
import traceback

from engram.domain.errors import EngramError

logger = logging.getLogger(__name__)


def public(error: BaseException) -> EngramError:
    """Known errors are safe to show. Any other is masked, and logged without its message."""
    if isinstance(error, EngramError):
        return error
    # A library's message may quote the memory that it failed on.
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("Unexpected %s\n%s", type(error).__qualname__, frames)
    return EngramError("Engram failed unexpectedly. The server's log says where.")
