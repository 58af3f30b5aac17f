"""The search index answers as Neo4j's search does, and is never behind another process."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from itertools import cycle, product

import numpy as np
import pytest

from engram.domain.recall.updates.sentences import sentences_of
from engram.store.search_index import conditions, follower, indexes, vectors
from engram.store.search_index.properties import can_compare
from tests.support.api import Refused
from tests.support.metrics import metric
from tests.support.server import running
from tests.support.waiting import wait_until

THINGS = ["The billing job", "The search cluster", "The staging proxy", "Ticket OPS-4821"]
CLAIMS = ["runs on Jenkins", "now runs on Buildkite", "restarts at 02:00", "restarts at 04:30"]
PLACES = ["", " in Oslo", " for Lima", " on weekends", " again", " in tests", " for EU users"]
NAMES = ["Ada Quill", "Varnish", "Orion"]
USERS = ["ana", "ben"]
SITE = {"type": "PRODUCT", "name": "site"}
HITS = """hits {
  score explanation { meaning keywords exact conversation speaker } possiblyOutdatedBy { id }
  memory {
    id version title content memoryClass tags metadata validUntil citationCount byUser
    confidence(at: "2040-01-01T00:00:00Z") scope { type name } entities { id name link }
    createdBy { name }
  }
}"""


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """Or a slow moment would leave a search to Neo4j."""
    monkeypatch.setattr(indexes, "PATIENCE_SECONDS", 300)


def on(server, api):
    """The same caller, on another server."""
    elsewhere = server.api(api.key)
    elsewhere.headers = api.headers
    return elsewhere


def by_neo4j(server):
    return metric(server.http, "engram_searches_total", by="neo4j")


def held_by(server, team):
    """All that the server's index has of this workspace, as bytes. None if it has no index."""
    held = server.app.state.runtime.search_indexes._held.get(team.owner.workspace_id)
    with suppress(RuntimeError):  # The server's thread changed it meanwhile.
        return held and pickle.dumps(held.follower.index)
    return held_by(server, team)


class Writer:
    """Does random things to a workspace, which stays so small that every memory is a candidate."""

    def __init__(self, team, clock, seed):
        self.team, self.api, self.clock, self.rng = team, team.owner, clock, random.Random(seed)
        texts = [
            f"{thing} {claim}{place}." for thing, claim, place in product(THINGS, CLAIMS, PLACES)
        ]
        self._texts = cycle(self.rng.sample(texts, len(texts)))

    def step(self):
        writes = [self.write] * 5 + [self.write_as_user, self.talk]
        changes = [self.edit, self.archive, self.erase, self.doubt, self.promote, self.wait]
        rarer = [self.rename, self.merge, self.erase_entity, self.erase_user, self.keep_both]
        with suppress(Refused, IndexError):  # Or there is nothing yet to choose from.
            self.rng.choice(writes + changes + rarer)()

    def text(self):
        """Seldom the same twice, since either search may break a tie its own way."""
        return next(self._texts)

    def moment(self):
        return (self.clock() + timedelta(days=self.rng.randint(-40, 40))).isoformat()

    def memory(self):
        return self.rng.choice(self.api.list())

    def entity(self):
        return self.rng.choice(self.memory()["entities"])["id"]

    def write(self):
        fields = {
            "title": "Note",
            "kind": "gotcha",
            "weight": "HIGH",
            "source": "DOCUMENT",
            "tags": self.rng.sample(["web", "ops", "old"], 2),
            "collection": "procedural",
            "metadata": {"ticket": self.rng.choice([1, "one"]), "huge": 10**30},
            "scope": self.rng.choice([SITE, {"type": "USER", "name": "ana"}]),
            "externalId": self.rng.choice("ab"),
            "confidence": 35,
            "occurredAt": self.moment(),
            self.rng.choice(["validFrom", "validUntil"]): self.moment(),
        }
        given = {name: value for name, value in fields.items() if self.rng.random() < 0.25}
        entities = [{"name": name} for name in self.rng.sample(NAMES, self.rng.randint(0, 2))]
        author = self.rng.choice([self.api, self.team.admin])
        author.write(self.text(), entities=entities, sensitive=self.rng.random() < 0.05, **given)

    def write_as_user(self):
        fields = self.rng.choice([{"scope": SITE}, {"kind": "preference"}])
        self.api.user(self.rng.choice(USERS)).write(self.text(), **fields)

    def talk(self):
        turns = [{"speaker": name, "text": self.text()} for name in ("Bo", "ana")]
        self.api.mutate("conversationAppend", session=self.rng.choice("xy"), turns=turns)

    def edit(self):
        self.api.update(self.memory(), **self.rng.choice([{"content": self.text()}, {"tags": []}]))

    def archive(self):
        self.api.change("memoryArchive", id=self.memory()["id"])

    def erase(self):
        self.api.mutate("memoryErase", id=self.memory()["id"])

    def doubt(self):
        self.api.change("memoryAddEvidence", id=self.memory()["id"], supports=False)

    def promote(self):
        self.api.promote(self.memory(), "RULE", enforcement=self.rng.choice([30, 90]))

    def wait(self):
        self.clock.advance(days=15)

    def rename(self):
        change = self.rng.choice([{"name": "Zephyr"}, {"aliases": ["Nimbus"]}])
        self.api.mutate("entityUpdate", id=self.entity(), input=change)

    def merge(self):
        self.api.mutate("entityMerge", id=self.entity(), into=self.entity())

    def erase_entity(self):
        self.api.mutate("entityErase", id=self.entity(), includeMentions=False)

    def erase_user(self):
        self.api.mutate("userErase", user=self.rng.choice(USERS))

    def keep_both(self):
        hits = self.api.query("recall", HITS, query=self.text())["hits"]
        hit = self.rng.choice([hit for hit in hits if hit["possiblyOutdatedBy"]])
        pair = {"keep": hit["memory"]["id"], "other": hit["possiblyOutdatedBy"]["id"]}
        self.api.mutate("nearMatchResolve", resolution="KEEP_BOTH", **pair)

    def filters(self):
        entities = [entity["id"] for memory in self.api.list() for entity in memory["entities"]]
        every = {
            "entity": self.rng.choice(entities),
            "classes": ["RULE", "FACT"],
            "kinds": ["gotcha", "turn"],
            "weights": ["HIGH"],
            "sources": ["DOCUMENT"],
            "scopes": [SITE],
            "tags": ["web", "ops"],
            "collection": "procedural",
            "createdBy": self.team.admin.id,
            "externalId": "a",
            "session": "x",
            "minConfidence": 55,
            "createdAfter": self.memory()["createdAt"],
            "createdBefore": self.memory()["createdAt"],
            "validAt": self.moment(),
            "metadata": {"ticket": 1},
        }
        return [{name: value} for name, value in every.items()]


def roughly(value):
    """The index rounds each vector to bytes."""
    if isinstance(value, dict):
        return {name: roughly(item) for name, item in value.items()}
    if isinstance(value, list):
        return [roughly(item) for item in value]
    return pytest.approx(value, abs=0.01) if isinstance(value, float) else value


def answers(api, query):
    hits = api.query("recall", HITS, query=query, limit=100)["hits"]
    selection = "omittedRules memories { id }"
    context = api.query("context", selection, query=query, user="ana", limit=0)
    return {hit["memory"]["id"]: hit for hit in hits}, context


def near_matches(api, memory):
    found = api.get(memory, "nearMatches { similarity }")["nearMatches"]
    return [match["similarity"] for match in found]


def test_it_agrees_with_neo4j_after_each_of_another_servers_changes(server, unindexed, clock):
    writer = Writer(unindexed.new_team(), clock, seed=1)
    readers, agreed = [writer.api, writer.api.user("ana")], []
    for _ in range(12):
        writer.write()
    for _ in range(50):
        writer.step()
        api, name = writer.rng.choice(readers), writer.rng.choice([*NAMES, "Zephyr", "Nimbus"])
        query = f"What does {name} know? {writer.text()}"
        before = by_neo4j(server)
        hits, context = answers(on(server, api), query)
        assert by_neo4j(server) == before
        expected_hits, expected_context = answers(api, query)
        assert (hits.keys(), context) == (expected_hits.keys(), expected_context)
        for id, hit in hits.items():
            agreed.append(hit.pop("score") == roughly(expected_hits[id].pop("score")))
            assert hit == roughly(expected_hits[id])
    # The two best by keyword lead a hop, and Lucene weighs a word by all workspaces.
    assert len(agreed) > 300
    assert sum(agreed) > 0.9 * len(agreed)

    for memory in (it for it in writer.api.list() if not it["sensitive"]):
        expected = near_matches(writer.api, memory)
        assert near_matches(on(server, writer.api), memory) == roughly(expected)
    for api in [*readers, writer.api.user("ben")]:
        for wanted in writer.filters():
            listed = api.list(**{"validAt": clock().isoformat()} | wanted)
            found = on(server, api).query("recall", HITS, query="job", filter=wanted, limit=100)
            recalled = {hit["memory"]["id"] for hit in found["hits"]}
            assert recalled == {it["id"] for it in listed if not it["sensitive"]}, wanted


@pytest.mark.parametrize("narrowed", [False, True])
def test_every_filter_has_a_form_that_the_index_reads(narrowed):
    for fragment in (*conditions.FILTERS, "visible.condition", "context.own_turns"):
        groups = conditions.read((fragment,), narrowed)
        assert groups is not None, fragment
        assert all(can_compare(comparison) for group in groups for comparison in group)
    assert conditions.read(("filters.tags", "listing.after"), narrowed) is None


def test_a_recall_follows_each_write_while_others_commit(server, unindexed, team):
    def write_and_recall(number):
        text = f"Parcel PKG-{number} was lost."
        on(unindexed, team.owner).write(text)
        return team.owner.recall(f"PKG-{number}", limit=1) == [text]

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(write_and_recall, range(1000, 1024)))


def test_a_new_rule_on_another_server_holds_an_agents_text(unindexed, team):
    assert team.agent.write("The canteen closes at three.")["status"] == "ACTIVE"
    on(unindexed, team.owner).write("Never deploy on a Friday.", memoryClass="RULE")
    assert team.agent.write("Always deploy on a Friday.")["status"] == "PROPOSED"


def test_erased_text_leaves_the_process_although_nobody_searches(server, unindexed, team):
    traces = {"tags": ["quokka"], "entities": [{"name": "Quokka"}], "metadata": {"a": "quokka"}}
    team.owner.user("quokka").write("The quokka lives in Perth.", **traces)
    team.owner.user("quokka").write("The quokka now lives in Sydney.")
    team.owner.write("Lunch is at noon.")
    team.owner.recall("Where does it live?")
    assert b"quokka" in held_by(server, team)

    on(unindexed, team.owner).mutate("userErase", user="quokka")

    wait_until(lambda: b"quokka" not in held_by(server, team).lower(), timeout=30)
    wait_until(lambda: sentences_of.cache_info().currsize == 0, timeout=30)
    assert b"Lunch" in held_by(server, team)


def test_a_sensitive_text_never_enters_it(server, team):
    team.owner.write("The safe opens with quokka.", sensitive=True)
    assert team.owner.recall("safe") == []
    assert b"quokka" not in held_by(server, team)


def test_hits_have_their_access_counts(team):
    team.owner.write("Tags use semver")

    def counted():
        found = team.owner.query("recall", "hits { memory { accessCount } }", query="semver tags")
        return found["hits"][0]["memory"]["accessCount"]

    wait_until(counted, timeout=30, interval=0.5)


def test_it_starts_again_when_the_log_was_cut_back(team, cypher):
    team.owner.write("Kept in the backup.")
    backup = int(team.owner.query("memoryChanges", "cursor")["cursor"])
    lost = team.owner.write("Lost with the disk.")
    assert len(team.owner.recall("disk")) == 2
    cypher(
        "MATCH (w:Workspace {id: $id}), (e:ChangeLogEntry {workspaceId: $id}), "
        "(m:AgentMemory {workspaceId: $id, id: $lost}) "
        "WHERE e.position > $backup SET w.logPosition = $backup DETACH DELETE e, m",
        id=team.owner.workspace_id,
        backup=backup,
        lost=lost["id"],
    )
    assert [team.owner.recall("disk") for _ in range(2)] == [["Kept in the backup."]] * 2


def test_neo4j_answers_while_a_large_workspace_loads(server, team, monkeypatch):
    for name, value in {"PAGE": 7, "PORTION": 2, "WORTH_WAITING_FOR": 4}.items():
        monkeypatch.setattr(follower, name, value)
    texts = {f"Crate {number} is in the yard." for number in range(30)}
    team.owner.write_many([{"content": text} for text in texts])

    def is_by_the_index():
        before = by_neo4j(server)
        assert set(team.owner.recall("crate", limit=50)) == texts
        return by_neo4j(server) == before

    assert not is_by_the_index()
    wait_until(is_by_the_index, timeout=30)


def test_an_idle_workspace_is_evicted(server, team, clock):
    team.owner.recall("anything")
    assert held_by(server, team)
    clock.advance(minutes=31)
    wait_until(lambda: held_by(server, team) is None, timeout=30)


def test_the_budget_holds_and_an_idle_workspace_makes_room(new_settings, clock):
    with running(new_settings(search_index_mb=1), clock) as small:
        first, second, third = teams = [small.new_team() for _ in range(3)]
        for team in teams:
            bulky = [{"content": f"Crate {n}.", "metadata": {"a": "x" * 60_000}} for n in range(10)]
            team.owner.write_many(bulky)

        assert [len(team.owner.recall("crate")) for team in (first, second)] == [10, 10]
        assert [bool(held_by(small, team)) for team in teams] == [True, False, False]
        clock.advance(minutes=2)
        third.owner.recall("crate")
        assert [bool(held_by(small, team)) for team in teams] == [False, False, True]


def test_the_shortlist_of_a_large_index_keeps_the_nearest(monkeypatch):
    monkeypatch.setattr(vectors, "SCANNED", 500)
    monkeypatch.setattr(vectors, "SHORTLIST", 100)
    rng, held = np.random.default_rng(0), vectors.Vectors(300)
    stored = rng.normal(size=(2000, 300)) + rng.normal(size=(100, 300)).repeat(20, axis=0)
    stored /= np.linalg.norm(stored, axis=1, keepdims=True)
    for row, vector in enumerate(stored):
        held.put(row, vector)
    for rows in (np.arange(2000), np.arange(0, 2000, 2), np.arange(0, 2000, 5)):
        asked = vectors.Quantized.of(stored[0])
        found, exact = held.nearest(asked, rows, 4), np.sort(stored[rows] @ stored[0])[::-1][:4]
        assert stored[found] @ stored[0] == pytest.approx(exact, abs=0.002)
        assert held.cosines(asked, found) == pytest.approx(exact, abs=0.002)
