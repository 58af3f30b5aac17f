"""Takes stock of an export while it is being read."""

from collections import Counter
from collections.abc import Iterable, Iterator

from engram.domain.access.permissions import Member
from engram.domain.knowledge.entities import Entity
from engram.domain.knowledge.state import StateEntry
from engram.domain.memories.memory import Status
from engram.domain.portability import ExportedMemory, ExportedRevision
from engram.domain.review.policy import Policy
from engram.domain.values import Record
from engram.formats.export.conversion import shown_memory
from engram.formats.export.file_format import EmbeddingModel, Entry, Footer, Header
from engram.formats.report import Counts


class Inventory:
    def __init__(self) -> None:
        self.embedding: EmbeddingModel | None = None
        self.policy: Policy | None = None
        self.sha256 = ""
        self.lines = 0
        self.sensitive = 0
        self.shown = 0
        self.members: list[Member] = []
        self._counts = Counter[str]()

    @property
    def counts(self) -> Counts:
        return Counts(**self._counts)

    def of(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            self._note(entry.record)
            yield entry

    def _note(self, record: Record) -> None:
        self.lines += 1
        self.shown += shown_memory(record) is not None
        match record:
            case Header():
                self.embedding = record.embedding
            case Footer():
                self.sha256 = record.sha256
            case Policy():
                self.policy = record
            case Member():
                self.members.append(record)
            case Entity():
                self._counts["entities"] += 1
            case StateEntry():
                self._counts["key_values"] += 1
                self.sensitive += record.sensitive
            case ExportedMemory() if not isinstance(record, ExportedRevision):
                self._counts["relations" if record.relation_type else "memories"] += 1
                self._counts["proposed"] += record.status is Status.PROPOSED
                self.sensitive += record.sensitive
