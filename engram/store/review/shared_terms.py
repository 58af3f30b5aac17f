"""Finds what a text in another language than English is close to, by the terms that it shares."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from engram.domain.memories.memory import Memory, searchable_text
from engram.domain.recall.similarity import ModelProfile, compared, terms_of
from engram.domain.recall.terms import workspace_token
from engram.long_texts import work_on
from engram.store.database import Graph, Row
from engram.store.review import consolidation
from engram.store.review.resemblance import Vectors, audiences_compared

_SEARCHED_TERMS = 200


async def closest_settled(
    graph: Graph,
    texts: Sequence[str],
    vectors: Vectors,
    users: Sequence[str | None],
    threshold: float,
    profile: ModelProfile,
) -> list[str | None]:
    """For each text, the id of the closest RULE or FACT that reaches `threshold`.

    With an English model, an English rule counts here too, by its cosine: in the vector index it
    would be hidden behind every rule in the text's own language.
    """
    least = profile.cosine_at(threshold)
    audiences = [audiences_compared(graph, user) for user in users]
    rows = await graph.run(
        "shared_terms.settled",
        compared=sorted(set().union(*audiences)),
        vectors=[] if profile.multilingual else vectors,
        least=least,
    )

    def closest() -> list[str | None]:
        stored = {row["id"]: compared(row["terms"].split()) for row in rows if row["terms"]}

        def similarity(row: Row, at: int, terms: frozenset[str]) -> float:
            if row["terms"]:
                return profile.by_terms(terms, stored[row["id"]])
            if (cosine := row["cosines"][at]) < least:
                return -1
            return profile.similarity(
                texts[at], searchable_text(row["title"], row["content"]), cosine
            )

        found = []
        for at, terms in enumerate(map(terms_of, texts)):
            open_rows = (row for row in rows if row["audience"] in audiences[at])
            best, id = max(
                ((similarity(r, at, terms), r["id"]) for r in open_rows), default=(-1, "")
            )
            found.append(id if best >= threshold else None)
        return found

    return await work_on([*texts, *(row["terms"] or "" for row in rows)], closest)


async def neighbours(
    graph: Graph, memories: Iterable[Memory], now: datetime
) -> list[tuple[Memory, Memory, float]]:
    """Each of these memories with its best matches by keyword, and the cosine of their vectors."""
    within = f"+workspaceToken:{workspace_token(graph.workspace_id)}^0"
    searches = [
        {"id": memory.id, "keywords": f"{within} +terms:({words})"}
        for memory in memories
        if (words := " ".join(f'"{it}"' for it in sorted(terms_of(memory.text))[:_SEARCHED_TERMS]))
    ]
    rows = await graph.run(
        "shared_terms.neighbours", searches=searches, now=now, limit=consolidation.NEIGHBOURS
    )
    return await consolidation.loaded(graph, rows)
