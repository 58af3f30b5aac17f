"""A user's profile and a session's context: records of which each field is one memory."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field
from pydantic.alias_generators import to_camel

from engram.domain import limits
from engram.domain.errors import InvalidInput
from engram.domain.memories.drafts import Claim
from engram.domain.memories.memory import Memory, Scope, ScopeType
from engram.domain.values import Input, Json, Line, Name, Record, Text, canonical_json

PROFILE_KIND = "profile"
SESSION_KIND = "session-context"
ANY_SESSION_SLOT = canonical_json([SESSION_KIND]).removesuffix("]")
"""How every `RecordSlots.prefix` of a session begins."""
_IS_JSON = {"format": "json"}


@dataclass(frozen=True)
class RecordSlots:
    """The slots of one record."""

    kind: str
    scope: Scope

    @classmethod
    def of_user(cls, user: str) -> Self:
        return cls(PROFILE_KIND, Scope.of_user(user))

    @classmethod
    def of_session(cls, session: str) -> Self:
        return cls(SESSION_KIND, Scope(type=ScopeType.SESSION, name=session))

    @property
    def prefix(self) -> str:
        return canonical_json([self.kind, self.scope.key])

    def slot(self, field: str) -> str:
        return self.prefix + field

    def fields(self, memories: Iterable[Memory]) -> dict[str, Memory]:
        """The slot of a user's own session ends with a line that names the user."""
        return {(m.slot or "").removeprefix(self.prefix).partition("\n")[0]: m for m in memories}

    def of_owner(self, memories: Iterable[Memory], user: str | None) -> list[Memory]:
        """The team and each end user have their own session of a name."""
        return [memory for memory in memories if memory.user == (self.scope.user or user)]

    def claim(self, field: str, content: str, metadata: Mapping[str, Any]) -> Claim:
        if len(content) > limits.CONTENT_CHARS:
            problem = f"{field}: must be at most {limits.CONTENT_CHARS} characters"
            raise InvalidInput(problem, field=field)
        return Claim(
            kind=self.kind,
            scope=self.scope,
            title=field,
            content=content,
            metadata=dict(metadata),
            slot=self.slot(field),
            distinction=f"{self.kind}:{field}",
        )


class ProfileUpdate(Input):
    user: Name
    fields: Annotated[dict[Name, Json], Field(max_length=limits.RECORD_FIELDS)]
    """Null clears a field."""
    sensitive: bool = False
    propose: bool = False

    @property
    def slots(self) -> RecordSlots:
        return RecordSlots.of_user(self.user)

    @property
    def cleared(self) -> list[str]:
        return [name for name, value in self.fields.items() if value is None]

    def claims(self) -> list[Claim]:
        return [
            self._claim(name, value).replace(sensitive=self.sensitive)
            for name, value in self.fields.items()
            if value is not None
        ]

    def _claim(self, name: str, value: Any) -> Claim:
        if isinstance(value, str) and value.strip():
            return self.slots.claim(name, value, {})
        return self.slots.claim(name, canonical_json(value), _IS_JSON)


class Profile(Record):
    user: str
    memories: tuple[Memory, ...]

    @property
    def fields(self) -> dict[str, Any]:
        held = RecordSlots.of_user(self.user).fields(self.memories)
        return {name: _value_of(memory) for name, memory in held.items()}


_Items = Annotated[tuple[Line, ...], Field(max_length=limits.RECORD_FIELDS)]
_Lines = Annotated[tuple[str, ...], BeforeValidator(str.splitlines)]


class SessionUpdate(Input):
    """A part that is None stays as it is, and an empty one is cleared."""

    session: Name
    user: Name | None = None
    summary: Text | None = None
    goal: Text | None = None
    plan: _Items | None = None
    open_items: _Items | None = None
    decisions: _Items | None = None
    propose: bool = False

    @property
    def slots(self) -> RecordSlots:
        return RecordSlots.of_session(self.session)

    @property
    def cleared(self) -> list[str]:
        return [name for name, text in self._texts().items() if not text]

    def claims(self) -> list[Claim]:
        metadata = {"user": self.user} if self.user else {}
        return [
            self.slots.claim(name, text, metadata) for name, text in self._texts().items() if text
        ]

    def _texts(self) -> dict[str, str]:
        parts = self.model_dump(exclude={"session", "user", "propose"}, exclude_none=True)
        return {
            to_camel(name): (part if isinstance(part, str) else "\n".join(part)).strip()
            for name, part in parts.items()
        }


class SessionContext(Record):
    session: str
    summary: str | None = None
    goal: str | None = None
    plan: _Lines = ()
    open_items: _Lines = ()
    decisions: _Lines = ()
    memories: tuple[Memory, ...]

    @classmethod
    def of(cls, session: str, memories: list[Memory]) -> Self:
        held = RecordSlots.of_session(session).fields(memories)
        parts = {name: memory.content for name, memory in held.items()}
        return cls.model_validate({**parts, "session": session, "memories": memories})


def session_user(part: Memory) -> str | None:
    """The user to whom a part of a session's context belongs, if it was given one."""
    return part.user or part.metadata.get("user")


def _value_of(memory: Memory) -> Any:
    if _IS_JSON.items() <= memory.metadata.items():
        with suppress(ValueError):  # An edit of the memory may have made it plain text.
            return json.loads(memory.content)
    return memory.content
