"""What becomes of a pair when an admin keeps one of the two. Neither way loses protection."""

from datetime import datetime

from engram.domain.memories.memory import Memory
from engram.domain.memories.replacement import Effect, remainder_of
from engram.domain.review.near_matches import absorbing
from engram.domain.review.policy import Policy
from engram.domain.review.protection import with_protection_of


def prevailing(kept: Memory, other: Memory, now: datetime, policy: Policy) -> Effect:
    """`kept` is right, and replaces `other`."""
    standing = with_protection_of(kept, [other], now, policy)
    return Effect(standing, kept, other, remainder_of(other, kept, now))


def surviving(kept: Memory, duplicates: list[Memory], now: datetime, policy: Policy) -> Memory:
    """They all say the same, so it holds whenever any of them did."""
    starts = [memory.valid_from for memory in (kept, *duplicates)]
    ends = [memory.valid_until for memory in (kept, *duplicates)]
    return with_protection_of(absorbing(kept, duplicates), duplicates, now, policy).replace(
        valid_from=None if None in starts else min(filter(None, starts)),
        valid_until=None if None in ends else max(filter(None, ends)),
    )
