"""What is learned from a conversation under a workspace's policy, and on what terms."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple, Self

from engram.domain.access.permissions import Actor
from engram.domain.errors import EngramError, ErrorCode
from engram.domain.learning.extraction_input import ConversationKind, ExtractionInput
from engram.domain.memories.drafts import Claim
from engram.domain.memories.memory import Memory, Source
from engram.domain.review import holds
from engram.domain.review.policy import EntityTool, LearningMode, Policy
from engram.domain.values import Record


class Part(StrEnum):
    MEMORIES = "memories"
    ENTITY_FACTS = "entity_facts"
    RELATIONS = "relations"
    EVENTS = "events"
    FACTS = "facts"
    PROFILE = "profile"
    SESSION_CONTEXT = "session_context"


Modes = Mapping[Part, LearningMode]
"""A part that is missing is neither asked for nor taken."""


class NotExtracted(Record):
    code: ErrorCode
    message: str
    retryable: bool
    part: str | None
    """None means that nothing at all was extracted."""

    @classmethod
    def of(cls, error: EngramError, part: Part | None = None) -> Self:
        return cls(code=error.code, message=error.message, retryable=error.retryable, part=part)


class Finding(NamedTuple):
    """The model chose its words and labels, but never its status, author or scope."""

    part: Part
    turn: Memory
    claim: Claim
    replaces: Memory | None = None


def modes_under(policy: Policy, given: ExtractionInput) -> Modes:
    always, propose, off = LearningMode.ALWAYS, LearningMode.PROPOSE, LearningMode.OFF

    def of_tool(tool: EntityTool) -> LearningMode:
        return off if tool in policy.disabled_entity_tools else policy.entity_mode

    if given.kind is ConversationKind.CODING:
        return {Part.MEMORIES: propose}
    # To ask for a summary is to use a tool, which the mode AGENTIC allows.
    is_asked_for = given.needs_summary and policy.session_mode is not propose
    modes = {
        Part.MEMORIES: always,
        Part.ENTITY_FACTS: of_tool(EntityTool.ADD_FACT),
        Part.RELATIONS: of_tool(EntityTool.ADD_RELATIONSHIP),
        Part.EVENTS: of_tool(EntityTool.ADD_EVENT),
        Part.FACTS: always if given.subjects or given.concepts else off,
        Part.PROFILE: policy.profile_mode if given.user else off,
        Part.SESSION_CONTEXT: always if is_asked_for else policy.session_mode,
    }
    return {part: mode for part, mode in modes.items() if mode in (always, propose)}


def claim_of(finding: Finding, modes: Modes, given: ExtractionInput, actor: Actor) -> Claim:
    """Replacing another author's memory, or another scope's, waits for review."""
    traced: dict[str, Any] = {
        "source": Source.CONVERSATION,
        "derived_from": (finding.turn.id,),
        "propose": modes[finding.part] is LearningMode.PROPOSE,
    }
    # What an end user says stands beside a shared memory, and never in its place.
    if (target := finding.replaces) and actor.user in (None, target.user):
        traced |= {"supersedes": target.id, "scope": target.scope}
        traced["propose"] |= target.scope != given.scope or not holds.is_own(actor, target)
    return finding.claim.replace(**traced)
