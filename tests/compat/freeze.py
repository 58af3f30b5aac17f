"""Records a release's contracts and data. Run it once for each version, with `python -m`."""

import json
import tempfile
from importlib.metadata import version
from pathlib import Path

from engram import Engram
from engram.api.graphql.schema import schema
from engram.server.private_database import with_database
from engram.service.settings import ServerSettings, Settings
from tests.compat import stored_graph
from tests.compat.surface import surface
from tests.support.api import Team
from tests.support.server import connected, running

RELEASES = Path(__file__).parent / "releases"
ENCRYPTION_KEY = "A" * 43 + "="
RECEIVER = "127.0.0.1:8065"


def live_in(team):
    """Leave one of everything that a workspace can hold."""
    owner, agent = (Engram(api.url, api.key) for api in (team.owner, team.agent))
    owner.update_policy(rule_half_life_days=120)
    note = agent.write(
        "Tide tables are printed weekly.", entities=[{"name": "Pier", "type": "location"}]
    )
    note = agent.update(note.id, content="Tide tables are printed on Mondays.", metadata={"n": [1]})
    team.owner.promote({"id": note.id, "version": note.version}, "FACT", reason="Checked.")
    team.agent.mutate("memoriesCite", citations=[{"memory": note.id}])
    team.agent.change("memoryAddEvidence", id=note.id, supports=True)
    agent.update(note.id, content="Tide tables are printed on Fridays.")
    owner.reject(agent.write("Never moor at night.", memory_class="RULE").id)
    owner.write("The ferry leaves at ten.", supersedes=owner.write("The ferry leaves at nine.").id)
    owner.write("The gate's code is 4711.", sensitive=True)
    owner.erase(owner.write("Erased.").id)
    owner.add_relation("Ferry", "depends_on", "Pier")
    owner.save_fact("language", "Norwegian")
    owner.update_profile("u-1", {"city": "Bergen"})
    owner.set_state("cursor", {"page": 2})
    owner.append_turns("chat", [{"speaker": "user", "text": text} for text in ("Windy?", "Yes.")])
    owner.user("u-3").write("Has a berth at the north quay.", entities=[{"name": "North quay"}])
    owner.create_key(team.agent.id, name="Phone", user="u-3")
    owner.invite_member("pilot@example.com", name="Pilot")
    origin = {"place": {"file": "quays.md", "line": 3}, "source": "wiki/quays.md"}
    record = {"record": "memory", "content": "Cranes stop in a gale.", "origin": origin}
    team.owner.http.post(
        "/api/import", json={"records": [record]}, headers=team.owner.headers
    ).raise_for_status()
    hook = {"url": f"http://{RECEIVER}/hook", "events": ["RULE_VIOLATED"]}
    created = team.owner.mutate("webhookCreate", "webhook { id }", input=hook)["webhook"]
    team.owner.mutate("webhookUpdate", id=created["id"], input={"paused": True})


def freeze(folder, server, cypher):
    founded = server.api(server.credentials.owner_key).mutate(
        "organizationCreate", "ownerKey", name="Harbour"
    )
    team = Team(server.api(founded["ownerKey"]))
    live_in(team)
    workspace = team.owner.workspace_id
    export = server.http.get("/api/export", headers={"Authorization": f"Bearer {team.owner.key}"})
    answers = team.owner.post(stored_graph.QUESTIONS).json()["data"]
    details = team.owner.post(stored_graph.DETAILS).json()["data"]
    records = team.owner.query("auditRecords", "nodes { body hash }", first=500)["nodes"]
    folder.mkdir(parents=True)
    (folder / "schema.graphql").write_text(schema.as_str() + "\n", encoding="utf-8")
    (folder / "export.jsonl").write_bytes(export.raise_for_status().content)
    (folder / "graph.json").write_text(json.dumps(stored_graph.dump(cypher, workspace)) + "\n")
    for name, data in {
        "surface": surface(server.app),
        "answers": answers,
        "details": {"ownerKey": team.owner.key, "query": stored_graph.DETAILS, "data": details},
        "audit": records[::-1],
    }.items():
        (folder / f"{name}.json").write_text(json.dumps(data, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data_dir:
        own = ServerSettings(
            data_dir=data_dir,
            port=0,
            encryption_keys=ENCRYPTION_KEY,
            webhook_allowed_hosts=RECEIVER,
        )
        with (
            with_database(Settings(server=own)) as settings,
            running(settings) as server,
            connected(settings.database) as cypher,
        ):
            freeze(RELEASES / version("engram-graph"), server, cypher)
