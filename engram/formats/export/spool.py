"""Collects an export's records on disk, in any order, so that memory stays flat."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from engram.domain.memories.memory import Event, Memory
from engram.domain.portability import MemoryLink
from engram.domain.values import Record
from engram.formats.export.file_format import NAMES, SECTIONS, line_of, with_footer

_SECTION_OF = {
    shape: number for number, section in enumerate(SECTIONS) for shape in section.values()
}


def scratch_database(schema: str) -> sqlite3.Connection:
    """A temporary file without a name, which is gone with its connection or its process."""
    database = sqlite3.connect("", check_same_thread=False)
    database.executescript(schema)
    return database


class Spool:
    def __init__(self) -> None:
        self._database = scratch_database(
            "CREATE TABLE lines (section, memory, name, line);"
            "CREATE INDEX in_order ON lines (section, memory)"
        )

    def add(self, records: Iterable[Record]) -> None:
        self._database.executemany(
            "INSERT INTO lines VALUES (?, ?, ?, ?)",
            ((_SECTION_OF[type(r)], _memory_id(r), NAMES[type(r)], line_of(r)) for r in records),
        )

    def forget(self, memory_ids: Iterable[str]) -> None:
        """Drop these memories, with their history and links."""
        self._database.executemany(
            "DELETE FROM lines WHERE section = ? AND memory = ?",
            ((section, id) for id in memory_ids for section in range(len(SECTIONS))),
        )

    def commit(self) -> None:
        self._database.commit()

    def rollback(self) -> None:
        self._database.rollback()

    def drain(self) -> Iterator[bytes]:
        """Yield the export's lines, and close."""
        with closing(self._database):
            query = "SELECT name, line FROM lines ORDER BY section, memory, rowid"
            yield from with_footer(self._database.execute(query))


def _memory_id(record: Record) -> str | None:
    match record:
        case Memory():
            return record.id
        case Event():
            return record.memory_id
        case MemoryLink():
            return record.target_id
    return None
