"""Finds all that is about an entity or a user.

Each list ends with the memories by which the others were found, so that an erasure that is cut
short can be finished by running it again.
"""

from collections.abc import Iterable

from engram.domain.knowledge.entities import Entity, longest_word, phrase_of
from engram.domain.knowledge.mentions import is_used_as_name
from engram.domain.knowledge.profiles import SESSION_KIND
from engram.domain.memories.memory import Memory, Scope
from engram.domain.values import leaves
from engram.store.database import Graph, Row
from engram.store.memories import memories


async def of_entity(graph: Graph, entity: Entity, *, mentions: bool) -> list[str]:
    """With `mentions`, also any text that names it, and the turns that taught something of it."""
    rows = await graph.run("erasure_targets.attached", id=entity.id, mentions=mentions)
    attached = _ids(rows)
    if not mentions:
        return attached
    words = [longest_word(name) for name in entity.names]
    suspects = await graph.run("erasure_targets.suspects", id=entity.id, words=words)
    # Another user's "Anna" is someone else.
    versions = (m for m in memories.load_all(graph, suspects) if entity.user in (None, m.user))
    naming = [version.id for version in versions if _concerns(version, entity)]
    turns = await memories.get(graph, (turn for row in rows for turn in row["turns"] or ()))
    return _before(attached, [*naming, *turns])


async def settled(graph: Graph, ids: list[str]) -> list[str]:
    """The active rules and facts among these."""
    return _ids(await graph.run("erasure_targets.settled", ids=ids))


async def of_user(graph: Graph, user: str) -> list[str]:
    """Their memories and profile, their conversations, and what was learned from those."""
    [pair] = memories.metadata_pairs({"user": user})
    scope = Scope.of_user(user).key
    rows = await graph.run(
        "erasure_targets.of_user", user=user, scope=scope, sessionKind=SESSION_KIND, pair=pair
    )
    sessions = list({row["session"] for row in rows} - {None})
    others = await graph.run(
        "erasure_targets.of_sessions", sessions=sessions, sessionKind=SESSION_KIND
    )
    theirs = _before(_ids(rows), _ids(others))
    return _before(theirs, _ids(await graph.run("erasure_targets.learned_from", ids=theirs)))


def _ids(rows: Iterable[Row]) -> list[str]:
    return [row["id"] for row in rows]


def _before(known: list[str], more: Iterable[str]) -> list[str]:
    return [*sorted(set(more) - set(known)), *known]


def _concerns(version: Memory, entity: Entity) -> bool:
    parts = [version.text, version.speaker or "", *version.tags, *leaves(version.metadata)]
    text = "\n".join(map(str, parts))
    words = f" {phrase_of(text)} "
    # A speaker or a tag is a name in any letter case.
    labels = set(map(phrase_of, [version.speaker or "", *version.tags]))
    was_attached = any(attached.id == entity.id for attached in version.entities)
    return was_attached or any(
        f" {phrase} " in words and (phrase in labels or is_used_as_name(phrase, text, name))
        for name in entity.names
        if (phrase := phrase_of(name))
    )
