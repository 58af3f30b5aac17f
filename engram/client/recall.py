"""Calls that find memories by meaning."""

from collections.abc import Sequence
from datetime import datetime
from typing import Unpack

from engram.client.entity_references import NamingCalls
from engram.client.inputs import ContextFormat, MemoryFilter, ScopeInput
from engram.client.results import Context, ExplainedHit, Recall, Result
from engram.client.transport.calls import call

RECALL = "recall(query: String!, limit: Int, filter: MemoryFilter, asOf: DateTime)"


class RecallCalls(NamingCalls):
    @call
    async def recall(
        self,
        query: str,
        limit: int | None = None,
        *,
        as_of: datetime | None = None,
        **filter: Unpack[MemoryFilter],
    ) -> Recall:
        """Find the active memories that answer a query, or that did at the moment `as_of`."""
        wanted = await self._filter(filter) or None
        return await self._query(
            RECALL, Recall, query=query, limit=limit, as_of=as_of, filter=wanted
        )

    @call
    async def explain(
        self, query: str, limit: int | None = None, **filter: Unpack[MemoryFilter]
    ) -> list[ExplainedHit]:
        """The hits of `recall`, each with the parts of its score."""
        found = await self._query(
            RECALL, _Explained, query=query, limit=limit, filter=await self._filter(filter)
        )
        return found.hits

    @call
    async def context(
        self,
        query: str,
        token_budget: int | None = None,
        *,
        user: str | None = None,
        session: str | None = None,
        scopes: Sequence[ScopeInput] | None = None,
        limit: int | None = None,
        format: ContextFormat | None = None,
        already_given: Sequence[str] | None = None,
    ) -> Context:
        """Text for a prompt: the rules, any profile and session, then what is relevant."""
        return await self._query(
            "context(query: String!, tokenBudget: Int, user: String, session: String, "
            "scopes: [ScopeInput!], limit: Int, format: ContextFormat, alreadyGiven: [ID!])",
            Context,
            query=query,
            token_budget=token_budget,
            user=user,
            session=session,
            scopes=scopes,
            limit=limit,
            format=format,
            already_given=already_given,
        )


class _Explained(Result, frozen=True):
    hits: list[ExplainedHit]
