"""Exports a workspace as it stood at one moment, while others go on writing.

Neo4j has no snapshots. So memories are read a page at a time, and writers take turns between the
pages. A last transaction reads again whatever the change log says has changed since the start.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.audit.chain import AuditRecord
from engram.domain.audit.change_log import Subject
from engram.domain.values import Record
from engram.formats.choices import ExportFormat
from engram.formats.export import file_format
from engram.formats.export.conversion import converted, packed, require_encryptable
from engram.formats.export.file_format import ChainRecord, EmbeddingModel, Header
from engram.formats.export.spool import Spool
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.store import portability
from engram.store.access import members
from engram.store.audit import chain, change_log
from engram.store.audit.change_log import Head
from engram.store.database import Graph

_PAGE = 250

_Page = tuple[str, list[Record]] | None
"""The last id and the records of some memories, or None past the end."""


@operation("workspace.export", Capability.INSPECT)
async def export(
    caller: Caller,
    format: ExportFormat = ExportFormat.ENGRAM,
    passphrase: str | None = None,
    vectors: bool = True,
) -> Iterator[bytes]:
    """The file's bytes. They come from a temporary file, so read them off the event loop."""
    if passphrase is not None:
        require_encryptable(format)
    is_lossless = format is ExportFormat.ENGRAM
    snapshot = _Snapshot(embedding_of(caller) if vectors and is_lossless else None)
    lines = snapshot.spool.drain()
    pieces = lines if is_lossless else converted(file_format.read(lines), format)
    chunks = await asyncio.to_thread(packed, pieces, passphrase)  # Refuses a bad passphrase.
    await snapshot.take(caller)
    return chunks


def embedding_of(caller: Caller) -> EmbeddingModel:
    embedder = caller.runtime.embedder
    return EmbeddingModel(model=embedder.model, dimensions=embedder.dimensions)


@dataclass
class _Snapshot:
    embedding: EmbeddingModel | None
    spool: Spool = field(default_factory=Spool)

    async def take(self, caller: Caller) -> None:
        start = await caller.transact(_begin)
        async for records in _chain(caller.graph, 0, start.audit_length):
            await self._add_chain(records)
        await self._add_memories(caller)
        self.spool.commit()
        await caller.transact(partial(self._finish, start=start))

    async def _finish(self, change: Change, start: Head) -> None:
        self.spool.rollback()  # This may be the transaction's second try.
        await self._catch_up(change, start)
        graph, actor = change.graph, change.actor
        header = Header(
            exported_at=change.now,
            workspace=actor.workspace,
            embedding=self.embedding,
            audit=change.head,
        )
        everyone, keys = await portability.all_members(graph), await members.keys(graph)
        await self._add([header, actor.policy, *everyone, *keys])
        async for page in portability.knowledge(graph):
            await self._add(page)

    async def _catch_up(self, change: Change, start: Head) -> None:
        changed: set[str] = set()
        async for records in _chain(change.graph, start.audit_length, change.head.length):
            await self._add_chain(records)
            # A decision to keep two memories apart changes neither, and only the chain has it.
            changed.update(record.target_id for record in records if record.target_id)
        position, has_more = start.position, True
        while has_more:
            log = await change_log.since(change.graph, position, limits.BATCH)
            changed |= log.ids_of(Subject.MEMORY)
            position, has_more = log.position, log.has_more
        ids = list(changed)
        self.spool.forget(ids)
        for first in range(0, len(ids), _PAGE):
            await self._add(await self._read(change, ids[first : first + _PAGE]))

    async def _add_memories(self, caller: Caller) -> None:
        after = ""
        while page := await caller.transact(partial(self._page, after=after)):
            after, records = page
            await self._add(records)

    async def _page(self, change: Change, after: str) -> _Page:
        ids = await portability.memory_ids(change.graph, after, _PAGE)
        return (ids[-1], await self._read(change, ids)) if ids else None

    async def _read(self, change: Change, ids: Sequence[str]) -> list[Record]:
        return await portability.with_history(change.graph, ids, vectors=bool(self.embedding))

    async def _add_chain(self, records: Sequence[AuditRecord]) -> None:
        await self._add([ChainRecord(body=record.body, hash=record.hash) for record in records])

    async def _add(self, records: Sequence[Record]) -> None:
        await asyncio.to_thread(self.spool.add, records)


async def _begin(change: Change) -> Head:
    change.audit(change.actor.workspace.id)
    return Head(change.log_position, change.head.length)


async def _chain(graph: Graph, after: int, through: int) -> AsyncIterator[list[AuditRecord]]:
    for first in range(after, through, limits.BATCH):
        yield await chain.following(graph, first, min(limits.BATCH, through - first))
