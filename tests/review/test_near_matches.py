import asyncio
from datetime import timedelta

import pytest

from engram.service.review import consolidation
from engram.service.runtime import open_runtime
from engram.store.review.consolidation import due
from tests.support.api import refused
from tests.support.server import running
from tests.support.waiting import wait_until

MAY, MAY_NOT = "Guests may export reports", "Guests may not export reports"
SEMVER = "Tags use semver"


def near(api, content, **fields):
    selection = "nearMatches { kind memory { content } }"
    payload = api.mutate("memoryWrite", selection, input={"content": content, **fields})
    return [(match["kind"], match["memory"]["content"]) for match in payload["nearMatches"]]


def queue(api):
    found = api.query(
        "nearMatches", "totalCount pairs { kind older { content } newer { content } }"
    )
    assert found["totalCount"] == len(found["pairs"])
    return [(p["kind"], p["older"]["content"], p["newer"]["content"]) for p in found["pairs"]]


def consolidate(api, **arguments):
    """How many were merged, archived and queued."""
    selection = "report { memoriesMerged memoriesDecayed pairsQueued }"
    return tuple(api.mutate("consolidate", selection, **arguments)["report"].values())


def resolve(api, keep, other, resolution, **versions):
    return api.change(
        "nearMatchResolve", keep=keep["id"], other=other["id"], resolution=resolution, **versions
    )


def about(*names):
    return [{"name": name, "type": "project"} for name in names]


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        (MAY, MAY_NOT, "CONFLICT"),
        ("Uploads are limited to 25 MB", "Uploads are limited to 35 MB", "CONFLICT"),
        ("The retro is held on Monday", "The retro is held on Tuesday", "CONFLICT"),
        ("Install packages with npm", "Install packages with pnpm", "CONFLICT"),
        ("Unit tests run on Jest", "Unit tests run on Vitest", "CONFLICT"),
        (SEMVER, "We use semver for tags", "DUPLICATE"),
    ],
)
def test_similar_texts_are_both_kept_and_shown_to_writer_and_admin(team, first, second, kind):
    assert near(team.agent, first) == []
    assert near(team.agent, second) == [(kind, first)]
    assert consolidate(team.owner) == (0, 0, 1)
    assert queue(team.owner) == [(kind, first, second)]
    assert team.owner.count() == 2


def test_other_topics_scopes_subjects_times_and_workspaces_are_not_near(team, other_team):
    other_team.owner.write(MAY)
    team.owner.write("The platform team runs on-call")
    team.owner.write(MAY, scope={"type": "USER", "name": "ana"})
    team.owner.write(MAY, entities=about("Atlas"))
    team.owner.write(f"{MAY}!", validUntil="2020-01-01T00:00:00Z")
    team.owner.mutate("conversationAppend", session="s", turns=[{"speaker": "A", "text": MAY}])
    assert near(team.owner, MAY_NOT, entities=about("Borealis")) == []
    assert queue(team.owner) == []


def test_a_proposal_shows_the_fact_that_it_contradicts(team):
    team.owner.write(MAY, memoryClass="FACT")
    assert near(team.agent, MAY_NOT) == [("CONFLICT", MAY)]
    assert queue(team.owner) == []
    team.owner.approve(team.owner.list(statuses=["PROPOSED"])[0])
    assert queue(team.owner) == [("CONFLICT", MAY, MAY_NOT)]


@pytest.mark.parametrize(
    ("resolution", "status"),
    [("MERGE", "MERGED"), ("SUPERSEDE", "SUPERSEDED"), ("KEEP_BOTH", "ACTIVE")],
)
def test_a_resolved_pair_leaves_the_queue(team, resolution, status):
    old, new = team.owner.write(MAY), team.owner.write(MAY_NOT)
    assert len(queue(team.owner)) == 1
    assert resolve(team.owner, new, old, resolution)["content"] == MAY_NOT
    assert team.owner.get(old)["status"] == status
    assert consolidate(team.owner) == (0, 0, 0)
    assert queue(team.owner) == []
    assert team.owner.verify()["intact"]


def test_a_decision_to_keep_both_lasts_until_a_text_changes(team):
    old, new = team.owner.write(MAY), team.owner.write(MAY_NOT)
    resolve(team.owner, old, new, "KEEP_BOTH")
    team.owner.update(new, tags=["guests"])
    assert queue(team.owner) == []
    team.owner.update(new, content="Guests may never export reports")
    assert len(queue(team.owner)) == 1
    team.owner.update(new, content="Lunch is at noon")
    assert queue(team.owner) == []


def test_a_bad_resolution_is_refused(team, other_team):
    old, new = team.owner.write(MAY), team.owner.write(MAY_NOT)
    personal = team.owner.write(MAY, scope={"type": "USER", "name": "ana"})
    for other in (old, personal):
        with refused("INVALID_INPUT", "other"):
            resolve(team.owner, old, other, "MERGE")
    with refused("NOT_FOUND", "other"):
        resolve(team.owner, old, other_team.owner.write(MAY), "MERGE")
    with refused("STALE_VERSION"):
        resolve(team.owner, old, new, "MERGE", otherVersion=2)
    assert team.owner.count() == 3


def test_true_duplicates_merge_into_the_most_settled_with_their_edges(team):
    note = team.owner.write(SEMVER, entities=about("Atlas"), tags=["git"], weight="HIGH")
    rule = team.owner.write(SEMVER.upper(), memoryClass="RULE")
    assert consolidate(team.owner, dryRun=True) == (1, 0, 0)
    assert team.owner.count() == 2

    assert consolidate(team.owner) == (1, 0, 0)
    [kept] = team.owner.list()
    assert (kept["id"], kept["tags"], kept["weight"]) == (rule["id"], ["git"], "HIGH")
    assert kept["entities"] == note["entities"]
    merged = team.owner.get(note, "status replacedBy { id } revisions { memory { status } }")
    assert merged == {
        "status": "MERGED",
        "replacedBy": {"id": rule["id"]},
        "revisions": [{"memory": {"status": "ACTIVE"}}],
    }
    assert team.owner.verify()["intact"]


def test_the_same_words_about_different_things_never_merge(team):
    for names in ((), ("Atlas",), ("Borealis",)):
        team.owner.write("It is late", entities=about(*names))
    consolidate(team.owner)
    consolidate(team.owner)
    subjects = [[e["name"] for e in memory["entities"]] for memory in team.owner.list()]
    assert sorted(subjects) == [["Atlas"], ["Borealis"]]


def test_an_agent_leaves_a_rules_duplicate_to_a_human(team):
    team.owner.write(SEMVER, memoryClass="RULE")
    team.owner.write(SEMVER, entities=about("Atlas"))
    assert consolidate(team.add("ADMIN", "AGENT")) == (0, 0, 1)
    assert consolidate(team.owner) == (1, 0, 0)


def test_faded_observations_are_archived_only_if_the_policy_allows(team, clock):
    faded = team.owner.write("The lift is slow")
    team.owner.write("Never share keys", weight="CRITICAL")
    team.owner.write(SEMVER, memoryClass="RULE", confidence=6)
    clock.advance(days=200)
    team.owner.write("Lunch is at noon")
    assert consolidate(team.owner) == (0, 0, 0)
    team.set_policy(archiveFaded=True)
    assert consolidate(team.owner, dryRun=True) == consolidate(team.owner) == (0, 1, 0)
    assert [memory["id"] for memory in team.owner.list(statuses=["ARCHIVED"])] == [faded["id"]]


def test_decay_does_not_compound(team, clock):
    memory = team.owner.write("The lift is slow")
    clock.advance(days=30)
    for _ in range(30):
        consolidate(team.owner)
    assert team.owner.get(memory)["confidence"] == pytest.approx(37.5, abs=0.02)


def test_a_long_backlog_is_reported_and_worked_off_in_runs(team, monkeypatch):
    monkeypatch.setattr("engram.service.review.near_matches.CHANGES_AT_ONCE", 2)
    monkeypatch.setattr(consolidation, "CHANGES_PER_RUN", 4)
    team.owner.write_many([{"content": text} for text in (SEMVER, MAY, MAY_NOT)])
    assert not team.owner.query("nearMatches", "upToDate")["upToDate"]
    runs = [team.owner.mutate("consolidate", "report { complete }")["report"] for _ in range(2)]
    assert runs == [{"complete": False}, {"complete": True}]
    assert queue(team.owner) == [("CONFLICT", MAY, MAY_NOT)]


def test_one_of_two_processes_runs_the_schedule(team, server, clock):
    team.owner.write(SEMVER)
    team.owner.write(SEMVER, entities=about("Atlas"))
    workspace, day = team.owner.workspace_id, timedelta(days=1)

    async def three_turns():
        async with (
            open_runtime(server.settings, clock) as one,
            open_runtime(server.settings, clock) as another,
        ):
            for hours in (23, 2, 23):
                clock.advance(hours=hours)
                tries = (consolidation.run_if_due(r, workspace, day) for r in (one, another))
                runs.append(sum(await asyncio.gather(*tries)))

    runs = []
    asyncio.run(three_turns())
    assert runs == [0, 1, 0]
    assert {r["actor"]["id"] for r in team.owner.audit(action="memory.merge")} == {"engram"}


def test_a_server_consolidates_by_itself(team, new_settings, monkeypatch):
    team.owner.write(SEMVER)
    team.owner.write(SEMVER, entities=about("Atlas"))
    workspace = team.owner.workspace_id

    async def only_this_one(database, before):
        """Other tests' workspaces share the database."""
        return {workspace} & set(await due(database, before))

    monkeypatch.setattr("engram.store.review.consolidation.due", only_this_one)
    with running(new_settings(consolidation_hours=0.0001)):
        wait_until(lambda: team.owner.count() == 1)
    assert team.owner.count(statuses=["MERGED"]) == 1


def test_a_faded_memory_does_not_take_its_fresh_duplicate_into_the_archive(team, clock):
    team.set_policy(archiveFaded=True)
    team.owner.write("The lift is slow")
    clock.advance(days=200)
    fresh = team.owner.write("The lift is slow", entities=about("Office"))

    assert consolidate(team.owner) == (0, 1, 0)
    assert [memory["id"] for memory in team.owner.list()] == [fresh["id"]]
