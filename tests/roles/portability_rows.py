from uuid import uuid4

from tests.roles.table import humans, reads, writes
from tests.support.api import Refused


def request(api, method, path, **arguments):
    response = api.http.request(method, path, headers=api.headers, **arguments)
    if response.is_error:
        raise Refused(response.json()["code"], response.json()["error"])
    return response


def import_one(api, team):
    records = [{"record": "memory", "content": f"Note {uuid4().hex}"}]
    assert request(api, "POST", "/api/import", json={"records": records}).json()["errors"] == []


def restore_nothing(api, team):
    """Gets past the gate, and is then refused for its empty file."""
    try:
        request(api, "POST", "/api/restore")
    except Refused as refusal:
        if "truncated" not in refusal.message:
            raise


def abandon_nothing(api, team):
    try:
        request(api, "DELETE", "/api/restore")
    except Refused as refusal:
        if "no unfinished restore" not in refusal.message:
            raise


ROWS = {
    "workspace.abandon_restore": humans("OWNER", abandon_nothing),
    "workspace.export": writes("ADMIN", lambda api, team: request(api, "GET", "/api/export")),
    "workspace.import": writes("MEMBER", import_one),
    "workspace.restorability": reads(
        "VIEWER", lambda api, team: request(api, "GET", "/api/restore")
    ),
    "workspace.restore": humans("OWNER", restore_nothing),
}
