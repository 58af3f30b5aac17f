"""End users run every operation and tool against everyone's things, and are shown nothing foreign.

ENGRAM_TEST_SEED chooses other texts, targets and orders.
"""

import importlib
import json
import os
import re
from collections import Counter
from functools import partial
from random import Random

import pytest

from engram.client.tools import TOOLS
from engram.domain.access.end_users import OPEN_OPERATIONS
from engram.domain.ids import short_id
from engram.service.gate import OPERATIONS
from tests.access.leaks.rows import ROWS, TOOL_ROWS, Reach
from tests.access.leaks.workspace import Workspace
from tests.roles.table import all_rows
from tests.support.api import refused
from tests.support.mcp import over_http
from tests.support.metrics import samples
from tests.support.sockets import following

SEED = int(os.environ.get("ENGRAM_TEST_SEED", "0"))
CLOSED = {name: row for name, row in all_rows().items() if name not in OPEN_OPERATIONS}
# One id begins like another, and one holds what is syntax to Lucene, JSON or a header.
ANN, ANN_LEE, ODD = "ann", "ann lee", 'ann" OR *:* \\ %41/é'
# These quote a second memory. Unless each occurs, the test says nothing about what it may quote.
GUESSES = ('"possiblyOutdatedBy": {', '"nearMatches": [{', "POSSIBLY OUTDATED", "This may outdate")


@pytest.fixture(scope="module")
def workspace(server):
    team = server.new_team()
    users = [
        (ANN, team.key_of(team.agent, dataRights=True).user(ANN)),
        (ANN_LEE, team.key_of(team.agent, user=ANN_LEE, dataRights=True)),
        (ODD, team.key_of(team.owner, dataRights=True).user(ODD)),
    ]
    filled = Workspace(team, users, Random(SEED))
    filled.fill()
    return filled


def all_but(workspace, user):
    """The whole export, without what is the user's own and what any call changes."""
    lines = workspace.team.owner.http.get(
        "/api/export", headers=workspace.team.owner.headers, params={"vectors": False}
    ).iter_lines()
    foreign = {
        id
        for party in (*workspace.users, workspace.shared, workspace.private)
        for ids in party.ids.values()
        for id in ids
        if party is not user
    }
    records = (json.loads(line).get("data") or {} for line in lines)
    return [
        record | {"accessCount": None, "lastAccessedAt": None}
        for record in records
        if record.get("id") in foreign or ("keyword" in record and record.get("user") != user.name)
    ]


def as_if_unknown(value, party):
    """The same, with each of the party's ids changed to one that nothing has."""
    unknown = {id: id[:4] + "0" * 24 for ids in party.ids.values() for id in ids}
    unknown |= {short_id(id): short_id(unknown[id]) for id in party.ids["mem"]}
    return json.loads(re.sub(r"\w+", lambda it: unknown.get(it[0], it[0]), json.dumps(value)))


def test_every_operation_and_tool_has_a_row():
    importlib.import_module("engram.server.app")  # Operations are declared as their modules load.

    assert sorted(ROWS) == sorted(OPEN_OPERATIONS)
    assert sorted([*ROWS, *CLOSED]) == sorted(OPERATIONS)
    assert sorted(TOOL_ROWS) == sorted(TOOLS)


@pytest.mark.parametrize("position", range(3), ids=["header", "bound key", "an owner's header"])
def test_no_reply_holds_anything_foreign_and_nothing_foreign_changes(workspace, server, position):
    me = workspace.users[position]
    # Each reaches for another user's things, and between them the three reach for all the rest.
    others = [workspace.private, workspace.shared, me]
    parties = [workspace.users[position - 1], others[(position + SEED) % 3]]
    before, runs_before = all_but(workspace, me), runs(server)

    def send(root_field, arguments):
        return workspace.send(me, root_field, **arguments)

    with over_http(me.api) as session:
        call = partial(workspace.call, me, session)
        tool_rows = [partial(calls_of, tool) for tool in TOOL_ROWS]
        for rows, run in ((tool_rows, call), (dict.fromkeys(ROWS.values()), send)):
            for party, (name, arguments) in requests(workspace, me, parties, rows):
                reply, unknown = run(name, arguments), as_if_unknown(arguments, party)
                if party not in (me, workspace.shared) and unknown != arguments:
                    assert as_if_unknown(reply, party) == run(name, unknown)

    assert all_but(workspace, me) == before
    assert set(ROWS) - set(runs(server) - runs_before) == set()
    assert [sign for sign in GUESSES if sign not in workspace.shown[me]] == []


def calls_of(tool, reach):
    return [(tool, arguments) for arguments in TOOL_ROWS[tool](reach)]


def requests(workspace, me, parties, rows):
    """In a random order, and each only once."""
    attempts, sent = [(row, party) for row in rows for party in parties], []
    workspace.random.shuffle(attempts)
    for row, party in attempts:
        for request in row(Reach(workspace, me, party)):
            if request not in sent:
                sent.append(request)
                yield party, request


def runs(server):
    """How often the server has run each operation."""
    counts = samples(server.http, "engram_operation_duration_seconds_count")
    return Counter({sample.labels["operation"]: sample.value for sample in counts})


def test_a_subscriber_is_sent_nothing_foreign(workspace):
    me = workspace.users[1]
    last = workspace.write(me)

    with following(me.api, after="0") as socket:
        seen = []
        while last["id"] not in seen:
            [change] = socket.changes(1)
            workspace.inspect(me, json.dumps(change), "memoryChanged")
            seen.append(change["memoryId"])

    assert workspace.shared.ids["mem"][0] in seen


@pytest.mark.parametrize("name", CLOSED)
def test_every_other_operation_is_refused_even_to_an_owners_key(workspace, name):
    with refused("FORBIDDEN"):
        CLOSED[name].attempt(workspace.users[2].api, workspace.team)


def test_a_caller_that_is_not_narrowed_fails_the_same_inspection(workspace):
    me = workspace.users[0]
    reply = workspace.team.agent.query("memories", "nodes { content }", first=500)

    with pytest.raises(AssertionError):
        workspace.inspect(me, json.dumps(reply), "memories")
