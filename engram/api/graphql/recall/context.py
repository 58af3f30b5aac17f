"""Context for a prompt."""

from typing import Any

from strawberry import ID

from engram.api.graphql.declarations import doc, enums, field, object_type, present, represents
from engram.api.graphql.memories.inputs import ScopeInput
from engram.api.graphql.request_context import Info
from engram.domain.memories.memory import Memory
from engram.domain.recall.context import ContextFormat, PromptContext
from engram.service.recall.context import context

enums(ContextFormat)


@represents(PromptContext)
class PromptContextType:
    """Memories as text for a prompt."""

    text: str = doc("Markdown with one line for each memory. Empty if nothing fits.")
    tokens: int = doc("Its length in tokens, by a cautious estimate.")
    memories: list[Memory] = doc("The memories in the text, in its order.")
    omitted: int = doc("How many lines did not fit.")
    omitted_rules: int = doc("How many of those are rules. The text says so too, if it has room.")
    low_confidence: bool = doc("Whether nothing stored looks relevant to the query.")
    degraded: bool = doc(
        "Whether the embedding model failed. The rules are still there, but other memories were "
        "matched only by keyword. The text says so too, if it has room."
    )


@object_type
class Query:
    @field
    async def context(
        self,
        info: Info,
        query: str,
        token_budget: int | None = None,
        scopes: list[ScopeInput] | None = None,
        user: str | None = None,
        session: str | None = None,
        limit: int | None = None,
        format: ContextFormat | None = None,
        already_given: list[ID] | None = None,
    ) -> PromptContext:
        """Text for a prompt, within 2,000 tokens by default. Critical rules and those with an
        enforcement of 70 or more come first, then the `user`'s profile and the `session`'s
        context, the other rules, and the `limit` (20) most relevant memories. It draws on the
        workspace's scope, the calling agent's, the user's, the session's, and any further
        `scopes`. `format` is FULL by default. For a later turn of a conversation, list the memories
        that the model has as `alreadyGiven`: they are left out, and so is any rule that neither
        binds nor bears on the query."""
        request: Any = present(
            query=query,
            token_budget=token_budget,
            scopes=scopes,
            user=user,
            session=session,
            limit=limit,
            format=format,
            already_given=already_given,
        )
        return await context(info.context.caller, request)
