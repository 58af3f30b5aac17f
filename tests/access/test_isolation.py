"""Two workspaces go through the same operations with the same content, and never meet.

After every step, all the ways of reading a workspace agree with each other, the other workspace is
as it was, and an id from the other workspace has behaved like an unknown one.
"""

import json
from dataclasses import dataclass

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from engram.api.graphql.schema import schema
from tests.support.api import Refused

TEXTS = ["Ana runs the kiln.", "Never open a hot kiln.", "Glaze orders go to Bo.", "Bo is away."]
NAMES = ["Ana", "Bo", "Kiln"]
EPOCH = "2000-01-01T00:00:00Z"

VIEWS = """{
  memories(first: 500, filter: {statuses: $STATUSES}) {
    totalCount
    nodes { id version status content memoryClass relationType sensitive entities { id } }
  }
  recall(query: "Who runs the kiln?", limit: 100) { hits { memory { id } } }
  context(query: "Who runs the kiln?") { memories { id } }
  graph(limit: 100) { matches { memory { id } source { id } target { id } } }
  memoryChanges(after: "0") { changes { kind memoryId } }
  entities(first: 500) { totalCount nodes { id name } }
  facts { memories { id } }
  profile(user: "ana") { memories { id } }
  promotionCandidates { id }
  concepts { keyword }
  stateEntries { nodes { key value } }
  members { principal { id } }
  keys(first: 500) { totalCount nodes { id revokedAt } }
  policy { confidenceFloor }
  webhooks { id paused }
}""".replace("$STATUSES", f"[{' '.join(schema._schema.type_map['MemoryStatus'].values)}]")


@dataclass
class Picks:
    """Turns a number into content, and into ids from one workspace's views."""

    views: dict
    number: int
    took_an_id: bool = False

    def among(self, options, offset=0):
        return options[(self.number + offset) % len(options)]

    def text(self, offset=0):
        return self.among(TEXTS, offset)

    def named(self, offset=0):
        return {"name": self.among(NAMES, offset)}

    def node(self, nodes, offset=0):
        self.took_an_id = True
        return self.among(nodes or [{"id": f"unknown{offset}", "version": 1}], offset)

    def memory(self, offset=0, **wanted):
        wanted = {"status": "ACTIVE", "relationType": None} | wanted
        nodes = self.views["memories"]["nodes"]
        return self.node([m for m in nodes if wanted.items() <= m.items()], offset)

    def id(self, offset=0, **wanted):
        return self.memory(offset, **wanted)["id"]

    def versioned(self, **wanted):
        memory = self.memory(**wanted)
        return {"id": memory["id"], "expectedVersion": memory["version"]}

    def entity(self, offset=0):
        return self.node(self.views["entities"]["nodes"], offset)["id"]

    def colleague(self):
        return self.node([member["principal"] for member in self.views["members"][1:]])["id"]

    def webhook(self):
        return self.node(self.views["webhooks"])["id"]

    def turns(self):
        return {"session": "monday", "turns": [{"speaker": "Ana", "text": self.text()}]}


# In an order in which each finds something to work on.
STEPS = {
    "memoryWrite": lambda p: {"input": {"content": p.text(), "entities": [p.named()]}},
    "memoriesWrite": lambda p: {
        "inputs": [{"content": f"{p.text(n)} ({n})", "propose": n < 2} for n in range(4)]
    },
    "memoryRemember": lambda p: {"text": p.text(1), "idempotencyKey": p.text()},
    "memoryApprove": lambda p: p.versioned(status="PROPOSED"),
    "memoryReject": lambda p: p.versioned(status="PROPOSED"),
    "memoryUpdate": lambda p: {"id": p.id(), "input": {"content": f"Edited: {p.text()}"}},
    "memoryPromote": lambda p: p.versioned(memoryClass="OBSERVATION") | {"input": {"to": "FACT"}},
    "memoryDemote": lambda p: p.versioned(memoryClass="FACT") | {"input": {"to": "RULE"}},
    "memoryAddEvidence": lambda p: {"id": p.id(), "supports": True},
    "memoriesCite": lambda p: {"citations": [{"memory": p.id()}]},
    "memoryArchive": lambda p: {"id": p.id()},
    "memoryRestore": lambda p: {"id": p.id(status="ARCHIVED")},
    "nearMatchResolve": lambda p: {"keep": p.id(), "other": p.id(1), "resolution": "SUPERSEDE"},
    "consolidate": lambda p: {},
    "conversationAppend": lambda p: p.turns(),
    "conversationLearn": lambda p: {"input": p.turns()},
    "conversationCompress": lambda p: {"input": {"session": p.turns()["session"]}},
    "entityCreate": lambda p: {"input": p.named(1)},
    "entityUpdate": lambda p: {"id": p.entity(), "input": {"description": p.text()}},
    "entityLinkMentions": lambda p: {"id": p.entity()},
    "entityFactAdd": lambda p: {"input": {"entity": {"id": p.entity()}, "content": p.text(2)}},
    "eventAdd": lambda p: {"input": {"entity": p.named(), "content": "Met.", "occurredAt": EPOCH}},
    "relationAdd": lambda p: {
        "input": {"source": p.named(), "type": "knows", "target": p.named(2)}
    },
    "conceptSave": lambda p: {"input": {"keyword": "glaze", "cardinality": "SINGLE"}},
    "factSave": lambda p: {
        "input": {
            "concept": {"keyword": "glaze", "cardinality": "SINGLE"},
            "values": [p.text()],
            "sensitive": p.among([False, True]),
        }
    },
    "profileUpdate": lambda p: {"input": {"user": "ana", "fields": {"motto": p.text()}}},
    "sessionContextUpdate": lambda p: {"input": {"session": "monday", "goal": p.text()}},
    "stateSet": lambda p: {"input": {"key": "draft", "value": p.text()}},
    "stateDelete": lambda p: {"key": "draft"},
    "policyUpdate": lambda p: {"input": {"confidenceFloor": p.among([5, 15])}},
    "memberAdd": lambda p: {"input": p.named() | {"kind": "AGENT"}},
    "memberInvite": lambda p: {"input": {"email": f"{p.number}@example.com"}},
    "memberSetRole": lambda p: {"id": p.colleague(), "role": "ADMIN"},
    "keyCreate": lambda p: {"input": {"principal": p.colleague()}},
    "keyRevoke": lambda p: {"id": p.node(p.views["keys"]["nodes"][1:])["id"]},
    "principalUndo": lambda p: {"principal": p.colleague(), "since": EPOCH},
    "memberRemove": lambda p: {"id": p.colleague()},
    "webhookCreate": lambda p: {"input": {"url": p.views["url"], "events": ["RULE_VIOLATED"]}},
    "webhookUpdate": lambda p: {"id": p.webhook(), "input": {"paused": True}},
    "webhookTest": lambda p: {"id": p.webhook()},
    "webhookDeliveryResend": lambda p: {"id": p.node(p.views["deliveries"])["id"]},
    "webhookDelete": lambda p: {"id": p.webhook()},
    "unansweredQuestionsDismiss": lambda p: {"ids": []},
    "signInLinkCreate": lambda p: {},
    "workspaceCreate": lambda p: {"name": "Twin"},
    "organizationCreate": lambda p: {"name": "Twin"},
    "entityMerge": lambda p: {"id": p.entity(), "into": p.entity(1)},
    "memoryErase": lambda p: {"id": p.id()},
    "memoriesErase": lambda p: {"filter": {"statuses": ["REJECTED", "SUPERSEDED"]}},
    "userErase": lambda p: {"user": "ana"},
    "entityErase": lambda p: {"id": p.entity()},
    "workspaceErase": lambda p: {"confirmName": "Twin"},
}


def ids(nodes):
    return {node["id"] for node in nodes}


class Side:
    def __init__(self, server):
        self.api = server.new_team("Twin").owner
        self.views = self.read()

    def read(self):
        body = self.api.post(VIEWS).json()
        assert "errors" not in body
        views = body["data"]
        # Ties, and so the order, depend on the moment of asking.
        views["recall"] = ids(hit["memory"] for hit in views["recall"]["hits"])
        views["context"] = ids(views["context"]["memories"])
        views["url"] = f"{self.api.url}/healthz"  # For a webhook, which is refused there.
        pages = (
            self.api.query("webhookDeliveries", "nodes { id }", id=id)
            for id in sorted(ids(views["webhooks"]))
        )
        views["deliveries"] = [delivery for page in pages for delivery in page["nodes"]]
        return views

    def attempt(self, name, arguments):
        try:
            self.api.mutate(name, **arguments)
        except Refused as refusal:
            assert refusal.code != "INTERNAL"
            return refusal.code
        return "DONE"

    def take(self, name, number):
        outcome = self.attempt(name, STEPS[name](Picks(self.views, number)))
        self.views = self.read()
        return outcome

    def gets(self, wanted):
        fields = " ".join(f'm{n}: memory(id: "{id}") {{ id }}' for n, id in enumerate(wanted))
        found = self.api.post(f"{{ __typename {fields} }}").json()["data"].values()
        return ids(memory for memory in found if isinstance(memory, dict))

    def exports(self, record):
        headers = {"Authorization": f"Bearer {self.api.key}"}
        lines = map(json.loads, self.api.http.get("/api/export", headers=headers).iter_lines())
        return ids(line["data"] for line in lines if line["record"] == record)

    def check_agreement(self, other):
        views, memories = self.views, self.views["memories"]["nodes"]
        listed, entities = ids(memories), ids(views["entities"]["nodes"])
        active = [memory for memory in memories if memory["status"] == "ACTIVE"]
        matches, changes = views["graph"]["matches"], views["memoryChanges"]["changes"]
        facts = [*views["facts"], *filter(None, [views["profile"]])]

        assert views["memories"]["totalCount"] == len(listed)
        assert views["entities"]["totalCount"] == len(entities)
        assert self.gets(listed | ids(other.views["memories"]["nodes"])) == listed
        assert self.exports("memory") == listed
        assert {c["memoryId"] for c in changes if c["kind"] != "ERASED"} == listed
        assert views["recall"] == ids(m for m in active if not m["sensitive"])
        assert ids(m["memory"] for m in matches) == ids(m for m in active if m["relationType"])
        assert ids(m[end] for m in matches for end in ("source", "target")) <= entities
        assert ids(entity for memory in memories for entity in memory["entities"]) <= entities
        assert ids(memory for fact in facts for memory in fact["memories"]) <= ids(active)
        assert views["context"] | ids(views["promotionCandidates"]) <= ids(active)

    def content(self):
        memories = self.views["memories"]["nodes"]
        return [(m["content"], m["status"], m["version"]) for m in memories]


class Twins(RuleBasedStateMachine):
    def __init__(self, server):
        super().__init__()
        self.one, self.two = Side(server), Side(server)

    def step(self, name, number):
        """One side goes first and the other catches up. They take turns to lead."""
        leader, follower = self.one, self.two = self.two, self.one
        foreign = Picks(follower.views, number)
        arguments = STEPS[name](foreign)
        if foreign.took_an_id:
            assert leader.attempt(name, arguments) in ("NOT_FOUND", "INVALID_INPUT")

        outcome = leader.take(name, number)
        assert follower.read() == follower.views
        leader.check_agreement(follower)

        assert follower.take(name, number) == outcome
        assert follower.content() == leader.content()
        return outcome

    @rule(name=st.sampled_from(list(STEPS)), number=st.integers(0, 11))
    def take_a_step(self, name, number):
        self.step(name, number)

    def teardown(self):
        assert self.one.api.verify()["intact"]
        self.one.api.mutate("workspaceDelete", confirmName="Twin")
        assert self.two.read() == self.two.views
        assert self.two.api.verify()["intact"]


def test_every_mutation_is_a_step():
    assert {*STEPS, "workspaceDelete"} == set(schema._schema.mutation_type.fields)


def test_each_step_in_turn(server):
    twins = Twins(server)
    outcomes = {name: twins.step(name, 0) for name in STEPS}
    twins.teardown()

    assert outcomes == dict.fromkeys(STEPS, "DONE")


def test_steps_in_any_order(server):
    def stocked():
        twins = Twins(server)
        for name in ("memoriesWrite", "relationAdd"):
            twins.step(name, 0)
        return twins

    quick = settings(
        max_examples=3,
        stateful_step_count=10,
        deadline=None,
        derandomize=True,
        phases=[Phase.generate],
    )
    run_state_machine_as_test(stocked, settings=quick)
