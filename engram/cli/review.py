"""Commands with which an admin reviews memories, and moves them on the ladder."""

import sys
from itertools import islice
from typing import Annotated

import typer

from engram.cli.memories import Limit, MemoryId, described, listing, written
from engram.cli.options import remote
from engram.cli.output import Answer, details, table
from engram.client.clients import Engram
from engram.client.inputs import MemoryClass

Version = Annotated[
    int | None,
    typer.Option(
        help="The version that you read. Without it, a terminal shows the latest and asks."
    ),
]
Reason = Annotated[str | None, typer.Option(help="Why. It is kept.")]
To = Annotated[MemoryClass, typer.Option(case_sensitive=False, help="Its new class.")]
Enforcement = Annotated[int | None, typer.Option(help="For a RULE: how strictly, 1 to 100.")]

review = typer.Typer(help="Approve or reject what waits for review.", no_args_is_help=True)


@review.command("list")
@remote
def queue(engram: Engram, limit: Limit = 50) -> Answer:
    """List the proposals that wait, newest first."""
    waiting = list(islice(engram.memories(statuses=["PROPOSED"]), limit))
    rows = [
        (
            m.id,
            m.version,
            m.proposal and m.proposal.action,
            m.memory_class,
            m.created_by.name,
            m.text,
        )
        for m in waiting
    ]
    headings = ("id", "version", "action", "class", "author", "memory")
    return Answer(waiting, table(headings, rows, empty="Nothing waits for review."))


@review.command()
@remote
def approve(
    engram: Engram,
    id: MemoryId,
    version: Version = None,
    target_version: Annotated[
        int | None, typer.Option(help="If what it changes has changed since: the version you read.")
    ] = None,
) -> Answer:
    """Approve a proposal."""
    version = version or _version_read(engram, id, "Approve it?")
    return written(engram.approve(id, version, target_version=target_version))


@review.command()
@remote
def reject(engram: Engram, id: MemoryId, reason: Reason = None) -> Answer:
    """Reject a proposal. An agent that writes it again is told the reason."""
    return written(engram.reject(id, reason=reason))


@review.command()
@remote
def candidates(engram: Engram, limit: Limit = 20) -> Answer:
    """List the memories whose citations speak most for a promotion."""
    return listing(engram.promotion_candidates(limit))


@remote
def promote(
    engram: Engram,
    id: MemoryId,
    to: To,
    enforcement: Enforcement = None,
    reason: Reason = None,
    version: Version = None,
) -> Answer:
    """Make a memory a RULE, or confirm it as a FACT."""
    version = version or _version_read(engram, id, f"Promote it to {to}?")
    return written(engram.promote(id, version, to, enforcement=enforcement, reason=reason))


@remote
def demote(
    engram: Engram, id: MemoryId, to: To, enforcement: Enforcement = None, reason: Reason = None
) -> Answer:
    """Move a memory down the ladder."""
    version = engram.get(id).version
    return written(engram.demote(id, version, to, enforcement=enforcement, reason=reason))


@remote
def consolidate(
    engram: Engram,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count.")] = False,
) -> Answer:
    """Merge true duplicates, and queue doubtful pairs for an admin."""
    report = engram.consolidate(dry_run=dry_run)
    counts = {
        "merged": report.memories_merged,
        "decayed": report.memories_decayed,
        "pairs queued": report.pairs_queued,
        "note": None if report.complete else "There is more to do. Run it again.",
    }
    return Answer(report, details(counts))


def _version_read(engram: Engram, id: str, question: str) -> int:
    """An agent may have edited the memory since it was listed, so a person sees it again."""
    memory = engram.get(id)
    if sys.stdin.isatty():
        typer.confirm(f"{described(memory)}\n\n{question}", abort=True, err=True)
    return memory.version
