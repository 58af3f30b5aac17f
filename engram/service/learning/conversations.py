"""Stores conversations, one memory for each turn."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Annotated

from pydantic import Field

from engram.domain import limits
from engram.domain.access.end_users import spellings
from engram.domain.access.permissions import Capability
from engram.domain.learning.conversations import TurnDraft, claims_of, placed
from engram.domain.memories.drafts import Claim
from engram.domain.memories.memory import Memory, Scope, Written
from engram.domain.values import Name
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.memories.preparation import Prepared, in_parts, prepare
from engram.service.memories.writing import commit_all
from engram.store.learning import turns as stored_turns


@operation("conversation.append", Capability.WRITE)
async def append(
    caller: Caller,
    session: Name,
    turns: Annotated[Sequence[TurnDraft], Field(max_length=limits.BATCH)],
    scope: Scope | None = None,
) -> list[Written]:
    """Add turns to the end of a session, and answer for each. A retry adds nothing."""
    scope = scope or Scope()
    items = await prepare(caller, claims_of(session, turns, scope))
    first, *later = in_parts(items)
    append_part = partial(_append, session=session, scope=scope)

    async def begin(change: Change) -> list[Written]:
        # For turns with neither id nor time, this is the only sign of a retry. One that was stored
        # in parts may have got as far as any of them.
        tail = await stored_turns.latest_turns(change.graph, session, scope, len(items))
        for count in reversed(list(accumulate(map(len, (first, *later))))):
            stored = tail[len(tail) - count :]
            if [_said(turn) for turn in stored] == [_said(item.claim) for item in items[:count]]:
                return [Written(memory=turn) for turn in stored]
        return await append_part(change, items=first, tail=tail)

    written = await caller.transact(begin)
    for part in in_parts(items[len(written) :]) if len(written) < len(items) else ():
        written += await caller.transact(partial(append_part, items=part))
    return written


async def _append(
    change: Change,
    session: str,
    scope: Scope,
    items: list[Prepared],
    tail: list[Memory] | None = None,
) -> list[Written]:
    if tail is None:
        tail = await stored_turns.latest_turns(change.graph, session, scope, 1)
    keys = [item.claim.idempotency_key for item in items]
    known = await _sent_before(change, session, scope, keys)
    is_new = [
        key is None or (key not in known and keys.index(key) == n) for n, key in enumerate(keys)
    ]
    fresh = [item for item, new in zip(items, is_new, strict=True) if new]
    added = await commit_all(change, _following(tail[-1] if tail else None, fresh))
    chain = [*tail[-1:], *(written.memory for written in added)]
    await stored_turns.link_turns(change.graph, [turn.id for turn in chain])

    known |= {turn.idempotency_key: turn for turn in chain}
    results = iter(added)
    return [
        next(results) if new else Written(memory=known[key])
        for key, new in zip(keys, is_new, strict=True)
    ]


async def _sent_before(
    change: Change, session: str, scope: Scope, keys: list[str | None]
) -> dict[str | None, Memory]:
    """A user's turn is the same turn, whether a narrowed caller sends it or names their scope."""
    user = change.actor.user or scope.user
    meant = {spelling: key for key in keys if key for spelling in spellings(key, user)}
    found = await stored_turns.turns_by_key(change.graph, session, list(meant))
    return {key: found[spelling] for spelling, key in meant.items() if spelling in found}


def _said(turn: Memory | Claim) -> tuple[str | None, ...]:
    return turn.scope.user, turn.speaker, turn.content, turn.idempotency_key


def _following(last: Memory | None, items: list[Prepared]) -> list[Prepared]:
    first = (last.turn_index or 0) + 1 if last else 0
    texts = [last.content if last else "", *(item.claim.content for item in items)]
    return [
        replace(item, claim=placed(item.claim, first + offset, texts[offset]))
        for offset, item in enumerate(items)
    ]
