"""A webhook, and what an admin may set on it."""

import base64
import secrets
from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, Field, HttpUrl

from engram.domain.access.permissions import Principal
from engram.domain.audit.chain import Details
from engram.domain.values import Input, Record


class EventType(StrEnum):
    """What a webhook can report."""

    MEMORY_PROPOSED = "MEMORY_PROPOSED"
    PROPOSAL_DECIDED = "PROPOSAL_DECIDED"
    CONFLICT_FOUND = "CONFLICT_FOUND"
    RULE_VIOLATED = "RULE_VIOLATED"
    MEMORY_CHANGED = "MEMORY_CHANGED"


class Format(StrEnum):
    """STANDARD sends one JSON event in each request. SLACK sends a chat message for each burst."""

    STANDARD = "STANDARD"
    SLACK = "SLACK"


def _each_once(events: tuple[EventType, ...]) -> tuple[EventType, ...]:
    if not events:
        raise ValueError("choose at least one")
    return tuple(event for event in EventType if event in events)


EventTypes = Annotated[tuple[EventType, ...], AfterValidator(_each_once)]


class WebhookDraft(Input):
    url: HttpUrl
    events: EventTypes
    format: Format = Format.STANDARD
    include_text: bool = False


class WebhookEdit(Input):
    url: HttpUrl | None = None
    events: EventTypes | None = None
    include_text: bool | None = None
    paused: bool | None = None


class Endpoint(Record):
    """It is stored encrypted. Knowing a chat's address is enough to post there."""

    url: str = Field(repr=False)
    secret: str = Field(repr=False)


class Webhook(Record):
    id: str
    endpoint: Endpoint | None
    """None on a server that lacks the key with which it was encrypted."""
    events: tuple[EventType, ...]
    format: Format
    include_text: bool
    paused: bool = False
    created_at: datetime
    created_by: Principal
    position: int
    """In the change log. All up to here has become deliveries."""

    @property
    def audit_details(self) -> Details:
        return {
            "events": [event.value for event in self.events],
            "format": self.format.value,
            "includeText": self.include_text,
            "paused": self.paused,
        }


def new_signing_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
