"""The boundary around each end user: what a narrowed caller may run, read and change."""

import re
from typing import Annotated, get_args

from pydantic import AfterValidator

from engram.domain.errors import Forbidden
from engram.domain.knowledge.facts import fact_slot
from engram.domain.knowledge.profiles import SESSION_KIND
from engram.domain.learning.conversations import TURN_KIND
from engram.domain.learning.labelling import Kind, label
from engram.domain.memories.drafts import Claim
from engram.domain.memories.memory import Memory, MemoryClass, Scope, ScopeType, Status, Weight
from engram.domain.values import Id

PREFERENCE_KIND = "preference"
STORE_COLLECTION = "langgraph"
"""Where `EngramStore` keeps its items, which are often one user's whatever their scope."""

OPEN_OPERATIONS = frozenset(
    f"{subject}.{verb}"
    for subject, verbs in {
        "memory": "get list count revisions promotions evidence citations near_matches changes "
        "recall context promotion_candidates write write_many remember update archive restore "
        "embedding erase add_evidence cite",
        "entity": "get find list count picture create update add_fact",
        "event": "add",
        "relation": "add",
        "graph": "traverse",
        "fact": "save load",
        "concept": "save list",
        "profile": "get update",
        "session_context": "get update",
        "conversation": "append learn compress",
        "learning_job": "get",
        "state": "get list set delete",
        "user": "data memories download erase",
        "organization": "get",
    }.items()
    for verb in verbs.split()
)
"""All that a narrowed caller may run. A new operation is closed until it is listed here."""

_PLAIN_KINDS = ("note", "rule", *get_args(Kind))
_PREFERS = re.compile(
    r"\bprefers?\b|(?:\bwould|['’]d) rather\b|\bi (?:don['’]t|do not|never|only|always) want\b"
    r"|^please,? (?:always|never|only|stop|do not|don['’]t)\b"
    r"|^(?:please,? |only )?(?:call|contact|address|email|text) me\b",
    re.IGNORECASE,
)
_SHARED_SCOPES = (ScopeType.WORKSPACE, ScopeType.PRODUCT, ScopeType.FEATURE)


def _exact(user: str) -> str:
    if user != " ".join(user.split()):
        raise ValueError("must have no white space, except single spaces between words")
    return user


UserId = Annotated[Id, AfterValidator(_exact)]
"""To tidy its spaces, as those of a scope's name are, would let "ann " read what is "ann"'s."""


def is_shared(memory: Memory) -> bool:
    """Whether every end user may read it."""
    return (
        memory.status is Status.ACTIVE
        and memory.scope.type in _SHARED_SCOPES
        and memory.session is None
        and memory.kind not in (TURN_KIND, SESSION_KIND)
        and memory.collection != STORE_COLLECTION
        and not memory.sensitive
    )


def is_wish(memory: Memory) -> bool:
    is_their_own = memory.by_user and memory.user is not None
    return is_their_own and memory.kind == PREFERENCE_KIND and not memory.is_settled


def require_own(user: str | None, owner: str | None, field: str = "id") -> None:
    """`user` is the one to whom the caller is narrowed, and `owner` that of what it changes."""
    if user is None or owner == user:
        return
    if owner is None:
        problem = "This is shared, and a caller that acts for one user changes only their own."
    else:
        problem = "This caller acts for one user, and can't name another."
    raise Forbidden(problem, field=field)


def owned_by(user: str, claim: Claim) -> Claim:
    """A narrowed caller's claim, in the user's scope. Another user's scope stays, to be refused."""
    claim = _as_wish(claim)
    if claim.idempotency_key:
        claim = claim.replace(idempotency_key=_personal(claim.idempotency_key, user))
    return said_by(user, claim)


def said_by(user: str, claim: Claim) -> Claim:
    """In the user's scope, and `within` the one that it had."""
    claim = claim.replace(by_user=True)
    own, within = Scope.of_user(claim.scope.user or user), claim.scope
    if within.type in (ScopeType.WORKSPACE, ScopeType.USER):
        if claim.session is None:
            slot = fact_slot(own, claim.concept) if claim.slot and claim.concept else claim.slot
            return claim.replace(scope=own, slot=slot)
        within = Scope(type=ScopeType.SESSION, name=claim.session)
    return claim.replace(
        scope=own,
        within=within,
        slot=claim.slot and _personal(claim.slot, user),
        distinction=f"{within.key}\n{claim.distinction or ''}",
    )


def spellings(key: str, user: str | None) -> list[str]:
    """An idempotency key as it is stored by a caller that is not narrowed, and by one that is."""
    plain = key.partition("\n")[0]
    return [plain, _personal(plain, user)] if user else [plain]


def capped(weight: Weight) -> Weight:
    """A user's word is never critical, which would make it wait for an admin."""
    return Weight.HIGH if weight is Weight.CRITICAL else weight


def _as_wish(claim: Claim) -> Claim:
    """What a user lays down as a rule binds nobody, so it needs no review."""
    if claim.memory_class is MemoryClass.FACT:
        return claim
    if claim.memory_class is MemoryClass.RULE or _reads_as_wish(claim):
        claim = claim.replace(
            kind=PREFERENCE_KIND, memory_class=MemoryClass.OBSERVATION, enforcement=None
        )
    return claim.replace(weight=capped(claim.weight))


def _reads_as_wish(claim: Claim) -> bool:
    if claim.kind not in _PLAIN_KINDS or claim.concept:
        return False
    labelled = label(claim.content)
    return labelled.memory_class is MemoryClass.RULE or bool(_PREFERS.search(labelled.content))


def _personal(key: str, user: str) -> str:
    """No user's id has a line break, so two users' keys never meet."""
    return f"{key}\n{user}"
