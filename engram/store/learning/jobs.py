"""Learning jobs, and the lease under which one process at a time runs each."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from engram.domain.learning.jobs import LearningJob, LearningStatus
from engram.store import system_nodes
from engram.store.database import Database, Graph, Row
from engram.store.leases import Lease
from engram.store.queries import cypher


async def get(graph: Graph, id: str, now: datetime) -> LearningJob | None:
    for stored, is_running in await graph.run("learning_jobs.get", id=id, now=now):
        job = _load(stored)
        return job.replace(status=LearningStatus.RUNNING) if is_running else job
    return None


async def save(graph: Graph, job: LearningJob) -> None:
    await graph.run("learning_jobs.save", properties=_properties(graph, job))


async def due(database: Database, now: datetime, limit: int) -> list[Row]:
    """The workspace and the id of each job that may begin."""
    return await database.run_on_leader(cypher("learning_jobs.due"), {"now": now, "limit": limit})


async def delete_finished(database: Database, before: datetime) -> None:
    await database.run_on_leader(cypher("learning_jobs.delete_finished"), {"before": before})


class JobLease(Lease):
    node = "learning_jobs.leased"

    async def begin_attempt(self) -> LearningJob | None:
        rows = await self.run("learning_jobs.begin_attempt")
        return _load(rows[0]["job"]) if rows else None

    async def record(self, job: LearningJob) -> bool:
        """False if the job has ended or is gone, or if another process has taken it over."""
        return bool(await self.run("learning_jobs.record", properties=_properties(self.graph, job)))


def _load(stored: Mapping[str, Any]) -> LearningJob:
    return system_nodes.LearningJob.load(LearningJob, stored)


def _properties(graph: Graph, job: LearningJob) -> dict[str, Any]:
    nested = job.model_dump(mode="json", include={"options", "not_extracted"})
    return system_nodes.LearningJob.store(job, workspace_id=graph.workspace_id, **nested)
