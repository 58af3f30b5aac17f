"""The keywords that a whole store holds."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from engram.domain.memories.memory import searchable_text
from engram.domain.recall.languages import is_other_language
from engram.domain.recall.terms import index_terms, with_grams
from engram.store.database import Database, Row
from engram.store.queries import cypher

BATCH = 250
_SAMPLE = 200


class Languages(NamedTuple):
    """Of a workspace's latest memories."""

    workspace_name: str
    total: int
    not_english: int


async def renew(database: Database) -> None:
    """Index every text by today's rules. A run that is cut off leaves the rest to the next.

    Terms are derived from the text, so neither the audit chain nor the change log tells of this.
    """
    for (workspace_id,) in await database.run_on_leader(cypher("stored_terms.workspaces"), {}):
        page = {"workspace": workspace_id, "after": "", "limit": BATCH}
        while rows := await database.run_on_leader(cypher("stored_terms.following"), page):
            if outdated := list(_renewed(rows)):
                await _store(database, {"workspace": workspace_id, "rows": outdated})
            page["after"] = rows[-1]["id"]


async def languages(database: Database) -> list[Languages]:
    """By their texts, since the store may not have been migrated yet."""
    rows = await database.run_on_leader(cypher("stored_terms.latest_texts"), {"limit": _SAMPLE})
    return [Languages(name, len(texts), sum(map(is_other_language, texts))) for name, texts in rows]


async def _store(database: Database, parameters: dict[str, Any]) -> None:
    """A managed transaction is tried again, should two servers that start together collide."""
    await database.transact(lambda run: run(cypher("stored_terms.renew"), parameters))


def _renewed(rows: list[Row]) -> Iterator[dict[str, Any]]:
    for stored in (version for row in rows for version in row["versions"]):
        renewed = {
            "terms": index_terms(searchable_text(stored["title"], stored["content"])),
            "contextTerms": stored["contextTerms"] and with_grams(stored["contextTerms"]),
        }
        if not renewed.items() <= stored.items():
            yield {"id": stored["id"], "version": stored["version"], **renewed}
