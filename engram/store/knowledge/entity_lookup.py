"""Finds entities by what callers call them."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple, Self, TypeVar

from engram.domain.ids import is_id
from engram.domain.knowledge.entities import (
    Alias,
    Entity,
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


class Names(NamedTuple):
    """What finds every entity that some references could mean, or that some texts name."""

    ids: Set[str]
    external_ids: Set[str]
    phrases: Set[str]
    users: Set[str | None]
    """Whose own entities count, besides the team's and the asker's."""

    @classmethod
    def of(
        cls,
        references: Sequence[EntityRef],
        texts: Sequence[str] = (),
        users: Iterable[str | None] = (),
        first_words: Set[str] | None = None,
    ) -> Self:
        phrases = {phrase_of(reference.name) for reference in references if reference.name}
        return cls(
            {it.id or it.name or "" for it in references if it.id or is_id(it.name)},
            {reference.external_id for reference in references if reference.external_id},
            phrases.union(*(phrases_in(text, first_words) for text in texts)),
            set(users),
        )

    @staticmethod
    def keys_to(stored: Iterable[EntitySummary]) -> set[str]:
        """One whose `keys` hold any of these would find one of those entities."""
        keys = set()
        for entity in stored:
            keys |= {entity.id, phrase_of(entity.name)}
            if isinstance(entity, Entity) and entity.external_id:
                keys.add(entity.external_id)
        return keys

    @property
    def keys(self) -> set[str]:
        return {*self.ids, *self.external_ids, *self.phrases}

    def asked_by(self, user: str | None) -> dict[str, Any]:
        return audiences.of_asker(user) | {
            "entityIds": list(self.ids),
            "externalIds": list(self.external_ids),
            "phrases": list(self.phrases),
            "owners": _owners(user, self.users),
        }


async def resolver(
    graph: Graph,
    references: Sequence[EntityRef],
    texts: Sequence[str] = (),
    users: Iterable[str | None] = (),
) -> EntityResolver:
    """Every entity that these references could mean, or that these texts name.

    Those are the team's, and for `EntityResolver.for_user` the `users`' own.
    """
    first_words = await _first_words(graph, texts) if sum(map(len, texts)) > _LONG_CHARS else None
    names = await work_on(texts, lambda: Names.of(references, texts, users, first_words))
    rows = await graph.run("entity_lookup.known", asked=names.asked_by(graph.user))
    return resolver_of(graph, (row["found"] for row in rows))


def resolver_of(graph: Graph, found: Iterable[Mapping[str, Any]]) -> EntityResolver:
    """Read what the `entity_lookup.known_to_asker` fragment returns."""
    known = EntityResolver(graph.user)
    for it in found:
        known.add(EntitySummary(**it["entity"]), Alias(**it["called"]), implicit=it["implicit"])
    return known


def _owners(asker: str | None, users: Iterable[str | None]) -> list[str]:
    return [audiences.of_user(user) for user in {None, asker, *users}]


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
        owners=_owners(graph.user, [user]),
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
