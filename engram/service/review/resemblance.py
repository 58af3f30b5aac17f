"""Finds the rule or fact that an agent's text is close to, in whatever language it is."""

from collections.abc import Sequence

from engram.domain.recall.similarity import is_compared_by_terms, is_english
from engram.long_texts import work_on
from engram.providers.embeddings import Vector
from engram.service.gate import Caller
from engram.service.recall.updates import model_profile
from engram.store.review import resemblance, shared_terms
from engram.store.search_index.index import SearchIndex


async def resembled(
    caller: Caller,
    index: SearchIndex | None,
    texts: Sequence[str],
    vectors: Sequence[Vector],
    users: Sequence[str | None],
) -> dict[int, str]:
    """Ids by the position of each text that reaches the policy's threshold."""
    graph, profile = caller.graph, model_profile(caller)
    threshold = caller.actor.policy.resemblance_threshold
    least = profile.cosine_at(threshold)
    alike = await resemblance.closest_settled(graph, index, vectors, users, least)

    def needs_terms(at: int) -> bool:
        return is_compared_by_terms(texts[at]) or (at in alike and not is_english(texts[at]))

    others = await work_on(texts, lambda: list(filter(needs_terms, range(len(texts)))))
    if not others:
        return alike
    by_terms = await shared_terms.closest_settled(
        graph,
        [texts[at] for at in others],
        [vectors[at] for at in others],
        [users[at] for at in others],
        threshold,
        profile,
    )
    for at, id in zip(others, by_terms, strict=True):
        if id:
            alike[at] = id
        elif not profile.multilingual:
            alike.pop(at, None)
    return alike
