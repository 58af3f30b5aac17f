"""Restores an export into an empty workspace, in batches that a second run picks up from.

From its first batch to its last, other writers are refused: see `service.transactions`.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from engram.domain import limits
from engram.domain.access.permissions import Capability, Key, Member, new_secret
from engram.domain.audit import chain
from engram.domain.audit.chain import ABANDONMENT, AuditEntry, AuditRecord, commitment_to
from engram.domain.audit.change_log import Subject
from engram.domain.errors import (
    InvalidInput,
    InvalidState,
    LimitExceeded,
    StaleVersion,
    WorkspaceBusy,
)
from engram.domain.knowledge.entities import Entity
from engram.domain.knowledge.facts import Concept
from engram.domain.knowledge.state import StateEntry
from engram.domain.memories.memory import Citation, Evidence, Promotion
from engram.domain.portability import (
    ExportedMemory,
    ExportedRevision,
    MemoryLink,
    Restorability,
    Restoration,
    unpack_vector,
)
from engram.domain.values import Record
from engram.formats.export.file_format import ChainRecord, Entry, read_file
from engram.formats.export.inventory import Inventory
from engram.formats.export.verification import verify_entries
from engram.formats.report import Report
from engram.providers.embeddings import Vector
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.memories.erasure import Erased, erase_some_content, erase_until_done
from engram.service.portability.exporting import embedding_of
from engram.service.transactions import BEING_RESTORED
from engram.store import portability
from engram.store.access import members, workspaces
from engram.store.audit import chain as stored_chain
from engram.store.audit import states
from engram.store.database import Graph
from engram.store.knowledge import concepts, entities, state
from engram.store.memories import history

_BATCH = 500
_BATCH_BYTES = 3 * limits.TRANSACTION_CHARS
_OWN_RECORDS = limits.BATCH
"""The most audit records of its own that a workspace may have to move behind an export's."""
_NOT_COMPARED = (
    "This export was restored here before. Nothing was compared, so what has been changed or "
    "erased since stays that way."
)
_BEING_ABANDONED = "A restore is being abandoned here. `engram abandon-restore` finishes that."

R = TypeVar("R", bound=Record)


class _Batch:
    def __init__(self, records: Sequence[Record]) -> None:
        self.size = len(records)
        self.vectors: dict[type[Record], list[Vector | None]] = {}
        self._by_shape: dict[type[Record], list[Any]] = defaultdict(list)
        for record in records:
            self._by_shape[type(record)].append(record)

    def of(self, shape: type[R]) -> list[R]:
        return self._by_shape[shape]


@operation("workspace.restorability", Capability.READ)
async def restorability(caller: Caller) -> Restorability:
    if not caller.actor.can(Capability.OWN):
        return Restorability(may_restore=False)
    begun = await portability.restoration(caller.graph)
    may_restore = bool(begun) or await portability.is_empty(caller.graph)
    may_abandon = await _is_restoring(caller.graph)
    return Restorability(may_restore=may_restore, progress=begun, may_abandon=may_abandon)


@operation("workspace.restore", Capability.OWN)
async def restore(
    caller: Caller, path: Path, passphrase: str | None = None, dry_run: bool = False
) -> Report:
    """The whole file is verified before any of it is written."""
    inventory = Inventory()
    verified = await asyncio.to_thread(verify_entries, inventory.of(read_file(path, passphrase)))
    if verified.problem:
        raise InvalidInput(f"The export can't be restored. {verified.problem}")

    progress = await _progress_of(caller.graph, inventory)
    if progress.done == progress.total:
        skipped = inventory.counts.total
        return Report(restored=True, dry_run=dry_run, skipped=skipped, notes=(_NOT_COMPARED,))
    if not dry_run:
        entries = islice(read_file(path, passphrase), progress.done, None)
        await _Restorer(caller, inventory).run(entries, progress)
    notes = tuple(_name_clashes(inventory.members, await members.list_members(caller.graph)))
    return Report(restored=True, dry_run=dry_run, notes=notes) + inventory.counts


@operation(ABANDONMENT, Capability.OWN)
async def abandon(caller: Caller) -> Erased:
    """Erase what an unfinished restore has stored, and let writers in. Run again, it resumes."""

    async def step(change: Change) -> tuple[Erased, bool]:
        if not await _is_restoring(change.graph):
            raise InvalidState("This workspace has no unfinished restore.")
        await portability.forget_restoration(change.graph)  # Stops one that is still running.
        erased, is_done = await erase_some_content(change)
        if is_done:
            await _end(change)
        return erased, is_done

    return await erase_until_done(caller, step)


async def _is_restoring(graph: Graph) -> bool:
    state = await workspaces.get(graph)
    return state is not None and state.is_restoring


async def _end(change: Change) -> None:
    """Members, keys and the policy may not be as the export's chain last recorded them."""
    await workspaces.set_restoring(change.graph, False)
    change.audit(change.actor.workspace.id)
    for subject in (Subject.MEMBER, Subject.KEY, Subject.POLICY):
        async for ids in states.pages_of_ids(change.graph, subject):
            change.record_states(subject, ids)


def _name_clashes(restored: Sequence[Member], present: Sequence[Member]) -> Iterator[str]:
    """Every new server has an Owner and an Agent, and so has an export from another."""
    restored_ids = {member.principal.id for member in restored}
    own_ids: dict[str, list[str]] = defaultdict(list)
    for principal in (member.principal for member in present):
        if principal.id not in restored_ids:
            own_ids[principal.name.casefold()].append(principal.id)
    for principal in (member.principal for member in restored if not member.removed_at):
        if namesakes := own_ids.get(principal.name.casefold()):
            yield (
                f"Several members are called {principal.name}: the restored {principal.id}, and "
                f"this workspace's own {', '.join(namesakes)}. Name them by id. To go on as the "
                f"restored one, with its key-value state, run: engram keys create {principal.id}"
            )


async def _progress_of(graph: Graph, inventory: Inventory) -> Restoration:
    begun = await portability.restoration(graph)
    if begun and begun.export_sha256 == inventory.sha256:
        return begun
    if await _is_restoring(graph):
        raise WorkspaceBusy(BEING_RESTORED if begun else _BEING_ABANDONED)
    if begun or not await portability.is_empty(graph):
        raise InvalidState("An export is restored into an empty workspace, and this one is not.")
    return Restoration(
        export_sha256=inventory.sha256,
        total=inventory.lines,
        had_memories=await portability.has_held_memories(graph),
    )


@dataclass(frozen=True)
class _Restorer:
    caller: Caller
    inventory: Inventory

    async def run(self, entries: Iterator[Entry], progress: Restoration) -> None:
        batch = await self._next_batch(entries)
        while batch.size:
            stored = self.caller.transact(partial(self._store, batch=batch, before=progress))
            progress, batch = await asyncio.gather(stored, self._next_batch(entries))

    async def _next_batch(self, entries: Iterator[Entry]) -> _Batch:
        batch = _Batch(await asyncio.to_thread(lambda: list(_some_records(entries))))
        for shape in (ExportedMemory, ExportedRevision):
            batch.vectors[shape] = await self._vectors(batch.of(shape))
        return batch

    async def _vectors(self, memories: Sequence[ExportedMemory]) -> list[Vector | None]:
        """The export's own if this server's model made them, and else new ones."""
        embedding = embedding_of(self.caller)
        fits = self.inventory.embedding == embedding
        vectors = [
            unpack_vector(m.vector, embedding.dimensions) if fits and m.vector else None
            for m in memories
        ]
        if missing := [n for n, m in enumerate(memories) if not vectors[n] and not m.sensitive]:
            texts = [memories[n].text for n in missing]
            made = await self.caller.runtime.embedder.embed_documents(texts)
            for n, vector in zip(missing, made, strict=True):
                vectors[n] = vector
        return vectors

    async def _store(self, change: Change, batch: _Batch, before: Restoration) -> Restoration:
        graph = change.graph
        if before.done and await portability.restoration(graph) is None:
            raise StaleVersion("An owner has abandoned this restore.")
        if await _progress_of(graph, self.inventory) != before:
            raise StaleVersion("This export is being restored already.")
        await _splice_chain(change, batch.of(ChainRecord))
        await _store_access(change, batch)
        await _store_content(graph, batch)
        if before.had_memories:
            for memory in batch.of(ExportedMemory):
                change.audit(memory.id, commitment=commitment_to(memory))

        after = before.replace(done=before.done + batch.size)
        await portability.save_restoration(graph, after)
        if after.done == after.total:
            # Last, so that a restore that is abandoned leaves the workspace's own policy.
            if policy := self.inventory.policy:
                change.alters_access = True
                await workspaces.set_policy(graph, policy)
            await _end(change)
        else:
            await workspaces.set_restoring(graph, True)
            if before.done == 0:
                change.audit(change.actor.workspace.id)
        return after


def _some_records(entries: Iterator[Entry]) -> Iterator[Record]:
    size = 0
    for entry in islice(entries, _BATCH):
        yield entry.record
        if (size := size + len(entry.line)) > _BATCH_BYTES:
            return


async def _splice_chain(change: Change, links: Sequence[ChainRecord]) -> None:
    """Put the export's records in their own places, so that its checkpoints go on holding.

    The workspace's own records move behind them. The chain is whole after every transaction.
    """
    if not links:
        return
    records = [AuditRecord.from_body(link.body, link.hash) for link in links]
    limit = len(records) + _OWN_RECORDS + 1
    own = await stored_chain.following(change.graph, records[0].sequence - 1, limit)
    shared = sum(ours.hash == theirs.hash for ours, theirs in zip(own, records, strict=False))
    if shared == len(records):
        return
    displaced = [AuditEntry.model_validate_json(record.body) for record in own[shared:]]
    if len(displaced) > _OWN_RECORDS:
        raise LimitExceeded("This workspace has a long history of its own. Restore into a new one.")
    spliced = [*records[shared:], *chain.extend(records[-1].checkpoint, displaced)]
    await portability.cut_chain(change.graph, spliced[0].sequence - 1)
    await stored_chain.append(change.graph, spliced)
    change.head = spliced[-1].checkpoint


async def _store_access(change: Change, batch: _Batch) -> None:
    """Members and keys that the workspace has already stay as they are."""
    graph = change.graph
    for member in batch.of(Member):
        if not await members.principals(graph, [member.principal.id]):
            await members.save_member(graph, member)
    for key in batch.of(Key):
        # An export has no secrets, so a key comes back ended, for the audit log to name.
        if not await members.keys(graph, key.id):
            ended = key.replace(revoked_at=key.revoked_at or change.now)
            await members.create_key(graph, ended, new_secret())


async def _store_content(graph: Graph, batch: _Batch) -> None:
    writers: dict[type[Record], Callable[[Graph, Any], Awaitable[None]]] = {
        Entity: entities.save,
        Concept: concepts.save,
        StateEntry: state.save,
        ExportedMemory: partial(portability.insert_memories, vectors=batch.vectors[ExportedMemory]),
        ExportedRevision: partial(
            portability.insert_revisions, vectors=batch.vectors[ExportedRevision]
        ),
        Promotion: history.add_events,
        Evidence: history.add_events,
        Citation: history.add_events,
        MemoryLink: portability.insert_links,
    }
    for shape, write in writers.items():
        if records := batch.of(shape):
            await write(graph, records)
