"""Commands that write, find and retire memories."""

from collections.abc import Iterable
from itertools import islice
from textwrap import indent
from typing import Annotated

import typer

from engram.cli.options import remote
from engram.cli.output import Answer, cell, details, lines, table
from engram.client.clients import Engram
from engram.client.formatting import date, mark, outcome
from engram.client.inputs import MemoryClass, MemoryStatus, Weight
from engram.client.results import Memory

MemoryId = Annotated[str, typer.Argument(help="The memory's id.")]
Query = Annotated[str, typer.Argument(help="What you want to know.")]
Limit = Annotated[int, typer.Option("--limit", "-n", min=1, help="The most to show.")]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="A tag. Repeat it for more.")]
Propose = Annotated[bool, typer.Option("--propose", help="Hold it for an admin's review.")]
Class = Annotated[
    MemoryClass | None, typer.Option("--class", case_sensitive=False, help="How settled it is.")
]
Kind = Annotated[str | None, typer.Option(help="A label, such as constraint or gotcha.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Don't ask first.")]


@remote
def remember(
    engram: Engram,
    text: Annotated[str, typer.Argument(help="Such as 'Add a rule: releases need a review'.")],
    propose: Propose = False,
) -> Answer:
    """Remember something said in plain words. Engram infers its class, kind and weight."""
    return written(engram.remember(text, propose=propose))


@remote
def write(
    engram: Engram,
    content: Annotated[str, typer.Argument(help="What the memory says.")],
    title: Annotated[str | None, typer.Option(help="A short heading.")] = None,
    memory_class: Class = None,
    kind: Kind = None,
    weight: Annotated[
        Weight | None, typer.Option(case_sensitive=False, help="How much it matters.")
    ] = None,
    tags: Tags = None,
    supersedes: Annotated[str | None, typer.Option(help="The memory that it replaces.")] = None,
    propose: Propose = False,
) -> Answer:
    """Write a memory exactly as you give it."""
    return written(
        engram.write(
            content,
            title=title,
            memory_class=memory_class,
            kind=kind,
            weight=weight,
            tags=tags,
            supersedes=supersedes,
            propose=propose,
        )
    )


@remote
def recall(engram: Engram, query: Query, limit: Limit = 10, tags: Tags = None) -> Answer:
    """Find memories by meaning."""
    found = engram.recall(query, limit, tags=tags or ())
    rows = [
        (it.memory.id, f"{it.score:.2f}", it.memory.memory_class, date(it.memory), it.memory.text)
        for it in found
    ]
    text = table(("id", "score", "class", "date", "memory"), rows, empty="Nothing was found.")
    notes = [
        f"{hit.memory.id} is {mark(hit.memory, newer, newer.id)}."
        for hit in found
        if (newer := hit.possibly_outdated_by)
    ]
    if rows and found.low_confidence:
        notes.append("None of these looks relevant.")
    if found.degraded:
        notes.append("The embedding model is not available, so only keywords were matched.")
    return Answer(found, "\n".join([text, *notes]))


@remote
def context(
    engram: Engram,
    query: Query,
    tokens: Annotated[int | None, typer.Option(help="The most that it may take.")] = None,
) -> Answer:
    """Print what a model should know for a task: the binding rules, then what is relevant."""
    found = engram.context(query, tokens)
    return Answer(found, lines(found.text))


@remote
def list_memories(
    engram: Engram,
    status: Annotated[
        MemoryStatus, typer.Option(case_sensitive=False, help="Where it is in its life.")
    ] = "ACTIVE",
    memory_class: Class = None,
    kind: Kind = None,
    tags: Tags = None,
    limit: Limit = 50,
) -> Answer:
    """List memories, newest first."""
    found = engram.memories(
        statuses=[status],
        classes=[memory_class] if memory_class else [],
        kinds=[kind] if kind else [],
        tags=tags or (),
    )
    return listing(islice(found, limit))


@remote
def show(engram: Engram, id: MemoryId) -> Answer:
    """Show all about one memory."""
    memory = engram.get(id)
    return Answer(memory, described(memory))


@remote
def archive(engram: Engram, id: MemoryId) -> Answer:
    """Take a memory out of recall, and keep it."""
    return written(engram.archive(id))


@remote
def erase(engram: Engram, id: MemoryId, yes: Yes = False) -> Answer:
    """Erase a memory and its history for good."""
    if not yes:
        typer.confirm(f'Erase "{cell(engram.get(id).text)}" for good?', abort=True, err=True)
    return Answer(engram.erase(id), f"Erased {id}.")


def written(memory: Memory) -> Answer:
    return Answer(memory, lines(outcome(memory)))


def listing(found: Iterable[Memory]) -> Answer:
    memories = list(found)
    rows = [
        (m.id, m.memory_class, f"{m.confidence:.0f}", m.created_by.name, m.text) for m in memories
    ]
    return Answer(memories, table(("id", "class", "confidence", "author", "memory"), rows))


def described(memory: Memory) -> str:
    proposal, human = memory.proposal, memory.on_behalf_of
    fields = {
        "id": memory.id,
        "version": memory.version,
        "status": memory.status,
        "class": memory.memory_class,
        "enforcement": memory.enforcement,
        "confidence": f"{memory.confidence:.0f}",
        "kind": memory.kind,
        "weight": memory.weight,
        "scope": f"{memory.scope.type} {memory.scope.name or ''}",
        "tags": ", ".join(memory.tags),
        "entities": ", ".join(entity.name for entity in memory.entities),
        "author": memory.created_by.name + (f", for {human.name}" if human else ""),
        "written": memory.created_at,
        "from": memory.origin and memory.origin.location,
        "source": memory.origin and memory.origin.source,
        "valid until": memory.valid_until,
        "held because": proposal and proposal.reason,
        "would": proposal and proposal.target and f"{proposal.action} {proposal.target.id}",
        "rejected because": memory.rejection_reason,
        "title": memory.title,
    }
    return f"{details(fields)}\n\n{indent(lines(memory.content), '  ')}"
