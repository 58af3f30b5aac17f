"""Checks an export with no server: its checksum, its audit chain, and each memory against that."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from engram.domain.audit.chain import (
    ERASURE,
    AuditRecord,
    ChainChecker,
    Checkpoint,
    Outcome,
    Verification,
    commitment_to,
)
from engram.domain.portability import ExportedMemory
from engram.formats.export.file_format import ChainRecord, DamagedExport, Entry, Header, read_file
from engram.formats.export.spool import scratch_database

_EXPECTED = "CREATE TABLE expected (id PRIMARY KEY, commitment) WITHOUT ROWID"


def verify_export(
    path: Path, checkpoint: Checkpoint | None = None, passphrase: str | None = None
) -> Verification:
    return verify_entries(read_file(path, passphrase), checkpoint)


def verify_entries(entries: Iterable[Entry], checkpoint: Checkpoint | None = None) -> Verification:
    checker, problem = ChainChecker(), None
    with closing(scratch_database(_EXPECTED)) as expected:
        try:
            for _, _, record in entries:
                if isinstance(record, Header):
                    checker = ChainChecker(record.audit, *filter(None, [checkpoint]))
                elif isinstance(record, ChainRecord):
                    _follow(checker, expected, record)
                elif type(record) is ExportedMemory:
                    problem = problem or _tick_off(expected, record)
        except DamagedExport as error:
            problem = error.message
        for (id,) in expected.execute("SELECT id FROM expected LIMIT 1"):
            problem = problem or f"Memory {id} is missing, and no erasure of it is recorded."
    result = checker.result()
    return result.replace(problem=checker.problem or problem or result.problem)


def _follow(checker: ChainChecker, expected: sqlite3.Connection, link: ChainRecord) -> None:
    try:
        record = AuditRecord.from_body(link.body, link.hash)
    except (ValueError, TypeError):
        raise DamagedExport(f"Record {checker.head.length + 1} is malformed.") from None
    checker.add(record)
    if record.commitment and record.target_id:
        expected.execute(
            "REPLACE INTO expected VALUES (?, ?)", (record.target_id, record.commitment)
        )
    elif record.action == ERASURE and record.outcome is Outcome.SUCCESS:
        expected.execute("DELETE FROM expected WHERE id = ?", (record.target_id,))


def _tick_off(expected: sqlite3.Connection, memory: ExportedMemory) -> str | None:
    query = "DELETE FROM expected WHERE id = ? AND commitment = ?"
    if expected.execute(query, (memory.id, commitment_to(memory))).rowcount:
        return None
    return f"Memory {memory.id} is not as the audit log last recorded it."
