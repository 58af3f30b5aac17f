"""Builds the demo workspace by running the steps of demo.toml through the usual operations."""

import random
import tomllib
from dataclasses import dataclass, field, replace
from datetime import timedelta
from importlib.resources import files
from typing import Any

from engram.domain.access.permissions import PrincipalKind, Role
from engram.domain.knowledge.entities import EntityRef
from engram.domain.knowledge.entity_drafts import EntityDraft
from engram.domain.knowledge.statements import EventDraft, RelationDraft
from engram.domain.memories.drafts import CitationDraft, ClassChange, MemoryDraft, MemoryEdit
from engram.domain.overview.figures import DAYS
from engram.service.access import members, workspaces
from engram.service.gate import Caller, authenticate
from engram.service.knowledge import entities, statements
from engram.service.memories import editing, reading, writing
from engram.service.overview import usage
from engram.service.recall import access_counts, search
from engram.service.review import near_matches, promotion
from engram.service.runtime import Runtime


async def create_demo(runtime: Runtime) -> str:
    """Return the key of the new workspace's owner."""
    script = tomllib.loads(files(__package__).joinpath("demo.toml").read_text(encoding="utf-8"))
    at_first = _days_ago(runtime, script["days_ago"])
    _, owner_key = await workspaces.create_first(at_first, script["name"], script["owner"])
    await workspaces.update_policy(await authenticate(at_first, owner_key), script["policy"])
    owner = await authenticate(at_first, owner_key)
    builder = _DemoBuilder(runtime, {script["owner"]: owner})
    for member in script["members"]:
        await builder.add_member(owner, **member)
    for step in script["steps"]:
        await builder.run_step(**step)
    await builder.ask(script["questions"])
    await near_matches.queue(replace(owner, runtime=runtime))
    return owner_key


@dataclass
class _DemoBuilder:
    runtime: Runtime
    callers: dict[str, Caller]
    labelled: dict[str, str] = field(default_factory=dict)

    async def add_member(self, owner: Caller, name: str, role: Role, acts_for: str = "") -> None:
        kind = PrincipalKind.AGENT if acts_for else PrincipalKind.USER
        member = await members.add(owner, members.MemberDraft(name=name, kind=kind, role=role))
        human = self.callers[acts_for].actor.principal.id if acts_for else None
        key = members.KeyDraft(principal=member.principal.id, on_behalf_of=human)
        issued = await members.create_key(owner, key)
        self.callers[name] = await authenticate(owner.runtime, issued.secret)

    async def run_step(
        self, days_ago: float, by: str, do: str = "write", of: str = "", **fields: Any
    ) -> None:
        caller = replace(self.callers[by], runtime=_days_ago(self.runtime, days_ago))
        id = self.labelled.get(of, "")
        match do:
            case "write":
                await self._write(caller, **fields)
            case "save_entity":
                await entities.create(caller, EntityDraft(**fields))
            case "add_event":
                event = EventDraft(occurred_at=caller.now(), **fields)
                await statements.add_event(caller, event)
            case "add_relations":
                for source, type, target in fields["relations"]:
                    ends = {"source": EntityRef(name=source), "target": EntityRef(name=target)}
                    await statements.add_relation(
                        caller, RelationDraft.parse(ends | {"type": type})
                    )
            case "update":
                await editing.update(caller, id, MemoryEdit(**fields))
            case "add_evidence":
                await promotion.add_evidence(caller, id, **fields)
            case "cite":
                await promotion.cite(caller, [CitationDraft(memory=id, **fields)])
            case "promote":
                memory = await reading.existing(caller.graph, id)
                await promotion.promote(caller, id, memory.version, ClassChange(**fields))

    async def ask(self, questions: list[dict[str, Any]]) -> None:
        """Each is searched once, and then counted on as many random days as it says."""
        asked, chance = [], random.Random(0)
        for question in questions:
            caller = replace(self.callers[question["by"]], runtime=self.runtime)
            request = search.RecallRequest(query=question["query"], limit=2)
            hits = (await search.recall(caller, request, is_trial=True)).hits
            for days in (chance.triangular(0, DAYS, 0) for _ in range(question["times"])):
                asked.append((caller.now() - timedelta(days=days), caller.actor, request, hits))
        for at, actor, request, hits in sorted(asked, key=lambda each: each[0]):
            ids = [hit.memory.id for hit in hits if hit.relevant and hit.memory.created_at < at]
            self.runtime.access_counts.note(actor.workspace.id, ids, at)
            if ids or not any(hit.relevant for hit in hits):  # Not before its answer was written.
                self.runtime.usage.note(actor, request.query, (), at, found=bool(ids))
        await access_counts.store(self.runtime)
        await usage.store(self.runtime)

    async def _write(
        self, caller: Caller, label: str = "", supersedes: str = "", **fields: Any
    ) -> None:
        draft = MemoryDraft(supersedes=self.labelled.get(supersedes), **fields)
        written = await writing.write(caller, draft)
        if label:
            self.labelled[label] = written.memory.id


def _days_ago(runtime: Runtime, days: float) -> Runtime:
    return replace(runtime, clock=lambda: runtime.clock() - timedelta(days=days))
