"""Finds entities by what callers call them."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from engram.domain.ids import is_id
from engram.domain.knowledge.entities import (
    Alias,
    EntityRef,
    EntitySummary,
    phrase_of,
    phrases_in,
    words_in,
)
from engram.domain.knowledge.entity_resolver import EntityResolver
from engram.domain.memories.drafts import MemoryFilter
from engram.long_texts import work_on
from engram.store import audiences
from engram.store.database import Graph

MaybeId = TypeVar("MaybeId", str, str | None)

CANDIDATES = 20
_LONG_CHARS = 2000


async def resolver(
    graph: Graph,
    references: Sequence[EntityRef],
    texts: Sequence[str] = (),
    users: Iterable[str | None] = (),
) -> EntityResolver:
    """Every entity that these references could mean, or that these texts name.

    Those are the team's, and for `EntityResolver.for_user` the `users`' own.
    """
    phrases = {phrase_of(reference.name) for reference in references if reference.name}
    first_words = await _first_words(graph, texts) if sum(map(len, texts)) > _LONG_CHARS else None
    await work_on(texts, lambda: phrases.update(*(phrases_in(it, first_words) for it in texts)))
    rows = await graph.run(
        "entity_lookup.known",
        ids=list({it.id or it.name for it in references if it.id or is_id(it.name)}),
        externalIds=list({reference.external_id for reference in references} - {None}),
        phrases=list(phrases),
        owners=_owners(graph, users),
    )
    known = EntityResolver(graph.user)
    for row in rows:
        known.add(EntitySummary(**row["entity"]), Alias(**row["called"]), implicit=row["implicit"])
    return known


def _owners(graph: Graph, users: Iterable[str | None]) -> list[str]:
    return [audiences.of_user(user) for user in {None, graph.user, *users}]


async def _first_words(graph: Graph, texts: Sequence[str]) -> set[str]:
    """The words that begin a known name. Long texts hold too many phrases to look each one up."""
    words = await work_on(texts, lambda: list({word for text in texts for word in words_in(text)}))
    [row] = await graph.run("entity_lookup.first_words", words=words)
    return set(row["words"])


async def fitting(
    graph: Graph,
    reference: EntityRef,
    shortened: Sequence[str] | None = None,
    user: str | None = None,
) -> list[EntitySummary]:
    """What it names, or else those whose names hold its words: of any or the `shortened` types."""
    known = (await resolver(graph, [reference], users=[user])).for_user(graph.user or user)
    known.refuse_same_name(reference, "externalId")
    exact = known.fitting(reference)
    phrase = phrase_of(reference.name or "")
    if exact or reference.id or reference.external_id or not phrase:
        return exact
    rows = await graph.run(
        "entity_lookup.longer",
        phrase=phrase,
        type=reference.type,
        shortened=shortened,
        owners=_owners(graph, [user]),
        limit=CANDIDATES,
    )
    return [EntitySummary(**row["entity"]) for row in rows]


async def current_ids(graph: Graph, ids: Sequence[MaybeId]) -> list[MaybeId]:
    """The same ids, but that of a merged entity becomes the survivor's."""
    rows = await graph.run("entity_lookup.survivors", ids=list(ids))
    survivors = {row["id"]: row["survivor"] for row in rows}
    return [survivors.get(id, id) for id in ids]


async def following_merges(graph: Graph, wanted: MemoryFilter) -> MemoryFilter:
    if wanted.entity is None:
        return wanted
    [entity] = await current_ids(graph, [wanted.entity])
    return wanted.replace(entity=entity)
