from datetime import timedelta

from tests.support.api import refused
from tests.support.waiting import wait_until

GATE, FERRY = "The harbour gate shuts at six.", "The ferry leaves at noon."
ACTIVITY = "recalls unanswered unansweredShare writes days { day recalls unanswered writes }"


def overview(team, selection):
    return team.owner.query("overview", selection)


def listed(team, name, **arguments):
    nodes = team.owner.query("overviewList", "nodes { memory { content } }", list=name, **arguments)
    return [node["memory"]["content"] for node in nodes["nodes"]]


def test_what_needs_a_person(team):
    owner, agent = team.owner, team.agent
    first = agent.write("Sell the tug.", propose=True)
    agent.write("Paint the pier.", propose=True)
    rule = owner.write("Deploys are allowed on Fridays.", memoryClass="RULE")
    owner.write("Deploys are not allowed on Fridays.")
    note = owner.write("Uploads may be 25 MB.")
    owner.write("Uploads may be 35 MB.")
    owner.write("Invoices are sent by email.")
    owner.write("Invoices are always sent by email.")
    deviations = [{"memory": it["id"], "adherence": "DEVIATED"} for it in (rule, rule, note)]
    agent.mutate("memoriesCite", citations=[*deviations, *[{"memory": note["id"]}] * 2])

    # These are too many to compare while the caller waits, so that happens in the background.
    assert not overview(team, "conflictsUpToDate")["conflictsUpToDate"]
    wait_until(lambda: overview(team, "conflictsUpToDate")["conflictsUpToDate"])

    expected = {
        "proposals": 2,
        "oldestProposalAt": first["createdAt"],
        "conflicts": 2,
        "disputedRules": 1,
        "promotionCandidates": 1,
        "rulesDeviatedFrom": 1,
    }
    assert overview(team, " ".join(expected)) == expected
    for only, count in {None: 3, "CONFLICTS": 2, "DISPUTES": 1}.items():
        queue = owner.query("nearMatches", "totalCount pairs { kind }", only=only)
        assert queue["totalCount"] == len(queue["pairs"]) == count
    deviated = owner.query(
        "overviewList", "nodes { deviations memory { id } }", list="DEVIATED_FROM"
    )
    assert deviated["nodes"] == [{"deviations": 2, "memory": {"id": rule["id"]}}]


def test_recalls_and_writes_by_day_and_member(team, other_team, console, clock, server_clock):
    agent = team.agent
    other_team.owner.recall("Who waters the plants?")
    console.open("/recall", q="Who waters the plants?")
    agent.write(GATE)
    agent.recall("When does the gate shut?")
    clock.advance(days=2)
    team.owner.write(FERRY)
    agent.query("context", "text", query="A session starts.", limit=0)
    agent.query("context", "text", query="When does the ferry leave?")
    agent.query("context", "text", query="Who waters the plants?")
    team.owner.user("u-1").recall("Who waters the plants?")

    wait_until(lambda: overview(team, "activity { recalls }")["activity"]["recalls"] >= 4)

    found = overview(
        team,
        f"activity {{ {ACTIVITY} }} byMember {{ principal {{ id }} activity {{ {ACTIVITY} }} }}",
    )
    days = found["activity"].pop("days")
    assert found["activity"] == {"recalls": 4, "unanswered": 2, "unansweredShare": 0.5, "writes": 2}
    assert (len(days), days[-1]["day"]) == (30, server_clock().date().isoformat())
    assert [tuple(day.values())[1:] for day in days[-3:]] == [(1, 0, 1), (0, 0, 0), (3, 2, 1)]
    assert [
        (it["principal"]["id"], it["activity"]["recalls"], it["activity"]["writes"])
        for it in found["byMember"]
    ] == [(agent.id, 3, 1), (team.owner.id, 1, 1)]

    clock.offset = timedelta(days=30)
    assert overview(team, "activity { recalls writes }")["activity"] == {"recalls": 3, "writes": 1}


def test_the_most_used_the_never_used_and_the_fading(team, clock):
    owner, unused = team.owner, ["Tugs are slow.", "Gulls steal chips.", "Rope is in shed two."]
    owner.write_many([{"content": text} for text in (GATE, *unused)])
    owner.write(FERRY, memoryClass="FACT")
    owner.write("The safe opens with 4-8-15.", sensitive=True)
    owner.mutate("conversationAppend", session="chat", turns=[{"speaker": "Bo", "text": "Hello."}])
    for question in ("When does the gate shut?", *["When does the ferry leave?"] * 2):
        owner.recall(question, limit=1)

    wait_until(lambda: listed(team, "MOST_USED") == [FERRY, GATE])
    assert overview(team, "used neverUsed fading") == {"used": 2, "neverUsed": 3, "fading": 0}
    page = owner.query("overviewList", "pageInfo { endCursor }", list="NEVER_USED", first=1)
    assert listed(team, "NEVER_USED", after=page["pageInfo"]["endCursor"]) == unused[1:]
    with refused("INVALID_INPUT", "after"):
        listed(team, "FADING", after="nonsense")

    clock.advance(days=28)
    assert listed(team, "FADING") == [GATE]
    clock.advance(days=3)  # It is no longer in use.
    assert listed(team, "FADING") == []
