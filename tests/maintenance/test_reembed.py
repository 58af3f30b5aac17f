import pytest

from engram.domain.errors import SetupError
from engram.maintenance import reembedding
from tests.support.api import new_team
from tests.support.model_server import embeds_all, embeds_up_to, fails, vector_for

VECTORS = "MATCH (n) WHERE n.embedding IS NOT NULL RETURN n.content AS text, n.embedding AS vector"
STORE = "MATCH (s:EngramStore) RETURN s.embeddingModel AS model, s.reembeddedTo AS reached"
ALL_BUT_VECTORS = """
    MATCH (n) WHERE n:AgentMemory OR n:MemoryRevision OR n:AuditRecord
    RETURN n {.*, embedding: null} AS stored ORDER BY elementId(n)
"""


def test_a_store_moves_to_another_model_with_its_ids_and_history(
    installation, engram, use_remote_model
):
    with installation.serving() as owner:
        edited = owner.update(owner.write("We deploy on Mondays."), content="We ship on Fridays.")
        owner.write("The vault code is 4711.", sensitive=True)
        new_team(owner).owner.write("Invoices are paid monthly.")
        assert "Stop every server first" in engram("reembed").err
    before = installation.cypher(ALL_BUT_VECTORS)

    use_remote_model("tiny")
    with pytest.raises(SetupError, match=r"MiniLM.*tiny.*engram reembed"), installation.serving():
        pass
    moved = engram("reembed")

    assert (moved.code, "3/3" in moved.err) == (0, True)
    assert installation.cypher(ALL_BUT_VECTORS) == before
    stored = {row["text"]: row["vector"] for row in installation.cypher(VECTORS)}
    assert stored.keys() == {
        "We deploy on Mondays.",
        edited["content"],
        "Invoices are paid monthly.",
    }
    for text, vector in stored.items():
        scale = vector_for(text)[0] / vector[0]
        assert [scale * part for part in vector] == pytest.approx(vector_for(text), rel=1e-4)
    assert "already uses tiny" in engram("reembed").out
    with installation.serving() as owner:
        assert owner.recall(edited["content"])[0] == edited["content"]
        assert owner.verify()["intact"]


def test_a_move_that_is_cut_off_keeps_servers_out_and_resumes(
    installation, engram, use_remote_model, model_server, monkeypatch
):
    monkeypatch.setattr(reembedding, "BATCH", 2)
    use_remote_model("old")
    with installation.serving() as owner:
        for api in (owner, new_team(owner).owner):
            api.write_many([{"content": f"Note {n} of {api.workspace_id}"} for n in range(3)])

    use_remote_model("new, and of the same size")
    with pytest.raises(SetupError, match="engram reembed"), installation.serving():
        pass
    model_server.script(*[embeds_up_to(tokens=512)] * 20)
    refused = engram("reembed")
    assert (refused.code, "ENGRAM_EMBEDDING_MAX_TOKENS=510" in refused.err) == (1, True)
    assert installation.cypher("SHOW VECTOR INDEXES YIELD name") == [{"name": "memory_embedding"}]
    assert installation.cypher(STORE) == [{"model": "old", "reached": None}]

    model_server.script(*[embeds_all] * 6, fails(500))  # Three probes, and three batches.
    cut_off = engram("reembed")
    assert (cut_off.code, "again to go on" in cut_off.err) == (1, True)
    with pytest.raises(SetupError, match="partway"), installation.serving():
        pass

    model_server.script()
    assert engram("reembed").code == 0
    *probes, last_batch = model_server.requests
    assert (len(probes), len(last_batch.body["input"])) == (3, 1)
    with installation.serving() as owner:
        assert owner.count() == 3
