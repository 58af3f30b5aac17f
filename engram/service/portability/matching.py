"""Finds the memories that earlier imports made of these records."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from engram.domain.ids import is_id
from engram.domain.memories.memory import Memory, Source, Status
from engram.domain.memories.origin import Origin
from engram.formats.requests import ImportBatch
from engram.service.gate import Caller
from engram.service.portability.entries import KEY_PREFIX, Entry
from engram.store.memories import memories, origins

OPEN = (Status.ACTIVE, Status.PROPOSED)


@dataclass
class Matches:
    """By the index of their entry."""

    same: dict[int, Memory] = field(default_factory=dict)
    misread: dict[int, list[Memory]] = field(default_factory=dict)
    """What release 0.1.0 made of its lines."""
    returned: dict[int, Memory] = field(default_factory=dict)
    """A sync retired it when its text left the file, and now the text is back."""


async def match(caller: Caller, entries: dict[int, Entry], batch: ImportBatch) -> Matches:
    """Whoever imported them: a colleague's second run adds nothing either.

    An entry whose file was imported from another folder before is changed to what it was then.
    """
    keys = {key for entry in entries.values() for key in (entry.key, *entry.earlier_keys)}
    found = await origins.with_keys(caller.graph, keys)
    by_key = {m.idempotency_key: m for m in sorted(found, key=lambda m: m.status in OPEN)}
    matches, current = Matches(), {entry.key for entry in entries.values()}
    for index, entry in entries.items():
        memory = by_key.get(entry.key)
        if memory and _was_removed(memory) and (batch.sync or not origin_in(memory, entry)):
            matches.returned[index] = memory
        elif memory:
            matches.same[index] = memory
        elif earlier := [
            old
            for key in dict.fromkeys(entry.earlier_keys)
            if key not in current and (old := by_key.get(key)) and is_from_first_release(old)
        ]:
            if still_open := [old for old in earlier if old.status in OPEN]:
                matches.misread[index] = still_open
            else:
                matches.same[index] = earlier[0]
    known = matches.same.keys() | matches.misread.keys()
    rest = {index: entry for index, entry in entries.items() if index not in known}
    matches.same |= await _exported_from_here(caller, rest)
    for index, entry, memory in await _from_another_folder(caller, rest):
        entries[index], matches.same[index] = entry, memory
    return matches


async def _exported_from_here(caller: Caller, entries: dict[int, Entry]) -> dict[int, Memory]:
    ids = {n: id for n, entry in entries.items() if (id := entry.claim.external_id) and is_id(id)}
    found = await memories.get(caller.graph, ids.values()) if ids else {}
    return {
        index: memory
        for index, id in ids.items()
        if (memory := found.get(id))
        and (memory.status, memory.content) == (Status.ACTIVE, entries[index].claim.content)
    }


async def _from_another_folder(
    caller: Caller, entries: dict[int, Entry]
) -> list[tuple[int, Entry, Memory]]:
    """A note's title begins with the folders below the one that is imported, so its key varies."""
    wanted = {
        index: (origin, origin.source, entry.claim.content)
        for index, entry in entries.items()
        if (origin := entry.origin) and origin.source and entry.claim.source is Source.DOCUMENT
    }
    if not wanted:
        return []
    _, sources, contents = zip(*wanted.values(), strict=True)
    stored = defaultdict(list)
    for memory in await origins.saying(caller.graph, set(sources), set(contents), KEY_PREFIX):
        for origin in memory.origins:
            stored[origin.source, memory.content].append((origin, memory))
    found = []
    for index, (now, source, content) in wanted.items():
        entry = entries[index]
        for before, memory in stored.get((source, content), ()):
            if before.digests and _is_same_note(entry, now, memory, before):
                digests = {n: digest for n, digest in entry.digests.items() if n != "title"}
                digests |= {n: digest for n, digest in before.digests.items() if n == "title"}
                origin = now.replace(place=now.place.replace(file=before.place.file))
                as_before = replace(
                    entry, key=memory.idempotency_key or "", digests=digests, origin=origin
                )
                found.append((index, as_before, memory))
                break
    return found


def _is_same_note(entry: Entry, now: Origin, memory: Memory, before: Origin) -> bool:
    short, long = sorted((f"/{now.place.file}", f"/{before.place.file}"), key=len)
    titles = sorted((f" > {it.title}" if it.title else "" for it in (entry.claim, memory)), key=len)
    is_nested = short != long and long.endswith(short) and titles[1].endswith(titles[0])
    return is_nested and memory.scope == entry.claim.scope and not _was_removed(memory)


def _was_removed(memory: Memory) -> bool:
    is_retired = memory.status in (Status.ARCHIVED, Status.SUPERSEDED)
    return is_retired and memory.has_left_its_files


def is_from_first_release(memory: Memory) -> bool:
    return not _was_removed(memory) and all(origin.digests is None for origin in memory.origins)


def origin_in(memory: Memory, entry: Entry) -> Origin | None:
    source = entry.origin.source if entry.origin else None
    return next((origin for origin in memory.origins if origin.source == source), None)
