"""Near matches, and consolidation."""

from strawberry import ID

from engram.api.graphql.declarations import (
    Payload,
    doc,
    enums,
    field,
    mutation,
    object_type,
    present,
    represents,
    result,
)
from engram.api.graphql.memories.types import MemoryPayload
from engram.api.graphql.request_context import Info
from engram.domain.memories.memory import Memory
from engram.domain.review.near_matches import NearMatchKind, NearPair, PairFilter, Resolution
from engram.service.review import consolidation, near_matches
from engram.service.review.consolidation import Report
from engram.service.review.near_matches import PairQueue

enums(NearMatchResolution=Resolution, NearMatchFilter=PairFilter)


@represents(NearPair)
class NearPairType:
    """Two active memories that say nearly the same."""

    older: Memory = doc("The one that was written first.")
    newer: Memory = doc("The other.")
    kind: NearMatchKind = doc("What they seem to be.")
    similarity: float = doc(
        "Up to 1: their vectors' cosine or, outside English, their shared terms."
    )
    outdates: bool | None = doc(
        "Whether the language model judged that one outdates the other. Null if it gave no verdict."
    )
    proposed_replacement: Memory | None = doc("The one that, by that verdict, replaces the other.")


@represents(PairQueue, "NearMatchQueue")
class PairQueueType:
    """The pairs that wait for a decision."""

    pairs: list[NearPair] = doc("The closest first. A pair leaves once it is resolved.")
    total_count: int = doc("How many wait in all.")
    up_to_date: bool = doc("False if many memories have not been compared: run `consolidate`.")


@represents(Report, "ConsolidationReport")
class ReportType:
    """What a consolidation did, or in a dry run would do."""

    memories_merged: int = doc("How many duplicates were merged into another memory.")
    memories_decayed: int = doc("How many faded observations were archived.")
    pairs_queued: int = doc("How many doubtful pairs were added to `nearMatches`.")
    complete: bool = doc("False if more is left than one run does. Run it again.")
    dry_run: bool = doc("Whether nothing was changed.")
    duration_ms: int = doc("How long it took, in milliseconds.")


@object_type
class ConsolidatePayload(Payload):
    """The result of a consolidation."""

    report: Report | None = result("What it did.")


@object_type
class Query:
    @field
    async def near_matches(
        self, info: Info, first: int | None = None, only: PairFilter | None = None
    ) -> PairQueue:
        """Possible duplicates and conflicts: 50 by default, and at most 500. For admins."""
        return await near_matches.queue(info.context.caller, **present(first=first, only=only))


@object_type
class Mutation:
    @mutation
    async def near_match_resolve(
        self,
        info: Info,
        keep: ID,
        other: ID,
        resolution: Resolution,
        keep_version: int | None = None,
        other_version: int | None = None,
    ) -> MemoryPayload:
        """Decide on a pair, and return the kept memory. It takes over the class, enforcement and
        weight of one that it retires, where those are higher. If versions are given, both memories
        must still be at them, and nobody may have chosen to keep both. For human admins."""
        kept = await near_matches.resolve(
            info.context.caller, keep, other, resolution, keep_version, other_version
        )
        return MemoryPayload(memory=kept)

    @mutation
    async def consolidate(self, info: Info, dry_run: bool = False) -> ConsolidatePayload:
        """Merge true duplicates, queue doubtful pairs and, if the policy allows it, archive faded
        observations. For admins."""
        report = await consolidation.consolidate(info.context.caller, dry_run)
        return ConsolidatePayload(report=report)
