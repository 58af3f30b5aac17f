"""Writes that wait for one workspace share a commit, and nothing else."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from engram.domain.errors import Forbidden, NotFound, Unauthenticated
from engram.domain.memories.drafts import MemoryDraft
from engram.domain.memories.memory import Status, Written
from engram.service.gate import authenticate
from engram.service.memories import writing
from engram.service.runtime import open_runtime
from engram.store.database import Database

pytestmark = pytest.mark.usefixtures("intact_chain")


@pytest.fixture
def intact_chain(team):
    yield
    assert team.owner.verify()["problem"] is None


@pytest.fixture(scope="module")
def runner():
    with asyncio.Runner() as runner:
        yield runner


@pytest.fixture(scope="module")
def runtime(runner, server):
    """A second process's, beside the server that the teams speak to."""
    opened = open_runtime(server.settings)
    yield runner.run(opened.__aenter__())
    runner.run(opened.__aexit__(None, None, None))


@pytest.fixture
def commits(monkeypatch, runtime):
    """How each of that runtime's commits was made."""
    made = []
    for name in ("commit", "transact"):

        async def counted(*arguments, name=name):
            result = await getattr(Database, name)(runtime.database, *arguments)
            made.append(name)
            return result

        monkeypatch.setattr(runtime.database, name, counted, raising=False)
    return made


@pytest.fixture
def together(runner, runtime, team):
    """Queue writes in their order, call `meanwhile` with their tasks, and return their outcomes."""
    workspace_id = team.owner.workspace_id

    @asynccontextmanager
    async def queued(writes):
        async with runtime.write_queue(workspace_id):
            tasks = []
            for api, fields in writes:
                caller = await authenticate(runtime, api.key)
                if user := api.headers.get("Engram-User"):
                    caller = caller.narrowed_to(user)
                tasks.append(asyncio.create_task(writing.write(caller, MemoryDraft.parse(fields))))
                while waiting() < len(tasks):
                    assert not tasks[-1].done(), tasks[-1].result()
                    await asyncio.sleep(0.005)
            yield tasks

    def waiting():
        queue = runtime.write_groups.get(workspace_id)
        return len(queue._waiters) if queue else 0

    async def run(writes, meanwhile):
        async with queued(writes) as tasks:
            meanwhile(tasks)
        return await asyncio.gather(*tasks, return_exceptions=True)

    return lambda *writes, meanwhile=len: runner.run(run(writes, meanwhile))


def note(api, content, **fields):
    return api, {"content": content, **fields}


def stored(team):
    return sorted(memory["content"] for memory in team.owner.list())


def test_one_commit_stores_all_and_each_has_its_own_author_and_record(team, together, commits):
    apis = [team.owner, team.member, team.agent, team.agent.user("ana")]
    start = team.owner.query("memoryChanges", "cursor")["cursor"]

    outcomes = together(*(note(api, f"Berth {n} is free.") for n, api in enumerate(apis)))

    assert commits == ["commit"]
    assert [it.memory.created_by.id for it in outcomes] == [api.id for api in apis]
    assert [it.memory.user for it in outcomes] == [None, None, None, "ana"]
    records = team.owner.audit(action="memory.write")
    assert [(it["targetId"], it["actor"]["id"]) for it in reversed(records)] == [
        (it.memory.id, it.memory.created_by.id) for it in outcomes
    ]
    feed = team.owner.query("memoryChanges", "changes { memory { id } }", after=start)
    assert [it["memory"]["id"] for it in feed["changes"]] == [it.memory.id for it in outcomes]


def test_a_refusal_or_a_hold_is_that_of_its_own_write(team, together):
    first, fact, missing, rule, last = together(
        note(team.owner, "The gate shuts at six."),
        note(team.agent, "The tide is ours.", memoryClass="FACT"),
        note(team.member, "It rains.", supersedes="mem_missing", entities=[{"name": "Sky"}]),
        note(team.agent, "Never sail in fog.", memoryClass="RULE"),
        note(team.member, "Tugs are slow."),
    )

    assert (type(fact), type(missing)) == (Forbidden, NotFound)
    assert (first.created, rule.memory.status, last.created) == (True, Status.PROPOSED, True)
    assert stored(team) == ["The gate shuts at six.", "Tugs are slow."]
    assert team.owner.query("entities", "totalCount")["totalCount"] == 0
    assert [it["actor"]["id"] for it in team.owner.audit(outcome="DENIED")] == [team.agent.id]


def test_repeats_of_each_other_are_stored_once(team, together):
    outcomes = together(
        note(team.owner, "The gate shuts at six."),
        note(team.member, "the gate  shuts at six."),
        note(team.agent, "Tugs are slow.", idempotencyKey="k"),
        note(team.agent, "Tugs are very slow.", idempotencyKey="k"),
        note(team.member, "Cranes are tall.", idempotencyKey="k"),
    )

    assert [it.created for it in outcomes] == [True, False, True, False, True]
    assert [outcomes[n].memory.id for n in (0, 2)] == [outcomes[n].memory.id for n in (1, 3)]
    assert stored(team) == ["Cranes are tall.", "The gate shuts at six.", "Tugs are slow."]


def test_an_entity_that_several_are_the_first_to_name_is_made_once(team, together):
    outcomes = together(
        note(team.owner, "She keeps the keys.", entities=[{"name": "Ada Quill"}]),
        note(team.member, "She rows.", entities=[{"name": "ada quill", "type": "person"}]),
        note(team.owner, "Ask Ada Quill first."),
        note(team.member, "It floats.", entities=[{"name": "Tug", "externalId": "t-1"}]),
        note(team.member, "It is red.", entities=[{"name": "Red tug", "externalId": "t-1"}]),
    )

    ids = [entity.id for it in outcomes for entity in it.memory.entities]
    assert ids == [ids[0]] * 3 + [ids[3]] * 2
    assert team.owner.query("entities", "totalCount")["totalCount"] == 2


def test_writes_about_a_known_entity_share_a_commit_and_find_their_repeats(team, together, commits):
    ada = [{"name": "Ada Quill"}]
    earlier = team.owner.write("She rows.", entities=ada)

    outcomes = together(
        *(note(team.member, f"She {verb}.", entities=ada) for verb in ("sails", "rows", "swims"))
    )

    assert commits == ["commit"]
    assert [it.created for it in outcomes] == [True, False, True]
    assert outcomes[1].memory.id == earlier["id"]


def test_of_two_replacements_of_one_memory_the_second_is_too_late(team, together):
    gate, tugs = team.owner.write("The gate shuts at six."), team.owner.write("Tugs are slow.")

    seven, eight, fast, repeat = together(
        note(team.owner, "The gate shuts at seven.", supersedes=gate["id"]),
        note(team.admin, "The gate shuts at eight.", supersedes=gate["id"]),
        note(team.admin, "Tugs are fast.", supersedes=tugs["id"]),
        note(team.owner, "Tugs are slow."),
    )

    assert (seven.created, eight.code, fast.created) == (True, "INVALID_STATE", True)
    assert repeat.created, "What it repeats was retired just before."
    assert stored(team) == ["The gate shuts at seven.", "Tugs are fast.", "Tugs are slow."]


def test_a_user_finds_nothing_that_was_looked_up_for_another_in_the_group(team, together):
    private = {"scope": {"type": "USER", "name": "cy"}}
    hidden = team.owner.write("It opens.", entities=[{"name": "Project Kestrel"}], **private)
    anas = team.agent.user("ana").write("I like tea.", entities=[{"name": "Uncle Bo"}])
    ana, ben = team.agent.user("ana"), team.agent.user("ben")
    text = "Project Kestrel and Uncle Bo are late."

    of_team, of_ana, of_ben, replacing = together(
        note(team.owner, text, **private),
        note(ana, text),
        note(ben, text),
        note(ben, "I like coffee.", supersedes=anas["id"]),
    )

    named = [[entity.id for entity in it.memory.entities] for it in (of_team, of_ana, of_ben)]
    assert named == [[hidden["entities"][0]["id"]], [anas["entities"][0]["id"]], []]
    assert isinstance(replacing, NotFound)


def test_a_key_that_ends_while_its_write_waits_stops_that_write_alone(team, together):
    leaver = team.add("MEMBER", name="Leaver")

    refused, kept = together(
        note(leaver, "The gate shuts at six."),
        note(team.member, "Tugs are slow."),
        meanwhile=lambda _: team.owner.mutate("memberRemove", id=leaver.id),
    )

    assert (type(refused), type(kept)) == (Unauthenticated, Written)
    assert stored(team) == ["Tugs are slow."]


def test_a_write_that_is_cancelled_while_it_waits_is_not_stored(team, together):
    cancelled, kept = together(
        note(team.owner, "The gate shuts at six."),
        note(team.member, "Tugs are slow."),
        meanwhile=lambda tasks: tasks[0].cancel(),
    )

    assert (type(cancelled), type(kept)) == (asyncio.CancelledError, Written)
    assert stored(team) == ["Tugs are slow."]


def test_none_is_answered_before_the_commit_or_lost_to_a_cancellation_during_it(
    team, together, runtime, monkeypatch
):
    tasks, commit = [], runtime.database.commit

    async def cancelling(*arguments):
        assert not any(task.done() for task in tasks)
        tasks[0].cancel()
        return await commit(*arguments)

    monkeypatch.setattr(runtime.database, "commit", cancelling)
    cancelled, kept = together(
        note(team.owner, "The gate shuts at six."),
        note(team.member, "Tugs are slow."),
        meanwhile=tasks.extend,
    )

    assert (type(cancelled), type(kept)) == (asyncio.CancelledError, Written)
    assert stored(team) == ["The gate shuts at six.", "Tugs are slow."]


def test_a_group_that_another_process_overtakes_is_judged_again(
    team, together, runtime, monkeypatch
):
    theirs, commit = {}, runtime.database.commit

    async def overtaken(*arguments):
        theirs.update(team.admin.write("Tugs are slow."))
        return await commit(*arguments)

    monkeypatch.setattr(runtime.database, "commit", overtaken)
    gate, tugs = together(note(team.owner, "The gate shuts."), note(team.member, "Tugs are slow."))

    assert (gate.created, tugs.created, tugs.memory.id) == (True, False, theirs["id"])
    assert stored(team) == ["The gate shuts.", "Tugs are slow."]


def test_a_write_that_meets_a_damaged_memory_fails_alone(team, together, cypher):
    damaged = team.owner.write("The gate shuts at six.")
    weigh = "MATCH (m:AgentMemory {workspaceId: $workspace, id: $id}) SET m.weight = $weight"
    where = {"workspace": team.owner.workspace_id, "id": damaged["id"]}
    cypher(weigh, **where, weight="NO SUCH")

    before, failed, after = together(
        note(team.owner, "Tugs are slow."),
        note(team.member, "The gate shuts at six."),
        note(team.agent, "Cranes are tall."),
    )
    cypher(weigh, **where, weight=damaged["weight"])

    assert isinstance(failed, ValueError)
    assert (before.created, after.created) == (True, True)
    assert stored(team) == ["Cranes are tall.", "The gate shuts at six.", "Tugs are slow."]
