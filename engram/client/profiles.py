"""Calls about users' profiles and sessions' contexts."""

from collections.abc import Mapping
from typing import Any, Unpack

from engram.client.inputs import SessionFields
from engram.client.results import Memory, Result
from engram.client.transport.calls import Calls, call
from engram.client.transport.wire import camel


class Profile(Result, frozen=True):
    user: str
    fields: dict[str, Any]


class SessionContext(Result, frozen=True):
    session: str
    summary: str | None
    goal: str | None
    plan: list[str]
    open_items: list[str]
    decisions: list[str]


class ProfileCalls(Calls):
    @call
    async def profile(self, user: str) -> Profile | None:
        """A user's profile, or None if it has no fields."""
        return await self._maybe("profile(user: String!)", Profile, user=user)

    @call
    async def update_profile(
        self,
        user: str,
        fields: Mapping[str, Any],
        *,
        sensitive: bool = False,
        propose: bool = False,
    ) -> list[Memory]:
        """Set fields of a profile, or clear them with None. Returns the memory of each value."""
        changes = {"user": user, "fields": fields, "sensitive": sensitive, "propose": propose}
        signature = "profileUpdate(input: ProfileInput!)"
        return await self._mutate(
            signature, "memories", list[Memory], input=changes, repeatable=True
        )

    @call
    async def session_context(self, session: str) -> SessionContext | None:
        """A conversation's context, or None if it is empty."""
        return await self._maybe(
            "sessionContext(session: String!)", SessionContext, session=session
        )

    @call
    async def update_session_context(
        self, session: str, **parts: Unpack[SessionFields]
    ) -> list[Memory]:
        """Replace parts of a conversation's context. Returns the memory of each."""
        changes = camel(parts) | {"session": session}
        signature = "sessionContextUpdate(input: SessionContextInput!)"
        return await self._mutate(
            signature, "memories", list[Memory], input=changes, repeatable=True
        )
