import pytest

from engram.domain.recall.terms import analyse
from engram.store.recall import stored_terms
from tests.support.api import new_team
from tests.support.cli import Cli

NOTES = ["Счета оплачиваются по пятницам.", "Счета оплачивают по средам.", "Склад закрыт зимой."]
ASKED = "Где лежат накладные?"
TERMS = """
    MATCH (m:AgentMemory|MemoryRevision) WHERE m.terms IS NOT NULL
    RETURN m.content AS content, m.terms AS terms, m.contextTerms AS context ORDER BY content
"""


def as_the_first_release_stored_it(installation):
    for row in installation.cypher(TERMS):
        installation.cypher(
            "MATCH (m {content: $content}) SET m.terms = $terms, m.contextTerms = $context",
            content=row["content"],
            terms=" ".join(analyse(row["content"])),
            context="bo где лежат накладные" if row["content"] == "В шкафу." else row["context"],
        )
    installation.cypher(
        "MATCH (older:AgentMemory {content: $notes[0]}), (newer:AgentMemory) "
        "WHERE newer.content IN $notes[1..] CREATE (older)-[:NEAR {dismissed: false}]->(newer)",
        notes=NOTES,
    )
    installation.cypher(
        "MATCH (store:EngramStore) SET store.migrations = [n IN store.migrations WHERE n <> 11]"
    )


def test_older_terms_are_renewed_in_the_store_and_in_a_restore(installation, monkeypatch, tmp_path):
    with installation.serving() as owner:
        owner.write_many([{"content": text} for text in NOTES])
        owner.update(owner.write("Die Rechnung ist bezahlt."), content="The invoice is paid.")
        owner.write("Пароль лежит в сейфе.", sensitive=True)
        turns = [{"speaker": "Ana", "text": ASKED}, {"speaker": "Bo", "text": "В шкафу."}]
        owner.mutate("conversationAppend", session="s", turns=turns)
        checkpoint = owner.verify()["checkpoint"]
    current = [(row["content"], row["terms"]) for row in installation.cypher(TERMS)]
    as_the_first_release_stored_it(installation)

    store, stored = stored_terms._store, []

    async def store_twice_and_fail(*arguments):
        if len(stored) == 2:
            raise ConnectionError
        stored.append(await store(*arguments))

    monkeypatch.setattr(stored_terms, "BATCH", 2)
    with monkeypatch.context() as crash:
        crash.setattr(stored_terms, "_store", store_twice_and_fail)
        with pytest.raises(ConnectionError), installation.serving():
            pass

    with installation.serving() as owner:
        assert [(row["content"], row["terms"]) for row in installation.cypher(TERMS)] == current
        assert "В шкафу." in owner.recall("накладная", limit=2)
        assert owner.verify(checkpoint=checkpoint)["problem"] is None
        pairs = installation.cypher("MATCH ()-[:NEAR]->(newer) RETURN newer.content AS content")
        assert pairs == [{"content": NOTES[1]}]

        as_the_first_release_stored_it(installation)
        assert Cli(owner)("export", tmp_path / "old.jsonl").code == 0
        other = new_team(owner).owner
        assert Cli(other)("import", tmp_path / "old.jsonl").code == 0
        restored = (
            f"MATCH (m {{workspaceId: '{other.workspace_id}', content: 'В шкафу.'}}) RETURN m"
        )
        [row] = installation.cypher(restored)
        assert ("~шкаф" in row["m"]["terms"], "~накл" in row["m"]["contextTerms"]) == (True, True)
        assert other.verify(checkpoint=checkpoint)["problem"] is None
