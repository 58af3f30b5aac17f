"""What is said about entities: facts, events and relations. Each becomes one memory.

A memory names its entities in its text, so `claim` needs references that have names.
"""

from typing import Any

from pydantic import Field

from engram.domain.access.permissions import Actor
from engram.domain.errors import Forbidden
from engram.domain.knowledge.entities import EntityRef, RelationType
from engram.domain.memories.drafts import Claim, EntityRefs
from engram.domain.memories.memory import Scope
from engram.domain.review.policy import EntityTool, LearningMode
from engram.domain.values import Confidence, Content, Input, JsonObject, Moment, canonical_json

ENTITY_FACT_KIND = "entity-fact"
EVENT_KIND = "event"
RELATION_KIND = "relation"


class Statement(Input):
    confidence: Confidence | None = None
    scope: Scope = Field(default_factory=Scope)
    valid_from: Moment | None = None
    valid_until: Moment | None = None
    propose: bool = False

    def _claim(self, **fields: Any) -> Claim:
        return Claim.parse({name: getattr(self, name) for name in Statement.model_fields} | fields)


class EntityFactDraft(Statement):
    entity: EntityRef
    content: Content
    sensitive: bool = False

    def claim(self) -> Claim:
        return self._claim(
            kind=ENTITY_FACT_KIND,
            subject=self.entity,
            title=self.entity.name,
            content=self.content,
            sensitive=self.sensitive,
        )


class EventDraft(EntityFactDraft):
    occurred_at: Moment
    participants: EntityRefs = ()

    def claim(self) -> Claim:
        return (
            super()
            .claim()
            .replace(
                kind=EVENT_KIND,
                collection="episodic",
                entities=self.participants,
                occurred_at=self.occurred_at,
                distinction=self.occurred_at.isoformat(),
            )
        )


class RelationDraft(Statement):
    source: EntityRef
    type: RelationType
    target: EntityRef
    properties: JsonObject = Field(default_factory=dict)

    def claim(self) -> Claim:
        return self._claim(
            kind=RELATION_KIND,
            subject=self.source,
            relation_type=self.type,
            object=self.target,
            content=f"{self.source.name} {self.type.replace('_', ' ')} {self.target.name}",
            metadata=self.properties,
            search_context=words_of_properties(self.properties),
        )


def words_of_properties(properties: JsonObject) -> str:
    """What a relation is found by, besides its text."""
    return canonical_json(properties) if properties else ""


def must_propose(actor: Actor, mode: LearningMode, what: str) -> bool:
    """Apply a learning mode to an agent's own call. No mode binds a human."""
    if mode is LearningMode.OFF and not actor.is_human:
        raise Forbidden(f"This workspace's policy doesn't let agents change {what}.")
    return mode is LearningMode.PROPOSE and not actor.is_human


def require_tool(actor: Actor, tool: EntityTool) -> None:
    if tool in actor.policy.disabled_entity_tools and not actor.is_human:
        raise Forbidden(f"This workspace's policy has switched off {tool} for agents.")


def must_propose_with(actor: Actor, tool: EntityTool) -> bool:
    require_tool(actor, tool)
    return must_propose(actor, actor.policy.entity_mode, "entities")
