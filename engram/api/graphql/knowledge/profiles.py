"""Users' profiles and sessions' contexts."""

from strawberry.scalars import JSON

from engram.api.graphql.declarations import (
    doc,
    field,
    given,
    input_type,
    mutation,
    object_type,
    optional,
    represents,
    result,
)
from engram.api.graphql.knowledge.facts import ValuesPayload
from engram.api.graphql.request_context import Info
from engram.domain.knowledge.profiles import Profile, SessionContext
from engram.domain.memories.memory import Memory
from engram.service.knowledge import profiles


@represents(Profile)
class ProfileType:
    """What the workspace's agents know of one user."""

    user: str = doc("Your own id for the user.")
    fields: JSON = doc("An object with the current value of each field.")
    memories: list[Memory] = doc(
        "The memory of each field, with its class, confidence and history."
    )


@represents(SessionContext)
class SessionContextType:
    """Where one conversation stands."""

    session: str = doc("Your own id for the conversation.")
    summary: str | None = doc("What has happened so far.")
    goal: str | None = doc("What the user wants.")
    plan: list[str] = doc("The steps towards it.")
    open_items: list[str] = doc("What is still to be settled.")
    decisions: list[str] = doc("What has been settled.")
    memories: list[Memory] = doc("The memory of each part, with its class, confidence and history.")


@input_type
class ProfileInput:
    """The fields to change. The others stay."""

    user: str = doc("Your own id for the user.")
    fields: JSON = doc("An object of up to 100 fields with any JSON values. Null clears one.")
    sensitive: bool | None = optional("Store these values encrypted.")
    propose: bool | None = optional("Hold them for review, even if they need not wait.")


@input_type
class SessionContextInput:
    """The parts to replace. The others stay, and an empty text or list clears one."""

    session: str = doc("Your own id for the conversation.")
    user: str | None = optional("Whose conversation it is, so that it is erased with the user.")
    summary: str | None = optional("What has happened so far.")
    goal: str | None = optional("What the user wants.")
    plan: list[str] | None = optional("The steps towards it, one line each.")
    open_items: list[str] | None = optional("What is still to be settled, one line each.")
    decisions: list[str] | None = optional("What has been settled, one line each.")
    propose: bool | None = optional("Hold them for review, even if they need not wait.")


@object_type
class ProfilePayload(ValuesPayload):
    """A profile after a change."""

    profile: Profile | None = result("The profile, without what waits for review.")


@object_type
class SessionContextPayload(ValuesPayload):
    """A session's context after a change."""

    session_context: SessionContext | None = result("The context, without what waits for review.")


@object_type
class Query:
    @field
    async def profile(self, info: Info, user: str) -> Profile | None:
        """A user's profile, or null if it has no fields."""
        return await profiles.profile(info.context.caller, user)

    @field
    async def session_context(self, info: Info, session: str) -> SessionContext | None:
        """A conversation's context, or null if it is empty."""
        return await profiles.session_context(info.context.caller, session)


@object_type
class Mutation:
    @mutation
    async def profile_update(self, info: Info, input: ProfileInput) -> ProfilePayload:
        """Set or clear fields of a user's profile."""
        updated = await profiles.update_profile(info.context.caller, given(input))
        return ProfilePayload.of(updated.written, profile=updated.record)

    @mutation
    async def session_context_update(
        self, info: Info, input: SessionContextInput
    ) -> SessionContextPayload:
        """Set or clear parts of a conversation's context."""
        updated = await profiles.update_session(info.context.caller, given(input))
        return SessionContextPayload.of(updated.written, session_context=updated.record)
