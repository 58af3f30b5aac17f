"""The change log has all that each commit touched."""

import re
from contextlib import ExitStack, contextmanager

import pytest

from engram.store.audit import feed
from engram.store.queries import CYPHER_DIR
from tests.support.api import refused
from tests.support.cli import Cli
from tests.support.sockets import following
from tests.support.waiting import wait_until

ADA = {"name": "Ada Quill", "type": "person"}
SNAPSHOT = """
MATCH (n:AgentMemory|Entity|Principal|ApiKey {workspaceId: $id})
RETURN n.id AS id, properties(n) AS stored, CASE WHEN n:AgentMemory THEN COLLECT {
  MATCH (n)-[edge]-(other) WHERE NOT edge:NEAR
  RETURN [type(edge), other.id, CASE WHEN other:Entity THEN other.name + other.type END,
          other.undoneAt] AS link
  ORDER BY link
} END AS links"""
NOT_LOGGED = {
    "the logs themselves": "chain.append portability.cut_chain",
    "parts of logged queries": "memories.set_properties memories.set_vector memories.draw_edges "
    "memories.create memories.remove_relation_edge entities.remove_aliases change_log.append",
    "derived or counted": "search.add_accesses consolidation.advance consolidation.claim "
    "members.count_denials portability.save_restoration stored_terms.renew "
    "portability.forget_restoration maintenance.set_sealed",
    "usage": "usage.add_recalls usage.add_questions usage.keep_latest_questions "
    "usage.delete_questions usage.delete_expired_questions usage.delete_expired_recalls",
    "read afresh each time": "concepts.save erasure.unused_concepts state.save state.delete "
    "sign_ins.create sign_ins.delete sign_ins.delete_expired",
    "followers of the log": "webhooks.save webhooks.delete webhooks.delete_deliveries "
    "webhooks.merge_deliveries webhooks.resend webhooks.enqueue webhooks.next_delivery "
    "webhooks.prune",
    "background work": "leases.locked leases.take leases.renew leases.end learning_jobs.save "
    "learning_jobs.begin_attempt learning_jobs.record learning_jobs.delete_finished "
    "verdicts.leased verdicts.advance",
    "of a whole workspace or store": "workspaces.create_organization workspaces.create "
    "workspaces.take_lock workspaces.update workspaces.purge workspaces.delete "
    "store.record_migration store.claim_model store.create_vector_index "
    "maintenance.begin_reembedding maintenance.finish_reembedding",
}


def changes(api, after):
    page = api.query("memoryChanges", "changes { kind memoryId }", after=after)
    return [(change["kind"], change["memoryId"]) for change in page["changes"]]


def present(api):
    return api.query("memoryChanges", "cursor")["cursor"]


def turns(api, *texts, **arguments):
    said = [{"speaker": "Bo", "text": text} for text in texts]
    api.mutate("conversationAppend", session="chat", turns=said, **arguments)
    ids = {memory["content"]: memory["id"] for memory in api.list()}
    return [ids[text] for text in texts]


@pytest.fixture
def logged(team, cypher):
    """Fails if the block changes something that the log, or the audit chain, doesn't have."""
    id = team.owner.workspace_id

    @contextmanager
    def watch():
        before, start = cypher(SNAPSHOT, id=id), int(present(team.owner))
        yield
        after = cypher(SNAPSHOT, id=id)
        differing = {row["id"] for row in before + after if row not in before or row not in after}
        query = "MATCH (e:ChangeLogEntry {workspaceId: $id}) WHERE e.position > $start RETURN e"
        assert differing
        assert differing <= {row["e"]["targetId"] for row in cypher(query, id=id, start=start)}
        assert team.owner.verify()["problem"] is None

    return watch


def test_every_query_that_writes_says_what_it_touched():
    silent = set()
    for file in CYPHER_DIR.rglob("*.cypher"):
        parts = re.split(r"^// name: (\w+)$", file.read_text(encoding="utf-8"), flags=re.M)
        for name, text in zip(parts[1::2], parts[2::2], strict=True):
            query = re.sub("//.*", "", text).strip()
            writes = re.search(r"\b(CREATE|MERGE|SET|DELETE|REMOVE|db\.create)\b", query)
            if writes and not query.endswith(" touched"):
                silent.add(f"{file.stem}.{name}")

    assert silent - set(" ".join(NOT_LOGGED.values()).split()) == set()


def test_nothing_in_a_workspaces_life_is_left_out(team, logged, clock):
    owner, agent, since = team.owner, team.agent, clock().isoformat()
    with logged():
        note = owner.write("Ada Quill keeps the keys.", entities=[ADA])
        mention = owner.write("Ask Ada Quill, or the Porter.", entities=[{"name": "Porter"}])
        ada, porter = note["entities"][0]["id"], mention["entities"][0]["id"]
        said = turns(owner, "One.", "Two.", "Three.", "Four.")
        owner.mutate("relationAdd", input={"source": ADA, "type": "uses", "target": {"name": "X"}})
        theirs = owner.user("ana").write("I met Jo.", entities=[{"name": "Jo"}])
        team.key_of(agent, user="ana")
    steps = [
        lambda: agent.change("memoryAddEvidence", id=note["id"], supports=False),
        lambda: agent.user("ana").mutate("memoriesCite", citations=[{"memory": note["id"]}]),
        lambda: owner.mutate("principalUndo", principal=agent.id, since=since),
        lambda: owner.mutate("entityUpdate", id=ada, input={"name": "Ada Lovell"}),
        lambda: turns(owner, "Five."),
        lambda: owner.mutate("memoryErase", id=said[1]),
        lambda: owner.mutate("memoryErase", id=said[3]),
        lambda: owner.write("Bo keeps the keys.", supersedes=note["id"]),
        lambda: owner.mutate("memoryErase", id=owner.list()[0]["id"]),
        lambda: owner.promote(theirs, "RULE"),
        lambda: team.key_of(agent, dataRights=True).mutate("userErase", user="ana"),
        lambda: owner.mutate("entityErase", id=ada, includeMentions=False),
        lambda: owner.mutate("entityCreate", input={"name": "Door", "description": "Oak."}),
        lambda: owner.mutate(
            "entityMerge", id=porter, into=owner.write("x", entities=[ADA])["entities"][0]["id"]
        ),
        lambda: owner.mutate("memberRemove", id=agent.id),
        lambda: owner.mutate("workspaceErase", confirmName="Team"),
    ]
    for step in steps:
        with logged():
            step()


def test_the_feed_reports_what_a_surviving_memory_loses_and_no_evidence(team):
    owner = team.owner
    ada = owner.mutate("entityCreate", "entity { id }", input=ADA)["entity"]["id"]
    mention = owner.write("Ask Ada Quill.")["id"]
    old = owner.write("Dock 3.")["id"]
    new = owner.write("Dock 4.", supersedes=old)["id"]
    _, second, third = turns(owner, "One.", "Two.", "Three.")

    def reported(field, **arguments):
        cursor = present(owner)
        owner.mutate(field, **arguments)
        return sorted(changes(owner, cursor))

    assert reported("memoryAddEvidence", id=mention, supports=True) == []
    assert reported("entityUpdate", id=ada, input={"description": "Tall."}) == []
    assert reported("entityUpdate", id=ada, input={"name": "Ada L."}) == [("CHANGED", mention)]
    assert reported("entityErase", id=ada, includeMentions=False) == [("CHANGED", mention)]
    assert reported("memoryErase", id=new) == [("CHANGED", old), ("ERASED", new)]
    assert reported("memoryErase", id=second) == [("CHANGED", third), ("ERASED", second)]


def test_a_cursor_from_before_a_restore_gets_every_restored_memory(team, other_team, tmp_path):
    written = other_team.owner.write_many([{"content": f"Crate {n}."} for n in range(10)])
    Cli(other_team.owner)("export", tmp_path / "export")
    cursor = present(team.viewer)

    assert Cli(team.owner)("import", tmp_path / "export", "--restore").code == 0

    assert changes(team.viewer, cursor) == [("CREATED", r["memory"]["id"]) for r in written]


def test_a_cursor_from_another_workspace_or_a_lost_future_is_refused(team, other_team, cypher):
    foreign, backup = present(other_team.owner), int(present(team.owner))
    team.owner.write("Lost with the disk.")
    lost = present(team.owner)
    cypher(
        "MATCH (w:Workspace {id: $id}), (e:ChangeLogEntry {workspaceId: $id}) "
        "WHERE e.position > $backup SET w.logPosition = $backup DELETE e",
        id=team.owner.workspace_id,
        backup=backup,
    )
    team.owner.write_many([{"content": f"Since {n}."} for n in range(5)])

    for cursor in (foreign, lost):
        with refused("INVALID_INPUT", "after") as caught:
            changes(team.owner, cursor)
        assert 'start again from "0"' in caught.value.message
    assert len(changes(team.owner, str(backup))) == 5


def test_followers_share_one_read_and_each_sees_only_their_own(server, team, monkeypatch):
    reads, since = [], feed.since

    async def counted(graph, after, limit):
        page, is_whole = await since(graph, after, limit)
        reads.extend(page.changes)
        return page, is_whole

    monkeypatch.setattr(feed, "since", counted)
    apis = [*[team.viewer] * 9, team.agent.user("bo")]
    with ExitStack() as stack:
        *sockets, bos = [stack.enter_context(following(api)) for api in apis]
        wait_until(lambda: len(server.app.state.runtime.followers) >= len(apis))
        inputs = [
            {"content": "Ana's.", "scope": {"type": "USER", "name": "ana"}},
            {"content": "All."},
        ]
        team.owner.write_many(inputs)

        for socket in sockets:
            assert [it["memory"]["content"] for it in socket.changes(2)] == ["Ana's.", "All."]
        assert bos.changes(1)[0]["memory"]["content"] == "All."
    assert len(reads) == 2
