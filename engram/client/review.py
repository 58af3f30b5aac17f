"""Calls that review memories, move them on the ladder, and record how they fared."""

from datetime import datetime
from typing import Unpack

from engram.client.inputs import (
    Adherence,
    Influence,
    MemoryClass,
    MemoryUpdateInput,
    NearMatchResolution,
)
from engram.client.memories import WritingCalls, memory_input
from engram.client.results import Citation, Consolidation, Memory, NearPairs, Overview, Undone
from engram.client.transport.calls import call

_CLASS_CHANGE = "(id: ID!, expectedVersion: Int!, input: ClassChangeInput!)"


class ReviewCalls(WritingCalls):
    @call
    async def approve(
        self,
        id: str,
        version: int,
        *,
        target_version: int | None = None,
        confirm: bool = False,
        supersedes: str | None = None,
        **edit: Unpack[MemoryUpdateInput],
    ) -> Memory:
        """Approve the version of a proposal that you read, and return the memory that stands.

        With `supersedes` it replaces that memory and inherits its protection. With `confirm` it
        becomes a FACT.
        """
        return await self._change(
            "memoryApprove(id: ID!, expectedVersion: Int!, edit: MemoryUpdateInput, "
            "expectedTargetVersion: Int, confirm: Boolean!, supersedes: ID)",
            id=id,
            expected_version=version,
            edit=memory_input(edit) or None,
            expected_target_version=target_version,
            confirm=confirm,
            supersedes=supersedes,
        )

    @call
    async def reject(
        self, id: str, version: int | None = None, *, reason: str | None = None
    ) -> Memory:
        """Reject a proposal. An agent that writes it again is told `reason`."""
        signature = "memoryReject(id: ID!, reason: String, expectedVersion: Int)"
        return await self._change(signature, id=id, reason=reason, expected_version=version)

    @call
    async def promote(
        self,
        id: str,
        version: int,
        to: MemoryClass,
        *,
        enforcement: int | None = None,
        reason: str | None = None,
    ) -> Memory:
        """Make a memory a RULE, or confirm it as a FACT."""
        change = {"to": to, "enforcement": enforcement, "reason": reason}
        signature = f"memoryPromote{_CLASS_CHANGE}"
        return await self._change(signature, id=id, expected_version=version, input=change)

    @call
    async def demote(
        self,
        id: str,
        version: int,
        to: MemoryClass,
        *,
        enforcement: int | None = None,
        reason: str | None = None,
    ) -> Memory:
        """Move a memory down the ladder."""
        change = {"to": to, "enforcement": enforcement, "reason": reason}
        signature = f"memoryDemote{_CLASS_CHANGE}"
        return await self._change(signature, id=id, expected_version=version, input=change)

    @call
    async def promotion_candidates(self, limit: int | None = None) -> list[Memory]:
        """The observations and rules that citations speak for most, best first."""
        return await self._query("promotionCandidates(first: Int)", list[Memory], first=limit)

    @call
    async def add_evidence(self, id: str, *, supports: bool, note: str | None = None) -> Memory:
        """Record evidence for or against a memory, which moves its confidence."""
        signature = "memoryAddEvidence(id: ID!, supports: Boolean!, note: String)"
        return await self._change(signature, id=id, supports=supports, note=note)

    @call
    async def cite(
        self,
        *ids: str,
        influence: Influence | None = None,
        adherence: Adherence | None = None,
        note: str | None = None,
    ) -> list[Citation]:
        """Say that these memories were used in a piece of work, and how."""
        how = {"influence": influence, "adherence": adherence, "note": note}
        return await self._mutate(
            "memoriesCite(citations: [CitationInput!]!)",
            "citations",
            list[Citation],
            citations=[{"memory": id, **how} for id in ids],
        )

    @call
    async def overview(self) -> Overview:
        """What waits for a person, and how the memory was used in the last 30 days."""
        return await self._query("overview", Overview)

    @call
    async def near_matches(self, limit: int | None = None) -> NearPairs:
        """The possible duplicates and conflicts that wait for a decision."""
        return await self._query("nearMatches(first: Int)", NearPairs, first=limit)

    @call
    async def resolve_near_match(
        self, keep: str, other: str, resolution: NearMatchResolution
    ) -> Memory:
        """Decide what becomes of `other`, and return the kept memory."""
        signature = "nearMatchResolve(keep: ID!, other: ID!, resolution: NearMatchResolution!)"
        return await self._change(signature, keep=keep, other=other, resolution=resolution)

    @call
    async def consolidate(self, *, dry_run: bool = False) -> Consolidation:
        """Merge true duplicates, queue doubtful pairs, and archive faded ones if policy allows."""
        signature = "consolidate(dryRun: Boolean!)"
        return await self._mutate(signature, "report", Consolidation, dry_run=dry_run)

    @call
    async def undo(self, principal: str, since: datetime, *, dry_run: bool = False) -> Undone:
        """Archive what a principal wrote since a time, and bring back what it replaced."""
        field, run = (
            ("undoPreview", self._query) if dry_run else ("principalUndo", self._mutate_whole)
        )
        signature = f"{field}(principal: ID!, since: DateTime!)"
        return await run(signature, Undone, principal=principal, since=since)
