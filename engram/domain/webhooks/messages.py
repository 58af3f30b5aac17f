"""What a delivery says, in either format."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from engram.domain.access.permissions import Workspace
from engram.domain.audit.change_log import Touch
from engram.domain.audit.feed import REPORTED_AS
from engram.domain.memories.memory import Memory, ProposalAction, ScopeType, Status
from engram.domain.webhooks.deliveries import Delivery, Event
from engram.domain.webhooks.webhook import EventType, Format, Webhook

EXCERPT_CHARS = 200

_REVIEW = "/review"
_PAIRS = "/review/pairs"
# Spaces, control characters, and those that reorder text.
_GAPS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_HEADINGS = {
    EventType.MEMORY_PROPOSED: ("A new proposal to review", "new proposals to review"),
    EventType.PROPOSAL_DECIDED: ("A proposal was decided", "proposals were decided"),
    EventType.CONFLICT_FOUND: ("A possible conflict was found", "possible conflicts were found"),
    EventType.RULE_VIOLATED: ("A rule was violated", "violations of rules were reported"),
    EventType.MEMORY_CHANGED: ("A memory changed", "changes were made to memories"),
}
_LISTS = {EventType.MEMORY_PROPOSED: _REVIEW, EventType.CONFLICT_FOUND: _PAIRS}
_PROPOSALS = {
    ProposalAction.CREATE: "New memory",
    ProposalAction.SUPERSEDE: "Replacement",
    ProposalAction.EDIT: "Edit",
    ProposalAction.ARCHIVE: "Archiving",
    ProposalAction.ERASE: "Erasure",
}
_LABELS = {
    Touch.APPROVED: "Approved",
    Touch.REJECTED: "Rejected",
    Touch.CONTRADICTING: "Conflict",
    Touch.VIOLATED: "Violated",
    Touch.CREATED: "Written",
    Touch.PROPOSED: "Proposed",
    Touch.RESUBMITTED: "Proposed",
}


@dataclass(frozen=True)
class Message:
    webhook: Webhook
    delivery: Delivery
    workspace: Workspace
    console_url: str
    memories: Mapping[str, Memory]
    """As they are now: those of the events, and the targets of their proposals."""

    def body(self) -> dict[str, Any]:
        if self.webhook.format is Format.SLACK:
            text = "\n".join(self._chat_lines())
            return {"text": text, "parse": "none", "unfurl_links": False, "unfurl_media": False}
        workspace = {"workspace": {"id": self.workspace.id, "name": self.workspace.name}}
        if self.delivery.is_test:
            type, at, data = "webhook.test", self.delivery.created_at, {}
        else:
            [event] = self.delivery.events
            type, at, data = event.type.lower().replace("_", "."), event.at, self._data(event)
        return {"type": type, "timestamp": at.isoformat(), "data": workspace | data}

    def _data(self, event: Event) -> dict[str, Any]:
        data = {
            "url": self._link(event),
            "by": event.by,
            "memoryId": event.memory_id,
            "memory": self._fields(event.memory_id),
        }
        if event.type is EventType.PROPOSAL_DECIDED:
            return data | {"decision": event.touch}
        if event.type is EventType.MEMORY_CHANGED:
            return data | {"change": REPORTED_AS[event.touch]}
        if event.other_id:
            return data | {"otherId": event.other_id, "other": self._fields(event.other_id)}
        return data

    def _fields(self, id: str) -> dict[str, Any] | None:
        if not (memory := self.memories.get(id)):
            return None
        proposal = memory.proposal
        return {
            "id": memory.id,
            "version": memory.version,
            "status": memory.status,
            "memoryClass": memory.memory_class,
            "proposal": proposal and {"action": proposal.action, "targetId": proposal.target_id},
            **({"title": memory.title, "content": memory.content} if self._shows(memory) else {}),
        }

    def _shows(self, memory: Memory) -> bool:
        """A proposal may repeat its target's text, and ask to make it less private."""
        target = self.memories.get(memory.proposal.target_id or "") if memory.proposal else None
        is_private = _is_private(memory) or (target is not None and _is_private(target))
        return self.webhook.include_text and not is_private

    def _link(self, event: Event) -> str | None:
        if not (memory := self.memories.get(event.memory_id)):
            return None
        if event.type is EventType.CONFLICT_FOUND:
            return f"{self.console_url}{_PAIRS}#{event.other_id}-{memory.id}"
        if memory.status is Status.PROPOSED:
            return f"{self.console_url}{_REVIEW}?proposal={memory.id}"
        return f"{self.console_url}/memories/{memory.id}"

    def _chat_lines(self) -> Iterator[str]:
        place = f"in {_literal(self.workspace.name)}"
        if self.delivery.is_test:
            yield f"This is a test from <{self.console_url}|Engram>. Events {place} will come here."
        for type, count in self.delivery.counts.items():
            one, many = _HEADINGS[type]
            yield f"{one} {place}:" if count == 1 else f"{count:,} {many} {place}:"
            listed = [event for event in self.delivery.events if event.type is type]
            yield from map(self._chat_line, listed)
            if more := count - len(listed):
                yield f"• <{self.console_url}{_LISTS.get(type, '/memories')}|And {more:,} more>"

    def _chat_line(self, event: Event) -> str:
        by = f" by {_literal(event.by)}" if event.by else ""
        if event.touch is Touch.ERASED:
            return "• Erased"
        label = _LABELS.get(event.touch, "Changed")
        if not (memory := self.memories.get(event.memory_id)):
            return f"• {label}{by}, and since erased"
        if event.type is EventType.MEMORY_PROPOSED:
            label = _PROPOSALS[memory.proposal.action] if memory.proposal else label
            by += "" if memory.status is Status.PROPOSED else ", and no longer waiting"
        line = f"• <{self._link(event)}|{label}>{by}"
        named = filter(None, (memory, self.memories.get(event.other_id or "")))
        texts = " against ".join(_literal(it.text) for it in named if self._shows(it))
        return f"{line}: {texts}" if texts else line


def _is_private(memory: Memory) -> bool:
    """An app need not say whose a conversation is, so none is taken to be the team's."""
    is_conversation = memory.session is not None or memory.scope.type is ScopeType.SESSION
    return memory.sensitive or memory.by_user or memory.user is not None or is_conversation


def _literal(text: str) -> str:
    """One line of code, in which a chat finds no formatting, link or mention."""
    line = _GAPS.sub(" ", text).strip()
    if len(line) > EXCERPT_CHARS:
        line = line[:EXCERPT_CHARS] + "…"
    line = line.replace("`", "'").replace("@", "@\N{ZERO WIDTH SPACE}")
    return f"`{html.escape(line, quote=False)}`"
