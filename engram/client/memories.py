"""Calls that write, read and erase memories."""

import secrets
from collections import deque
from collections.abc import AsyncIterator, Iterable, Mapping
from typing import Any, Unpack

import msgspec

from engram.client.entity_references import NamingCalls, is_entity_id, references
from engram.client.inputs import (
    MemoryFields,
    MemoryFilter,
    MemoryInput,
    MemoryUpdateInput,
    ScopeInput,
)
from engram.client.results import Changes, Erased, History, Memory, Result, Written
from engram.client.transport.calls import Calls, call, paged
from engram.client.transport.wire import (
    USER_ERRORS,
    Json,
    camel,
    error_from,
    selected_fields,
    selection,
)
from engram.domain import limits
from engram.domain.errors import EngramError, InvalidInput, UserError

MEMORIES = "memories(filter: MemoryFilter)"


def new_idempotency_key() -> str:
    return secrets.token_hex(16)


def memory_input(fields: Mapping[str, Any]) -> Json:
    entities = fields.get("entities")
    return camel(fields) | ({"entities": references(entities)} if entities else {})


class WritingCalls(Calls):
    """The base of the subjects whose mutations answer with a memory."""

    async def _change(self, signature: str, /, **arguments: Any) -> Memory:
        return await self._mutate(signature, "memory", Memory, **arguments)

    async def _write(self, signature: str, /, **arguments: Any) -> Written:
        own = selected_fields(Memory)
        reported = [text for name, text in selected_fields(Written).items() if name not in own]
        fields = " ".join(["memory", selection(Memory), *reported])
        payload = await self._payload(signature, fields, **arguments)
        return msgspec.convert(payload["memory"] | payload, Written)


class MemoryCalls(WritingCalls, NamingCalls):
    @call
    async def write(self, content: str, **fields: Unpack[MemoryFields]) -> Written:
        """Write a memory. The same text again returns the existing one."""
        memory = _keyed({"content": content, **fields})
        return await self._write("memoryWrite(input: MemoryInput!)", input=memory, repeatable=True)

    @call
    async def write_many(self, memories: Iterable[MemoryInput]) -> list[Memory | EngramError]:
        """Write any number, in batches. One that is refused leaves its error in its place.

        A failure that is no item's own, such as `Unreachable`, is raised while nothing has been
        written. After that it stands in the place of every item that got no answer.
        """
        inputs, size = list(map(_keyed, memories)), limits.BATCH
        batches = deque(inputs[start : start + size] for start in range(0, len(inputs), size))
        results: list[Memory | EngramError] = []
        while batches:
            batch = batches.popleft()
            try:
                results += await self._write_batch(batch)
            except UserError as refusal:
                # One malformed item has its whole request refused, so halve that until it is alone.
                if half := len(batch) // 2:
                    batches.extendleft([batch[half:], batch[:half]])
                else:
                    results.append(refusal)
            except EngramError as failure:
                if not any(isinstance(result, Memory) for result in results):
                    raise
                results += [failure] * (len(inputs) - len(results))
                break
        return results

    @call
    async def remember(
        self, text: str, *, scope: ScopeInput | None = None, propose: bool = False
    ) -> Written:
        """Write a memory from plain words. Its kind, weight and class are inferred."""
        return await self._write(
            "memoryRemember(text: String!, scope: ScopeInput, propose: Boolean!, "
            "idempotencyKey: String)",
            text=text,
            scope=scope,
            propose=propose,
            idempotency_key=new_idempotency_key(),
            repeatable=True,
        )

    @call
    async def get(self, id: str) -> Memory:
        """One memory of any status."""
        return await self._existing("memory", Memory, id)

    @call
    async def history(self, id: str) -> History:
        """A memory's earlier versions, changes of class, evidence and citations."""
        return await self._existing("memory", History, id)

    @paged
    async def memories(self, **filter: Unpack[MemoryFilter]) -> AsyncIterator[Memory]:
        """All memories that match, newest first. Pages are fetched as they are needed."""
        async for memory in self._pages(MEMORIES, Memory, filter=await self._filter(filter)):
            yield memory

    @call
    async def count(self, **filter: Unpack[MemoryFilter]) -> int:
        """How many memories match."""
        signature = "memories(filter: MemoryFilter, first: Int)"
        found = await self._query(signature, _Total, filter=await self._filter(filter), first=0)
        return found.total_count

    @call
    async def changes(self, after: str | None = None, limit: int | None = None) -> Changes:
        """What happened after a cursor. "0" is the beginning, and None marks the present."""
        signature = "memoryChanges(after: String, first: Int)"
        return await self._query(signature, Changes, after=after, first=limit)

    @call
    async def update(
        self,
        id: str,
        version: int | None = None,
        *,
        propose: bool = False,
        confirm: bool = False,
        **changes: Unpack[MemoryUpdateInput],
    ) -> Written:
        """Edit a memory, if it is still at `version`. An edit that must wait returns a proposal."""
        return await self._write(
            "memoryUpdate(id: ID!, input: MemoryUpdateInput!, expectedVersion: Int, "
            "propose: Boolean!, confirm: Boolean!)",
            id=id,
            input=memory_input(changes),
            expected_version=version,
            propose=propose,
            confirm=confirm,
        )

    @call
    async def archive(
        self, id: str, version: int | None = None, *, propose: bool = False
    ) -> Memory:
        """Take a memory out of recall, and keep it."""
        signature = "memoryArchive(id: ID!, expectedVersion: Int, propose: Boolean!)"
        return await self._change(signature, id=id, expected_version=version, propose=propose)

    @call
    async def restore(self, id: str, version: int | None = None) -> Memory:
        """Bring back an archived or superseded memory."""
        signature = "memoryRestore(id: ID!, expectedVersion: Int)"
        return await self._change(signature, id=id, expected_version=version)

    @call
    async def erase(self, id: str) -> Erased:
        """Erase a memory and its history for good."""
        return await self._mutate_whole("memoryErase(id: ID!)", Erased, id=id)

    @call
    async def erase_matching(self, filter: MemoryFilter) -> Erased:
        """Erase all memories that match for good, whatever their status."""
        if (entity := filter.get("entity")) is not None and not is_entity_id(entity):
            # A part of a name may fit another entity than the one that was meant.
            raise InvalidInput("entity: erasing needs its id; see find_entity", field="entity")
        signature = "memoriesErase(filter: MemoryFilter!)"
        return await self._mutate_whole(signature, Erased, filter=camel(filter))

    async def _write_batch(self, inputs: list[Json]) -> list[Memory | EngramError]:
        payload = await self._payload(
            "memoriesWrite(inputs: [MemoryInput!]!)",
            f"results {{ memory {selection(Memory)} {USER_ERRORS} }}",
            inputs=inputs,
            repeatable=True,
        )
        return list(map(_memory_or_error, payload["results"]))


class _Total(Result, frozen=True):
    total_count: int


def _keyed(memory: MemoryInput) -> Json:
    return memory_input({"idempotency_key": new_idempotency_key(), **memory})


def _memory_or_error(result: Json) -> Memory | EngramError:
    if result["userErrors"]:
        return error_from(result["userErrors"][0])
    return msgspec.convert(result["memory"], Memory)
