"""A LangGraph store in which each item is a memory, and so is reviewed and audited like any."""

import asyncio
import hashlib
import json
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, get_args

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
    get_text_at_path,
    validate_op_namespace,
)

from engram.client.clients import Engram
from engram.client.inputs import MemoryStatus
from engram.client.langgraph import expiry
from engram.client.langgraph.items import COLLECTION, Items, Stored, metadata_of, wanted_metadata
from engram.client.langgraph.matching import has_fields, has_path
from engram.client.langgraph.texts import as_query
from engram.client.results import Memory
from engram.domain import limits

MOST_RANKED = 100


class EngramStore(BaseStore):
    """`fields` are the paths within a value that search looks at. By default it looks at all.

    Of `ttl`, it uses `default_ttl` and `refresh_on_read`. An expired item is never returned.
    """

    supports_ttl = True

    def __init__(
        self,
        engram: Engram | None = None,
        *,
        fields: Sequence[str] | None = None,
        ttl: TTLConfig | None = None,
    ) -> None:
        self._engram = engram or Engram()
        self._items = Items(self._engram._transport)
        self._fields = fields
        self._refresher = expiry.Refresher(self._engram)
        self.ttl_config = ttl

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, a batch's reads don't see its writes."""
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)
        results = [self._read(op) for op in ops]
        for put in {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}.values():
            self._apply(put)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)

    def _read(self, op: Op) -> Result:
        match op:
            case GetOp():
                found = self._items.listed(external_id=_address(op), valid_at=expiry.now())
                return next((Item(**self._use(stored, op)) for stored in found), None)
            case SearchOp():
                page = list(islice(self._search(op), op.offset, op.offset + op.limit))
                return [SearchItem(**self._use(stored, op), score=score) for stored, score in page]
            case ListNamespacesOp():
                return self._namespaces(op)[op.offset : op.offset + op.limit]
        return None

    def _use(self, stored: Stored, op: GetOp | SearchOp) -> dict[str, Any]:
        if op.refresh_ttl:
            self._refresher.refresh(stored)
        return stored.as_arguments()

    def _search(self, op: SearchOp) -> Iterator[tuple[Stored, float | None]]:
        """The ranked items, then all others that match, so that no filter loses one to a cut."""
        filter = op.filter or {}
        # Engram itself can test the prefix, and the fields that must equal a text.
        texts = {name: value for name, value in filter.items() if isinstance(value, str)}
        metadata = wanted_metadata(op.namespace_prefix, texts)
        limit = min(op.offset + op.limit, MOST_RANKED) if filter == texts else MOST_RANKED
        query, now = as_query(op.query or ""), expiry.now()
        hits = self._items.ranked(query, limit, metadata, now) if query and limit else []
        scores = {hit.memory.id: hit.score for hit in hits}
        listed = self._items.listed(metadata=metadata, valid_at=now)
        rest = (it for it in listed if it.id not in scores)
        for stored in chain((hit.memory for hit in hits), rest):
            if has_fields(stored.value, filter):
                yield stored, scores.get(stored.id)

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        every = {stored.namespace for stored in self._items.listed(valid_at=expiry.now())}
        conditions = op.match_conditions or ()
        matching = (it for it in every if all(has_path(it, wanted) for wanted in conditions))
        return sorted({namespace[: op.max_depth] for namespace in matching})

    def _apply(self, op: PutOp) -> None:
        history = list(
            self._items.listed(external_id=_address(op), statuses=get_args(MemoryStatus))
        )
        current = next(filter(Stored.is_current, history), None)
        if op.value is not None:
            _warn_if_held(self._save(op, op.value, current, history))
        elif current:
            _warn_if_held(self._engram.archive(current.id))

    def _save(
        self, op: PutOp, value: Mapping[str, Any], current: Stored | None, history: list[Stored]
    ) -> Memory:
        text = self._searchable_text(op, value)[: limits.CONTENT_CHARS]
        content = text or "/".join((*op.namespace, op.key))
        metadata = metadata_of(op.namespace, op.key, value, indexed=bool(text))
        if op.ttl is not None:
            metadata["ttl"] = op.ttl
        end = expiry.end_after(op.ttl)
        if current:
            return self._engram.update(
                current.id, content=content, metadata=metadata, valid_until=end
            )
        written = self._engram.write(
            content,
            metadata=metadata,
            valid_until=end,
            collection=COLLECTION,
            external_id=_address(op),
            # Its own scope keeps it apart from equal items, and out of other users' contexts.
            scope={"type": "FEATURE", "name": _address(op)},
            # Writers that race for a new key get one memory, which the later ones then edit.
            idempotency_key=f"{_address(op)}:{history[0].id if history else ''}",
        )
        if written.created:
            return written
        return self._engram.update(written.id, content=content, metadata=metadata, valid_until=end)

    def _searchable_text(self, op: PutOp, value: Mapping[str, Any]) -> str:
        paths = self._fields if op.index is None else op.index or ()
        if paths is None:
            return "\n".join(f"{name}: {field}" for name, field in value.items()).strip()
        return "\n".join(text for path in paths for text in get_text_at_path(value, path)).strip()


def _address(op: GetOp | PutOp) -> str:
    digest = hashlib.sha256(json.dumps([op.namespace, op.key]).encode()).hexdigest()
    return f"{COLLECTION}:{digest[:32]}"


def _warn_if_held(memory: Memory) -> None:
    if memory.status == "PROPOSED":
        warnings.warn(f"The change waits for an admin's review as {memory.id}.", stacklevel=1)
