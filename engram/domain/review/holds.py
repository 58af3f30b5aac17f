"""Which writes wait for an admin. Each rule answers with the reason, or None to let it through."""

from engram.domain.access.end_users import is_wish
from engram.domain.access.permissions import Actor, Capability
from engram.domain.errors import Forbidden
from engram.domain.knowledge.profiles import PROFILE_KIND, SESSION_KIND
from engram.domain.knowledge.statements import ENTITY_FACT_KIND, EVENT_KIND, RELATION_KIND
from engram.domain.memories.memory import Memory, MemoryClass, Status, Weight
from engram.domain.review.policy import LearningMode, Policy
from engram.domain.review.protection import is_protected

ASKED_FOR_REVIEW = "Its author asked for a review."


def is_own(actor: Actor, memory: Memory) -> bool:
    """A human also owns what an agent wrote for them. An end user owns no rule about them."""
    is_about_them = memory.is_settled and not memory.by_user
    if actor.user is not None and (memory.user != actor.user or is_about_them):
        return False
    return actor.principal.id in (
        memory.created_by.id,
        memory.on_behalf_of and memory.on_behalf_of.id,
    )


def may_manage(actor: Actor, memory: Memory) -> bool:
    return is_own(actor, memory) or actor.can(Capability.MANAGE)


def require_permission_to_change(actor: Actor, target: Memory) -> None:
    """Whether a change that was not marked as a proposal is considered at all."""
    if not may_manage(actor, target) and (actor.is_human or not target.is_settled):
        raise Forbidden("This is someone else's memory. Set `propose` to suggest the change.")


def hold_for_content(actor: Actor, memory: Memory, resembles: str | None) -> str | None:
    """Whether this actor may make this memory recallable. `resembles` is a RULE's or FACT's id."""
    if actor.is_human:
        return None
    # Holding a turn would tear its conversation, and a wish is never shown as a rule.
    if resembles and memory.turn_index is None and not is_wish(memory):
        return f"It closely resembles the rule or fact {resembles}."
    if memory.is_settled:
        return "An agent wrote a rule."
    if memory.weight is Weight.CRITICAL:
        return "An agent marked it critical."
    return _hold_by_policy(actor)


def hold_for_changing(actor: Actor, target: Memory) -> str | None:
    """Whether this actor may edit, supersede or retire `target`."""
    if actor.can(Capability.REVIEW):
        return None
    if target.memory_class is MemoryClass.FACT:
        return "It changes a confirmed fact."
    # A slot, such as a profile's field, is there for any writer to fill.
    if not may_manage(actor, target) and (target.slot is None or target.is_settled):
        return "It changes someone else's memory."
    if actor.is_human:
        return None
    if target.is_settled:
        return "An agent changes a rule."
    if target.weight is Weight.CRITICAL and target.status is Status.ACTIVE:
        return "An agent changes a critical memory."
    if _mode_for(target, actor.policy) in (LearningMode.PROPOSE, LearningMode.OFF):
        return "The workspace doesn't let agents change this kind of memory on their own."
    return _hold_by_policy(actor)


def hold_for_learning(memory: Memory, target: Memory | None) -> str | None:
    """What a model made of a conversation is no human's word, whoever's key stored it."""
    if memory.derived_from and any(is_protected(m) for m in (memory, target) if m):
        return "A model learned it, and it is or replaces a rule, a fact or a critical memory."
    return None


def hold_for_restoring(actor: Actor, memory: Memory) -> str | None:
    if not actor.can(Capability.MANAGE) and memory.updated_by.id != actor.principal.id:
        return "It brings back a memory that someone else retired."
    return hold_for_changing(actor, memory) or hold_for_content(actor, memory, None)


def evidence_counts(actor: Actor, memory: Memory, *, supports: bool) -> bool:
    """Whether this actor's evidence moves the confidence. It is recorded in any case."""
    if memory.memory_class is MemoryClass.FACT:
        return actor.can(Capability.PROMOTE)
    if actor.is_human:
        return True
    return not actor.policy.hold_agent_writes and (supports or not is_protected(memory))


def _mode_for(memory: Memory, policy: Policy) -> LearningMode | None:
    if memory.kind in (ENTITY_FACT_KIND, EVENT_KIND, RELATION_KIND):
        return policy.entity_mode
    return {PROFILE_KIND: policy.profile_mode, SESSION_KIND: policy.session_mode}.get(memory.kind)


def _hold_by_policy(actor: Actor) -> str | None:
    return "The workspace holds all agents' writes." if actor.policy.hold_agent_writes else None
