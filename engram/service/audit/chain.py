"""Reads and verifies the audit chain."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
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
)
from engram.domain.audit.change_log import Subject
from engram.domain.errors import WorkspaceBusy
from engram.domain.pages import DEFAULT_PAGE_SIZE, Cursor, Page, PageSize, page_of, read_cursor
from engram.formats.export.recorded_states import RecordedStates, name_of
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.transactions import BEING_RESTORED
from engram.store.access import workspaces
from engram.store.audit import chain, states
from engram.store.database import Graph

_RECORDS_AT_ONCE = 250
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
    """Check the chain, and that all that it commits to is as it last saw it."""
    state = await workspaces.get(caller.graph)
    if state and state.is_restoring:
        raise WorkspaceBusy(BEING_RESTORED)
    checker = ChainChecker(*(known for known in (state and state.audit, checkpoint) if known))
    try:
        with closing(RecordedStates()) as recorded:
            problem = await _Verifier(caller, checker, recorded).first_problem()
    except ValueError:
        return checker.result().replace(problem="A stored record or memory is malformed.")
    result = checker.result()
    return result.replace(problem=result.problem or problem)


@dataclass(frozen=True)
class _Verifier:
    """It reads without the lock, and so looks again with it at whatever seems wrong."""

    caller: Caller
    checker: ChainChecker
    recorded: RecordedStates

    async def first_problem(self) -> str | None:
        graph = self.caller.graph
        await self._follow(graph, -(2**63))  # Also reaches a forged record numbered below 1.
        if self.checker.problem:
            return None
        for subject in Subject:
            async for ids in states.pages_of_ids(graph, subject):
                found = await states.read(graph, subject, ids)
                suspects = [state.id for state in found if self.recorded.problem_with(state)]
                if suspects and (problem := await self._look_again(suspects, [subject])):
                    return problem
        while missing := self.recorded.take_unseen(limits.STEP):
            if problem := await self._look_again(missing, Subject):
                return problem
        return None

    async def _follow(self, graph: Graph, after: int, *, is_new: bool = False) -> None:
        while not self.checker.problem and (
            records := await chain.following(graph, after, _RECORDS_AT_ONCE)
        ):
            after = records[-1].sequence
            for record in records:
                self.checker.add(record)
                self.recorded.follow(record, is_seen=is_new)

    async def _look_again(self, ids: list[str], subjects: Iterable[Subject]) -> str | None:
        async def compare(change: Change) -> str | None:
            await self._follow(change.graph, self.checker.head.length, is_new=True)
            found = [it for each in subjects for it in await states.read(change.graph, each, ids)]
            gone = filter(self.recorded.expects, sorted(set(ids) - {state.id for state in found}))
            removals = (f"{name_of(id)} was removed outside Engram." for id in gone)
            return next(filter(None, [*map(self.recorded.problem_with, found), *removals]), None)

        return await self.caller.transact(compare)
