"""What mem0's `get_all` returns, saved as JSON."""

from collections.abc import Iterator
from datetime import datetime, time

from engram.domain.memories.memory import ScopeType
from engram.formats.json_text import as_list, as_object, as_text, left_out, line_of, parse_document
from engram.formats.own_fields import own_dates
from engram.formats.records import ImportedMemory, ImportedRelation, Item, Problem
from engram.formats.source import SourceFile, attempt

# The first of these that a memory has is its scope. The others stay in its metadata.
_SCOPES = {"user_id": ScopeType.USER, "agent_id": ScopeType.AGENT, "run_id": ScopeType.SESSION}
_PAGE_FIELDS = ("results", "relations", "count", "next", "previous")


def read(source: SourceFile) -> Iterator[Item]:
    document = parse_document(source.whole_text())
    page = document if isinstance(document, dict) else {"results": document}
    results, count = as_list(page.get("results"), "results"), page.get("count")
    has_more = isinstance(count, int) and count > len(results)
    if has_more or page.get("next"):
        share = f", with {len(results):,} of {count:,} memories" if has_more else ""
        message = f"This is only one page of the store{share}. Import the other pages too."
        yield Problem(place=source.at(), message=message)
    yield from left_out(source.at(), page, _PAGE_FIELDS)
    for entry in results:
        yield attempt(source.at(line_of(entry)), _memory, source, entry)
    for entry in as_list(page.get("relations") or [], "relations"):
        yield attempt(source.at(line_of(entry)), _relation, entry)


def _memory(source: SourceFile, entry: object) -> ImportedMemory:
    rest = {name: value for name, value in as_object(entry).items() if value not in (None, "")}
    fields = {
        "content": rest.pop("memory", ""),
        "external_id": as_text(rest.pop("id", None)),
        "created_at": source.time(rest.pop("created_at", None), "created_at"),
    }
    if expiry := source.time(rest.pop("expiration_date", None), "expiration_date"):
        fields["valid_until"] = _end_of_day(expiry)
    if owner := next((name for name in _SCOPES if name in rest), None):
        fields["scope"] = {"type": _SCOPES[owner], "name": as_text(rest.pop(owner))}
    metadata = as_object(rest.pop("metadata", {}), "metadata")
    clashing = {f"mem0.{name}": rest[name] for name in rest.keys() & metadata.keys()}
    metadata = rest | metadata | clashing
    dates = own_dates(metadata, source.time).fields
    return ImportedMemory.parse({**fields, **dates, "metadata": metadata})


def _end_of_day(day: datetime) -> datetime:
    """mem0 still shows a memory on its expiration date."""
    return datetime.combine(day, time.max, day.tzinfo)


def _relation(entry: object) -> ImportedRelation:
    rest = dict(as_object(entry, "A relation"))
    return ImportedRelation.parse(
        {
            "source": {"name": rest.pop("source", None)},
            "type": rest.pop("relationship", None),
            "target": {"name": rest.pop("target", None)},
            "properties": rest,
        }
    )
