"""A workspace in which every private text carries its owner's mark."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

from graphql import get_named_type, is_object_type

from engram.api.graphql.schema import schema
from engram.domain.ids import short_id
from tests.support.api import Refused

TEAM, SHARED = "the team", "everyone"
EPOCH = "2026-01-01T00:00:00Z"
SENTENCES = [
    "The Pro plan costs 20 euros a month.",
    "Anna lives at Lindenweg 4.",
    "Anna is behind on two payments.",
    "Refunds take five days.",
    "Anna wants the Pro plan.",
]
OUTDATED, CHANGE = "Parcels are sent with DHL.", "Parcels are now sent with {} instead of DHL."
_ID = re.compile(r"\b(?:mem|ent|evt|sta)_[0-9a-f]{24}\b")


@dataclass(eq=False)
class Party:
    """Someone whose things a caller may reach for."""

    name: str
    mark: str
    api: object = None
    ids: dict = field(default_factory=lambda: defaultdict(list))


@cache
def everything_of(root_field):
    """A selection of every field, so that a new one is covered as soon as it exists."""
    types = schema._schema.query_type.fields | schema._schema.mutation_type.fields
    expanded = {"UserError"}

    def selection(type):
        is_first = type.name not in expanded
        expanded.add(type.name)
        for name, declared in type.fields.items():
            inner = get_named_type(declared.type)
            if name == "embedding" and root_field != "memory":
                continue  # It is long, and the same query wherever it is asked for.
            if not is_object_type(inner):
                yield name
            elif is_first and name != "userErrors":
                yield f"{name} {{ {' '.join(selection(inner))} }}"

    return " ".join(selection(get_named_type(types[root_field].type)))


class Workspace:
    """Sends requests, and fails on a reply that holds anything of someone else's."""

    def __init__(self, team, users, random):
        self.team, self.random = team, random
        self.shared = Party(SHARED, "markshared", team.owner)
        self.private = Party(TEAM, "markteam", team.owner)
        self.users = [Party(name, f"mark{n}user", api) for n, (name, api) in enumerate(users)]
        self.moments = []
        """Times at which a memory said what it no longer says."""
        self.shown = defaultdict(str)
        """By party, all the replies that it got."""
        self._owners = {}

    def text(self, party):
        """Everyone says nearly the same, so that searches and comparisons would find each other."""
        return f"{self.random.choice(SENTENCES)} {party.mark} {self.random.randrange(10_000)}"

    def send(self, party, root_field, /, **arguments):
        if root_field.startswith("/"):
            answer = party.api.http.get(root_field, headers=party.api.headers, **arguments)
        else:
            answer = party.api.ask(root_field, everything_of(root_field), **arguments)
        reply = answer.json()
        assert "INTERNAL" not in answer.text, (root_field, arguments)
        assert "LIMIT_EXCEEDED" not in answer.text, (root_field, arguments)
        self.inspect(party, json.dumps(reply), (root_field, arguments))
        return reply

    def call(self, party, session, tool, arguments):
        try:
            reply = session(tool, **arguments)
        except Refused as refusal:
            assert refusal.code != "INTERNAL", (tool, arguments)
            reply = str(refusal)
        self.inspect(party, reply, (tool, arguments))
        return reply

    def inspect(self, party, reply, request):
        """An id belongs to the first who is shown it, because only a write makes one."""
        self.shown[party] += reply
        ids = set(_ID.findall(reply)) - set(_ID.findall(repr(request)))
        for id in sorted(ids - self._owners.keys()):
            self._owners[id] = party
            party.ids[id[:3]].append(id)
        if party in self.users:
            others = [other for other in (*self.users, self.private) if other is not party]
            assert [other.name for other in others if other.mark in reply] == [], (request, reply)
            assert [id for id in ids if self._owners[id] in others] == [], (request, reply)
            short = {short_id(id) for other in others for id in other.ids["mem"]}
            unasked = set(re.findall(r"\w+", reply)) - set(re.findall(r"\w+", repr(request)))
            assert short & unasked == set(), (request, reply)

    def do(self, party, mutation, /, **arguments):
        reply = self.send(party, mutation, **arguments)
        assert "errors" not in reply
        assert reply["data"][mutation]["userErrors"] == [], reply
        return reply["data"][mutation]

    def write(self, party, **fields):
        fields = {"content": self.text(party)} | fields
        return self.do(party, "memoryWrite", input=fields)["memory"]

    def fill(self):
        usual = self.team.owner.query("policy", "resemblanceThreshold")
        self.team.set_policy(resemblanceThreshold=1)  # Or texts so like the rules would be held.
        self._fill_shared()
        for user in self.users:
            self._fill_user(user)
        self._fill_private()
        self.team.set_policy(**usual)

    def _fill_shared(self):
        it = self.shared
        plan = {"name": "Pro plan", "type": "product"}
        self.do(it, "entityCreate", input=plan | {"properties": {"price": self.text(it)}})
        self.do(it, "entityFactAdd", input={"entity": plan, "content": self.text(it)})
        relation = {"source": plan, "type": "includes", "target": {"name": "Support"}}
        self.do(it, "relationAdd", input=relation)
        self.do(it, "factSave", input={"concept": {"keyword": "tone"}, "values": [self.text(it)]})
        self.write(it, memoryClass="RULE", enforcement=90)
        self.write(it, scope={"type": "PRODUCT", "name": "shop"})
        self.write(it, content=OUTDATED)

    def _fill_user(self, it):
        anna, plan = {"name": "Anna", "type": "person"}, {"name": "Pro plan"}
        details = {"properties": {"phone": self.text(it)}, "description": self.text(it)}
        self.do(it, "entityCreate", input=anna | details | {"aliases": [it.mark]})
        self.do(it, "entityCreate", input={"name": f"Shop {it.mark}", "externalId": "crm-1"})
        self.do(it, "entityCreate", input=plan | details)
        for entity in (anna, plan, {"name": "Support"}):
            self.do(it, "entityFactAdd", input={"entity": entity, "content": self.text(it)})
        event = {"entity": anna, "content": self.text(it), "occurredAt": EPOCH}
        self.do(it, "eventAdd", input=event)
        relation = {"source": {"name": "Support"}, "type": it.mark, "target": anna}
        self.do(it, "relationAdd", input=relation)
        for keyword in ("tone", "diet", it.mark):
            concept = {"keyword": keyword, "description": it.mark}
            self.do(it, "factSave", input={"concept": concept, "values": [self.text(it)]})
        self.do(it, "profileUpdate", input={"user": it.name, "fields": {"iban": self.text(it)}})
        self._converse(it)
        self._leave_a_history(it, self.write(it, idempotencyKey="first"))
        self.write(it, sensitive=True)
        self.write(it, scope={"type": "PRODUCT", "name": "shop"})
        self.write(it, content=OUTDATED)
        self.write(it, content=CHANGE.format(it.mark))
        self.do(it, "memoryRemember", text=f"Never call me, {it.mark}.")
        citation = {"memory": self.shared.ids["mem"][0], "note": self.text(it)}
        self.do(it, "memoriesCite", citations=[citation])

        # What the team holds about the user, as release 0.1.0 stored it.
        team = Party(it.name, it.mark, self.team.owner, it.ids)
        scope = {"type": "USER", "name": it.name}
        friend = {"name": f"Friend {it.mark}"}
        self.write(team, scope=scope, memoryClass="RULE", enforcement=90, entities=[friend])
        proposal = self.write(team, scope=scope, propose=True)
        self.do(team, "memoryReject", id=proposal["id"], reason=self.text(it))
        self._owners |= {id: it for ids in it.ids.values() for id in ids}

    def _fill_private(self):
        it = self.private
        self._converse(it)
        self._leave_a_history(it, self.write(it, scope={"type": "AGENT", "name": "member agent"}))
        self.write(it, scope={"type": "SESSION", "name": "chat-1"})
        self.write(it, sensitive=True)
        self.write(it, collection="langgraph")
        self.write(it, collection="langgraph", content=CHANGE.format(it.mark))
        self.write(it, propose=True, entities=[{"name": f"Secret {it.mark}"}])
        self.do(it, "memoryArchive", id=self.write(it)["id"])
        secret = {"concept": {"keyword": it.mark}, "values": [self.text(it)], "sensitive": True}
        self.do(it, "factSave", input=secret)

        # A shared memory with a private past.
        redacted = self.do(self.shared, "memoryWrite", input={"content": f"Ask {it.mark}."})
        id = redacted["memory"]["id"]
        self.moments = [self.random.choice(self.moments), redacted["memory"]["createdAt"]]
        self.do(it, "memoryUpdate", id=id, input={"content": "Ask the front desk."})
        self.do(it, "memoryAddEvidence", id=id, supports=True, note=self.text(it))
        self.do(it, "memoriesCite", citations=[{"memory": id, "note": self.text(it)}])
        promotion = {"to": "RULE", "reason": self.text(it)}
        self.do(it, "memoryPromote", id=id, expectedVersion=2, input=promotion)

    def _converse(self, it):
        turns = [{"speaker": "Customer", "text": self.text(it), "externalId": n} for n in "12"]
        self.do(it, "conversationAppend", session="chat-1", turns=turns)
        self.do(it, "sessionContextUpdate", input={"session": "chat-1", "goal": self.text(it)})
        agent = self.team.agent.id if it is self.private else None
        self.do(it, "stateSet", input={"agent": agent, "key": "cart", "value": self.text(it)})

    def _leave_a_history(self, it, memory):
        self.moments.append(memory["createdAt"])
        self.do(it, "memoryUpdate", id=memory["id"], input={"content": self.text(it)})
        self.do(it, "memoryAddEvidence", id=memory["id"], supports=True, note=self.text(it))
        self.do(it, "memoriesCite", citations=[{"memory": memory["id"], "note": self.text(it)}])
        self.write(it, supersedes=memory["id"])
