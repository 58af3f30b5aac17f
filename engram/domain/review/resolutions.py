"""What becomes of a pair when an admin keeps one of the two. Neither way loses protection."""

from datetime import datetime

from engram.domain.errors import InvalidInput
from engram.domain.memories.memory import Memory, ProposalAction
from engram.domain.memories.replacement import Effect, covers, remainder_of
from engram.domain.review.near_matches import absorbing
from engram.domain.review.policy import Policy
from engram.domain.review.protection import with_protection_of


def prevailing(kept: Memory, other: Memory, now: datetime, policy: Policy) -> Effect:
    """`kept` is right, and replaces `other`."""
    standing = with_protection_of(kept, [other], now, policy)
    if other.is_settled:  # Agents find a rule by its tags and entities too.
        standing = absorbing(standing, [other])
    return Effect(standing, kept, other, remainder_of(other, kept, now))


def surviving(kept: Memory, duplicates: list[Memory], now: datetime, policy: Policy) -> Memory:
    """They all say the same, so it holds whenever any of them did."""
    starts = [memory.valid_from for memory in (kept, *duplicates)]
    ends = [memory.valid_until for memory in (kept, *duplicates)]
    return with_protection_of(absorbing(kept, duplicates), duplicates, now, policy).replace(
        valid_from=None if None in starts else min(filter(None, starts)),
        valid_until=None if None in ends else max(filter(None, ends)),
    )


def as_replacement(proposed: Memory, target: Memory) -> Memory:
    """A proposal that its approver puts in the place of a memory which its author did not name."""
    proposal, problem = proposed.proposal, None
    if proposal is None or proposal.changes_target:
        problem = "this proposal changes a memory, and is not one of its own"
    elif any(m.slot or m.concept or m.relation_type or m.session for m in (proposed, target)):
        problem = "a value, a relation or a turn is replaced only by writing it anew"
    elif proposed.user != target.user or not covers(proposed, target):
        problem = "that memory has another scope"
    elif target.sensitive and not proposed.sensitive:
        problem = "that memory is sensitive, and this one is not"
    if problem or proposal is None:
        raise InvalidInput(f"supersedes: {problem}", field="supersedes")
    # With no version, the target counts as one that the author never saw, and so lowers nothing.
    aimed = {"action": ProposalAction.SUPERSEDE, "target_id": target.id, "target_version": None}
    return absorbing(proposed, [target]).replace(
        weight=proposed.weight, supersedes_id=target.id, proposal=proposal.replace(**aimed)
    )
