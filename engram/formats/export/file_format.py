"""Engram's own export: JSON Lines between a header and a footer that proves the file whole.

schema/export-v2.schema.json is generated from this module. Files of every version must stay
readable, so a field of these records may be added with a default, and never renamed or removed.
"""

import codecs
import hashlib
import operator
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache, reduce
from itertools import chain, starmap
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError, create_model

from engram.domain.access.permissions import Key, Member, Workspace
from engram.domain.audit.chain import Checkpoint
from engram.domain.errors import InvalidInput
from engram.domain.knowledge.entities import Entity
from engram.domain.knowledge.facts import Concept
from engram.domain.knowledge.state import StateEntry
from engram.domain.memories.memory import Citation, Evidence, Promotion
from engram.domain.portability import ExportedMemory, ExportedRevision, MemoryLink
from engram.domain.review.policy import Policy
from engram.domain.values import Record
from engram.formats.export.passphrase import plain_chunks

VERSION = 2
_LINE_BYTES = 16_000_000
_UNCHANGED = "An export must be the unchanged UTF-8 file that Engram wrote."


class DamagedExport(InvalidInput):
    pass


class EmbeddingModel(Record):
    """Vectors are reused only by a server with the same model."""

    model: str
    dimensions: int


class Header(Record):
    """The first line."""

    format: Literal["engram-export"] = "engram-export"
    version: int = VERSION
    exported_at: datetime
    workspace: Workspace
    embedding: EmbeddingModel | None = None
    audit: Checkpoint


class Footer(Record):
    """The last line. Its digest covers all earlier lines, each ended by a line feed."""

    counts: dict[str, int]
    sha256: str


class ChainRecord(Record):
    """An audit record: the text that was hashed, and its hash."""

    body: str
    hash: str


# In the order of the file, where each record follows those that it refers to.
SECTIONS: tuple[dict[str, type[Record]], ...] = (
    {"header": Header},
    {"audit": ChainRecord},
    {"policy": Policy, "member": Member, "key": Key},
    {"entity": Entity, "concept": Concept, "state": StateEntry},
    {
        "memory": ExportedMemory,
        "revision": ExportedRevision,
        "promotion": Promotion,
        "evidence": Evidence,
        "citation": Citation,
    },
    {"link": MemoryLink},
    {"footer": Footer},
)
NAMES = {shape: name for section in SECTIONS for name, shape in section.items()}


class Entry(NamedTuple):
    number: int
    line: bytes
    record: Record


def line_of(record: Record) -> bytes:
    data = record.model_dump_json(by_alias=True, exclude_none=True)
    return f'{{"record":"{NAMES[type(record)]}","data":{data}}}\n'.encode()


def with_footer(lines: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    """`lines` gives each line with the name of its record."""
    digest, counts = hashlib.sha256(), Counter[str]()
    for name, line in lines:
        digest.update(line)
        counts[name] += 1
        yield line
    yield line_of(Footer(counts=counts, sha256=digest.hexdigest()))


def read_file(path: Path, passphrase: str | None = None) -> Iterator[Entry]:
    return read(plain_chunks(path, passphrase))


def read(chunks: Iterable[bytes]) -> Iterator[Entry]:
    """The export is whole only if this ends without an error."""
    digest, last = hashlib.sha256(), None
    for number, line in _lines(chunks):
        record = _parse(number, line)
        if isinstance(record, Header) != (last is None) or isinstance(last, Footer):
            raise DamagedExport(f"Line {number} is out of place: an export has one header, first.")
        if isinstance(record, Header) and not 1 <= record.version <= VERSION:
            raise InvalidInput(f"The export has version {record.version}. Upgrade Engram.")
        if isinstance(record, Footer) and record.sha256 != digest.hexdigest():
            raise DamagedExport("The export was changed: its lines don't match its checksum.")
        digest.update(line)
        last = record
        yield Entry(number, line, record)
    if not isinstance(last, Footer):
        raise DamagedExport("The export is truncated: its footer is missing.")


def json_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"One line of an Engram export, version {VERSION}",
        **_line_parser().json_schema(),
    }


def _lines(chunks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """As they were written, even if an editor has since added a BOM, CRs or blank lines."""
    number, rest = 0, b""
    for chunk in chain(chunks, [b"\n"]):
        *whole, rest = (rest + chunk).split(b"\n")
        for line in whole:
            number += 1
            if text := line.removeprefix(codecs.BOM_UTF8).strip():
                yield number, text + b"\n"
        if len(rest) > _LINE_BYTES:
            raise DamagedExport(f"Line {number + 1} is over {_LINE_BYTES:,} bytes. {_UNCHANGED}")


def _parse(number: int, line: bytes) -> Record:
    try:
        record: Record = _line_parser().validate_json(line).data
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        if number == 1 and problem["type"] == "json_invalid":
            raise DamagedExport(f"Line 1 can't be read. {_UNCHANGED}") from None
        if number == 1:
            raise DamagedExport("This is no export that this version of Engram reads.") from None
        if problem["type"] == "json_invalid":
            raise DamagedExport(f"The export is truncated or damaged at line {number}.") from None
        where = ".".join(map(str, problem["loc"])) or "record"
        raise DamagedExport(f"Line {number} is not valid: {where}: {problem['msg']}") from None
    return record


@cache
def _line_parser() -> TypeAdapter[Any]:
    def line_for(shape: type[Record], name: str) -> Any:
        fields: dict[str, Any] = {"record": Literal[name], "data": shape}
        return create_model(f"{name.capitalize()}Line", **fields)

    any_line = reduce(operator.or_, starmap(line_for, NAMES.items()))
    tagged: Any = Annotated[any_line, Field(discriminator="record")]
    return TypeAdapter(tagged)
