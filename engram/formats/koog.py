"""One file of Koog's local memory folder: a subject's facts in one scope."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from engram.domain.errors import InvalidInput
from engram.domain.memories.memory import ScopeType
from engram.domain.memories.origin import Place
from engram.formats.json_text import as_list, as_object, left_out, line_of, parse_document
from engram.formats.records import ImportedFact, Item
from engram.formats.source import SourceFile, attempt, guarded
from engram.formats.times import from_epoch_milliseconds, in_milliseconds

_LAYOUT = re.compile(
    r"/(?:(?P<scope>agent|feature|product)/(?P<name>[^/]+)|organization)"
    r"/subject/(?P<subject>[^/]+)(?:/facts\.json)?\Z"
)
_PLACEHOLDER = "No facts extracted"
_FACT_FIELDS = ("type", "concept", "timestamp", "value", "values")
_NO_SUBJECT = "everything"
_NONCE_BYTES = 12


def locate(path: Path) -> re.Match[str] | None:
    """Scope and subject are in the path alone."""
    return _LAYOUT.search(path.absolute().as_posix())


def read(source: SourceFile) -> Iterator[Item]:
    location = locate(source.path)
    if location is None:
        raise InvalidInput("Koog's files lie at paths such as agent/NAME/subject/SUBJECT.")
    shared = {
        "subject": None if location["subject"] == _NO_SUBJECT else location["subject"],
        "scope": {
            "type": (location["scope"] or ScopeType.WORKSPACE).upper(),
            "name": location["name"],
        },
    }
    for keyword, facts in as_object(parse_document(_plain_text(source)), "The file").items():
        yield from guarded(source.at(), _concept(source, facts, {**shared, "concept": keyword}))


def _plain_text(source: SourceFile) -> str:
    text = source.whole_text()
    if not re.fullmatch(r"\s*+[A-Za-z0-9+/=][A-Za-z0-9+/=\s]*", text):
        return text
    if source.options.koog_key is None:
        raise InvalidInput("The file is encrypted. Give its key with --koog-key-file.")
    try:
        cipher = AESGCM(base64.b64decode(source.options.koog_key))
    except ValueError:
        raise InvalidInput("Koog's key must be the Base64 of 32 bytes.") from None
    try:
        data = base64.b64decode(text)
        return cipher.decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], None).decode()
    except (InvalidTag, ValueError):
        raise InvalidInput("The key is wrong, or the encrypted file is damaged.") from None


def _concept(source: SourceFile, facts: object, shared: dict[str, Any]) -> Iterator[Item]:
    for fact in sorted(as_list(facts, shared["concept"]), key=lambda fact: _timestamp(fact) or 0):
        place = source.at(line_of(fact))
        yield from guarded(place, _values(place, fact, shared))


def _timestamp(fact: object) -> float | None:
    time = fact.get("timestamp") if isinstance(fact, dict) else None
    return in_milliseconds(time) if isinstance(time, int | float) else None


def _values(place: Place, entry: object, shared: dict[str, Any]) -> Iterator[Item]:
    fact = as_object(entry, "A fact")
    kind, time = str(fact.get("type")), _timestamp(fact)
    multiple = kind.endswith("MultipleFacts")
    if not multiple and not kind.endswith("SingleFact"):
        raise InvalidInput("type: must end in SingleFact or MultipleFacts")
    if time is None:
        raise InvalidInput("timestamp: must be a number of epoch milliseconds")
    fields = {
        **shared,
        "description": as_object(fact.get("concept"), "concept").get("description") or "",
        "multiple": multiple,
        "created_at": from_epoch_milliseconds(time),
    }
    yield from left_out(place, fact, _FACT_FIELDS)
    for value in as_list(fact.get("values"), "values") if multiple else [fact.get("value")]:
        if value != _PLACEHOLDER:
            yield attempt(place, ImportedFact.parse, {**fields, "value": value})
