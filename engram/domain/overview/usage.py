"""Counts each member's recalls in memory, and holds the questions that found nothing."""

from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from engram.domain import limits
from engram.domain.access.permissions import Actor
from engram.domain.ids import new_id
from engram.domain.memories.memory import Scope, ScopeType
from engram.domain.memories.redaction import Redactor
from engram.domain.values import Record, normalise

QUESTION_LIFETIME = timedelta(days=14)
"""From when it was last asked."""
QUESTIONS_KEPT = 200

_PERSONAL = (ScopeType.USER, ScopeType.SESSION)


class UnansweredQuestion(Record):
    id: str
    text: str
    times: int
    asked_at: datetime


@dataclass
class WorkspaceUsage:
    since: datetime
    recalls: Counter[tuple[date, str]] = field(default_factory=Counter)
    """By day and member."""
    unanswered: Counter[tuple[date, str]] = field(default_factory=Counter)
    asked: deque[tuple[str, datetime]] = field(default_factory=lambda: deque(maxlen=QUESTIONS_KEPT))

    def questions(self) -> list[UnansweredQuestion]:
        """Redacted whatever the policy says of writes, and before a cut could disguise a secret."""
        found: dict[str, UnansweredQuestion] = {}
        for query, at in self.asked:
            text = _shortened(" ".join(Redactor().clean(query).split()))
            first = UnansweredQuestion(id=new_id("qst"), text=text, times=0, asked_at=at)
            known = found.get(normalise(text), first)
            found[normalise(text)] = known.replace(times=known.times + 1, asked_at=at)
        return list(found.values())


class Usage:
    """What this process has been asked since it last stored its counts."""

    def __init__(self) -> None:
        self._workspaces: dict[str, WorkspaceUsage] = {}

    def note(
        self, actor: Actor, query: str, scopes: Iterable[Scope], now: datetime, *, found: bool
    ) -> None:
        """`scopes` are those that were searched."""
        if (usage := self._workspaces.get(actor.workspace.id)) is None:
            usage = self._workspaces[actor.workspace.id] = WorkspaceUsage(since=now)
        usage.recalls[now.date(), actor.principal.id] += 1
        if not found:
            usage.unanswered[now.date(), actor.principal.id] += 1
            if _may_keep_question(actor, scopes):
                usage.asked.append((query, now))

    def take(self) -> dict[str, WorkspaceUsage]:
        """Hand over each workspace's, and start again."""
        taken, self._workspaces = self._workspaces, {}
        return taken


def _may_keep_question(actor: Actor, scopes: Iterable[Scope]) -> bool:
    """One that may be an end user's is not kept, so that erasing them leaves none behind."""
    is_personal = actor.user is not None or any(scope.type in _PERSONAL for scope in scopes)
    return actor.policy.keep_unanswered_questions and not is_personal


def _shortened(text: str) -> str:
    """So that it can be the title of its answer."""
    return text if len(text) <= limits.TITLE_CHARS else f"{text[: limits.TITLE_CHARS - 1]}…"
