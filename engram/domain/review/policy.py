"""What a workspace's admins decide."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field

from engram.domain.values import Confidence, Input

HalfLife = Annotated[float, Field(ge=0.01, le=36_500)]


class LearningMode(StrEnum):
    """How one kind of knowledge is learned from conversations."""

    ALWAYS = "ALWAYS"
    AGENTIC = "AGENTIC"
    PROPOSE = "PROPOSE"
    OFF = "OFF"


class EntityTool(StrEnum):
    """An agent's tool for changing the entity graph."""

    CREATE_ENTITY = "CREATE_ENTITY"
    ADD_FACT = "ADD_FACT"
    ADD_RELATIONSHIP = "ADD_RELATIONSHIP"
    ADD_EVENT = "ADD_EVENT"


class Policy(Input):
    hold_agent_writes: bool = False
    resemblance_threshold: Annotated[float, Field(ge=0, le=1)] = 0.55
    observation_half_life_days: HalfLife = 30
    rule_half_life_days: HalfLife = 90
    confidence_floor: Confidence = 5
    archive_faded: bool = False
    faded_below: Confidence = 10
    redact_secrets: bool = True
    keep_unanswered_questions: bool = False
    profile_mode: LearningMode = LearningMode.ALWAYS
    entity_mode: LearningMode = LearningMode.ALWAYS
    session_mode: LearningMode = LearningMode.ALWAYS
    disabled_entity_tools: frozenset[EntityTool] = frozenset()
