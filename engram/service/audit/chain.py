"""Reads and verifies the audit chain."""

from typing import Annotated

from pydantic import Field, TypeAdapter

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.audit.chain import (
    AuditFilter,
    AuditRecord,
    ChainChecker,
    Checkpoint,
    Verification,
    commitment_to,
)
from engram.domain.pages import DEFAULT_PAGE_SIZE, Cursor, Page, PageSize, page_of, read_cursor
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.store.access import workspaces
from engram.store.audit import chain
from engram.store.database import Graph

_POSITION: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=1, lt=2**63)])


@operation("audit.list", Capability.INSPECT)
async def page(
    caller: Caller,
    filter: AuditFilter,
    first: PageSize = DEFAULT_PAGE_SIZE,
    after: Cursor | None = None,
) -> Page[AuditRecord]:
    """Newest first."""
    found = await chain.page(caller.graph, filter, read_cursor(after, _POSITION), first + 1)
    return page_of(found, first, lambda record: record.sequence)


@operation("audit.count", Capability.INSPECT)
async def count(caller: Caller, filter: AuditFilter) -> int:
    return await chain.count(caller.graph, filter)


@operation("audit.verify", Capability.INSPECT)
async def verify(caller: Caller, checkpoint: Checkpoint | None = None) -> Verification:
    """Check the chain, and that every memory is as the chain last saw it."""
    state = await workspaces.get(caller.graph)
    checkpoints = [known for known in (state and state.audit, checkpoint) if known]
    checker = ChainChecker(*checkpoints)
    try:
        problem = await _follow_chain(caller.graph, checker) or await _check_memories(caller)
    except ValueError:
        return checker.result().replace(problem="A stored record or memory is malformed.")
    result = checker.result()
    return result.replace(problem=result.problem or problem)


async def _follow_chain(graph: Graph, checker: ChainChecker) -> str | None:
    problem = None
    after = -(2**63)  # Also reaches a forged record that is numbered below 1.
    while not checker.problem and (records := await chain.following(graph, after, limits.BATCH)):
        after = records[-1].sequence
        for record in records:
            checker.add(record)
        known = {record.target_id for record in records if record.commitment and record.target_id}
        for id in await chain.vanished(graph, known):
            problem = problem or f"Memory {id} was removed outside Engram."
    return checker.problem or problem


async def _check_memories(caller: Caller) -> str | None:
    after = ""
    while batch := await chain.commitments(caller.graph, after, limits.BATCH):
        for memory, commitment in batch:
            if commitment != commitment_to(memory) and await _still_differs(
                caller, after, memory.id
            ):
                return f"Memory {memory.id} is not as the audit log last recorded it."
            after = memory.id
    return None


async def _still_differs(caller: Caller, after: str, id: str) -> bool:
    """A read without the lock can fall between a write and its record, so look again with it."""

    async def compare(change: Change) -> bool:
        found = await chain.commitments(change.graph, after, 1)
        return any(m.id == id and commitment != commitment_to(m) for m, commitment in found)

    return await caller.transact(compare)
