"""Each end user runs every operation against everyone's things, and is shown only their own.

ENGRAM_TEST_SEED chooses other texts, targets and orders.
"""

import importlib
import json
import os
import re
from collections import Counter
from random import Random

import pytest

from engram.domain.access.end_users import OPEN_OPERATIONS
from engram.service.gate import OPERATIONS
from tests.access.leaks.rows import ROWS, Reach
from tests.access.leaks.workspace import Workspace
from tests.roles.table import all_rows
from tests.support.api import refused
from tests.support.metrics import samples
from tests.support.sockets import following

SEED = int(os.environ.get("ENGRAM_TEST_SEED", "0"))
CLOSED = {name: row for name, row in all_rows().items() if name not in OPEN_OPERATIONS}
# One id begins like another, and one holds what is syntax to Lucene, JSON or a header.
ANN, ANN_LEE, ODD = "ann", "ann lee", 'ann" OR *:* \\ %41/é'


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
    ids = {id for ids in party.ids.values() for id in ids}
    text = re.sub(
        r"\w{28}", lambda id: id[0][:4] + "0" * 24 if id[0] in ids else id[0], json.dumps(value)
    )
    return json.loads(text)


def test_every_operation_has_a_row():
    importlib.import_module("engram.server.app")  # Operations are declared as their modules load.

    assert sorted(ROWS) == sorted(OPEN_OPERATIONS)
    assert sorted([*ROWS, *CLOSED]) == sorted(OPERATIONS)


@pytest.mark.parametrize("position", range(3), ids=["header", "bound key", "an owner's header"])
def test_no_reply_holds_anything_foreign_and_nothing_foreign_changes(workspace, server, position):
    me, random = workspace.users[position], workspace.random
    parties = [me, workspace.users[position - 1], workspace.private, workspace.shared]
    attempts = [(row, party) for row in dict.fromkeys(ROWS.values()) for party in parties]
    random.shuffle(attempts)
    before, runs_before, sent = all_but(workspace, me), runs(server), []

    for row, party in attempts:
        for request in row(Reach(workspace, me, party)):
            if request in sent:
                continue
            sent.append(request)
            root_field, arguments = request
            reply = workspace.send(me, root_field, **arguments)
            unknown = as_if_unknown(arguments, party)
            if party not in (me, workspace.shared) and unknown != arguments:
                assert as_if_unknown(reply, party) == workspace.send(me, root_field, **unknown)

    assert all_but(workspace, me) == before
    assert set(ROWS) - set(runs(server) - runs_before) == set()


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
