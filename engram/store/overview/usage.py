"""Recalls and writes by day and member, and the questions that found nothing."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime

from engram.domain.memories.memory import Status
from engram.domain.overview.figures import Tally
from engram.domain.overview.usage import UnansweredQuestion, WorkspaceUsage
from engram.domain.values import normalise
from engram.store import system_nodes
from engram.store.database import Database, Graph
from engram.store.queries import cypher


async def add_recalls(graph: Graph, usage: WorkspaceUsage) -> None:
    rows = [
        system_nodes.DailyRecalls.store(
            workspace_id=graph.workspace_id,
            day=day.isoformat(),
            principal_id=id,
            recalls=recalls,
            unanswered=usage.unanswered[day, id],
        )
        for (day, id), recalls in usage.recalls.items()
    ]
    await graph.run("usage.add_recalls", rows=rows)


async def recalls(graph: Graph, since: datetime) -> list[Tally]:
    [row] = await graph.run("usage.recalls", firstDay=since.date().isoformat())
    return [Tally(date.fromisoformat(day), *rest) for day, *rest in row["tallies"]]


async def writes(graph: Graph, since: datetime) -> list[Tally]:
    """Counted from the memories themselves, whatever has become of them."""
    [row] = await graph.run("usage.writes", since=since, statuses=list(map(str, Status)))
    return [Tally(date.fromisoformat(day), id, writes=count) for day, id, count in row["tallies"]]


async def was_erased_since(graph: Graph, since: datetime) -> bool:
    return bool(await graph.run("usage.erased_since", since=since))


async def add_questions(graph: Graph, asked: Iterable[UnansweredQuestion]) -> None:
    rows = [
        system_nodes.UnansweredQuestion.store(
            question,
            workspace_id=graph.workspace_id,
            fingerprint=graph.keyring.digest(normalise(question.text), blind=False),
        )
        for question in asked
    ]
    await graph.run("usage.add_questions", rows=rows)


async def questions(graph: Graph, since: datetime) -> list[UnansweredQuestion]:
    rows = await graph.run("usage.questions", since=since)
    return [system_nodes.UnansweredQuestion.load(UnansweredQuestion, row["asked"]) for row in rows]


async def keep_latest_questions(graph: Graph, most: int) -> None:
    await graph.run("usage.keep_latest_questions", most=most)


async def delete_questions(graph: Graph, ids: Sequence[str]) -> int:
    [row] = await graph.run("usage.delete_questions", ids=list(ids))
    return int(row["count"])


async def delete_expired(database: Database, *, asked_before: datetime, first_day: date) -> None:
    """In every workspace."""
    await database.run_on_leader(cypher("usage.delete_expired_questions"), {"before": asked_before})
    await database.run_on_leader(
        cypher("usage.delete_expired_recalls"), {"firstDay": first_day.isoformat()}
    )
