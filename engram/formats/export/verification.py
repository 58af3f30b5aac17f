"""Checks an export with no server: its checksum, its audit chain, and its content against that."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from engram.domain.access.permissions import Member
from engram.domain.audit import states
from engram.domain.audit.chain import AuditRecord, ChainChecker, Checkpoint, Verification
from engram.domain.portability import ExportedMemory
from engram.domain.review.policy import Policy
from engram.domain.values import Record
from engram.formats.export.file_format import ChainRecord, DamagedExport, Entry, Header, read_file
from engram.formats.export.recorded_states import RecordedStates


def verify_export(
    path: Path, checkpoint: Checkpoint | None = None, passphrase: str | None = None
) -> Verification:
    return verify_entries(read_file(path, passphrase), checkpoint)


def verify_entries(entries: Iterable[Entry], checkpoint: Checkpoint | None = None) -> Verification:
    checker, problem = ChainChecker(), None
    with closing(RecordedStates()) as recorded:
        try:
            for _, _, record in entries:
                if isinstance(record, Header):
                    checker = ChainChecker(record.audit, *filter(None, [checkpoint]))
                elif isinstance(record, ChainRecord):
                    _follow(checker, recorded, record)
                elif state := _state_of(record):
                    problem = problem or recorded.problem_with(state)
        except DamagedExport as error:
            problem = error.message
        for id in recorded.take_unseen(1, only_memories=True):
            problem = problem or f"Memory {id} is missing, and no erasure of it is recorded."
    result = checker.result()
    return result.replace(problem=checker.problem or problem or result.problem)


def _follow(checker: ChainChecker, recorded: RecordedStates, link: ChainRecord) -> None:
    try:
        record = AuditRecord.from_body(link.body, link.hash)
    except (ValueError, TypeError):
        raise DamagedExport(f"Record {checker.head.length + 1} is malformed.") from None
    checker.add(record)
    recorded.follow(record)


def _state_of(record: Record) -> states.State | None:
    """The digests of entities and keys are blinded with values that no export holds."""
    if type(record) is ExportedMemory:
        return states.of_memory(record)
    if isinstance(record, Member):
        return states.of_member(record)
    return states.of_policy(record) if isinstance(record, Policy) else None
