"""Every operation, by role, by kind of actor."""

import importlib

import pytest

from engram.service.gate import OPERATIONS
from tests.roles.table import ROLES, all_rows
from tests.support.api import refused

ROWS = all_rows()


@pytest.fixture(scope="module")
def cast(server):
    """A team, and each of its actors with the role and kind that it should be treated as."""
    team = server.new_team()
    actors = [(team.add(role, kind), role, kind) for role in ROLES for kind in ("USER", "AGENT")]
    actors.append((team.add("OWNER", "AGENT", on_behalf_of=team.viewer), "VIEWER", "AGENT"))
    actors.append((team.add("MEMBER", "AGENT", on_behalf_of=team.owner), "MEMBER", "AGENT"))
    return team, actors


def test_every_operation_has_a_row():
    importlib.import_module("engram.server.app")  # Operations are declared as their modules load.
    assert sorted(ROWS) == sorted(OPERATIONS)


@pytest.mark.parametrize("name", ROWS)
def test_only_those_in_the_row_get_through_and_denied_writes_are_audited(cast, name):
    team, actors = cast
    row, denied = ROWS[name], []

    for api, role, kind in actors:
        if row.allows(role, kind):
            row.attempt(api, team)
        else:
            with refused("FORBIDDEN"):
                row.attempt(api, team)
            denied.append(api.id)

    audited = [record["actor"]["id"] for record in team.owner.audit(action=name, outcome="DENIED")]
    assert audited[::-1] == (denied if row.writes else [])
