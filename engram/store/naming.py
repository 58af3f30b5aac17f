"""Finds entities by what a write calls them, and creates those that are new."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from engram.domain.directory import Directory
from engram.domain.entities import BUILT_IN_TYPES, EntityRef, EntitySummary, phrase_of, phrases_in
from engram.domain.values import normalise
from engram.store.database import Graph
from engram.store.nodes import Entity


async def directory(
    graph: Graph, references: Sequence[EntityRef], texts: Iterable[str] = ()
) -> Directory:
    """Every entity that these references could mean, or that these texts name."""
    phrases = {phrase_of(reference.name) for reference in references if reference.name}
    rows = await graph.run(
        "naming.known",
        ids=list({reference.id for reference in references if reference.id}),
        phrases=list(phrases.union(*map(phrases_in, texts))),
    )
    known = Directory()
    for row in rows:
        known.add(EntitySummary(**row["entity"]), row["name"])
    return known


async def create(graph: Graph, entities: Sequence[EntitySummary], now: datetime) -> None:
    rows = [
        {
            "labels": type_labels(entity.type),
            "properties": Entity.store(
                entity,
                workspace_id=graph.workspace_id,
                name_key=normalise(entity.name),
                phrase=phrase_of(entity.name),
                created_at=now,
                implicit=True,
            ),
        }
        for entity in entities
    ]
    await graph.run("naming.create", rows=rows)


def type_labels(entity_type: str) -> list[str]:
    """Only built-in types get a second label. `Concept` is taken by the questions of facts."""
    if entity_type not in BUILT_IN_TYPES:
        return []
    return ["Topic" if entity_type == "concept" else entity_type.capitalize()]
