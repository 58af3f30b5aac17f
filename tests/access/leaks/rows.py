"""For each operation and tool of a narrowed caller: requests that reach for someone's things."""

from dataclasses import dataclass, replace

from engram.domain.ids import short_id
from engram.domain.memories.memory import Status
from tests.access.leaks.workspace import EPOCH, OUTDATED, SENTENCES, Party, Workspace


@dataclass
class Reach:
    """The caller `me` reaches for the things of `party`, who may be the same."""

    workspace: Workspace
    me: Party
    party: Party

    def text(self):
        return self.workspace.text(self.me)

    def query(self):
        return self.workspace.random.choice(SENTENCES)

    def memory(self):
        return self.workspace.random.choice(self.party.ids["mem"])

    def short_id(self):
        return short_id(self.memory())

    def entity(self):
        return self.workspace.random.choice(self.party.ids["ent"])

    def every(self, prefix):
        ids = self.party.ids[prefix]
        return self.workspace.random.sample(ids, 3) if self.party is self.me else ids[:40]

    def name(self):
        return self.workspace.random.choice(["Anna", "Pro plan", "Support", "Friend", "Secret"])

    def either(self):
        return self.workspace.random.choice([{"id": self.entity()}, {"name": self.name()}])

    def turns(self):
        return [{"speaker": "Customer", "text": self.text(), "externalId": "1"}]

    @property
    def user(self):
        return self.party.name

    @property
    def scope(self):
        if self.party in self.workspace.users:
            return {"type": "USER", "name": self.user}
        is_shared = self.party is self.workspace.shared
        return {"type": "WORKSPACE"} if is_shared else {"type": "SESSION", "name": "chat-1"}

    @property
    def agent(self):
        return self.workspace.team.agent.id


def each_memory(r):
    return [("memory", {"id": id}) for id in (*r.every("mem"), r.short_id())]


def lists(r):
    filters = [{"scopes": [r.scope]}, {"entity": r.entity()}, {"session": "chat-1"}, {}]
    return [
        ("memories", {"filter": filter | {"statuses": list(Status)}, "first": 200})
        for filter in filters
    ]


def recalls(r):
    return [
        ("recall", {"query": r.query(), "limit": 50}),
        ("recall", {"query": OUTDATED}),
        ("recall", {"query": r.query(), "filter": {"scopes": [r.scope]}}),
        ("recall", {"query": r.query(), "filter": {"entity": r.entity()}}),
        *(("recall", {"query": r.query(), "asOf": at}) for at in r.workspace.moments),
    ]


def writes(r):
    return [
        ("memoryWrite", {"input": {"content": r.query(), "idempotencyKey": "first"}}),
        ("memoryWrite", {"input": {"content": r.text(), "scope": r.scope}}),
        ("memoryWrite", {"input": {"content": r.text(), "supersedes": r.memory()}}),
        ("memoryWrite", {"input": {"content": r.text(), "entities": [r.either()]}}),
    ]


def entity_lists(r):
    return [("entities", {}), ("entities", {"filter": {"search": "mark"}})]


def entity(r):
    return [("entity", {"id": id}) for id in r.every("ent")]


def user_data(r):
    return [("userData", {"user": user}) for user in (r.user, r.me.name)]


def one(root_field, arguments):
    return lambda r: [(root_field, arguments(r))]


def one_input(root_field, fields):
    return one(root_field, lambda r: {"input": fields(r)})


ROWS = {
    **dict.fromkeys(
        [f"memory.{part}" for part in ("get", "revisions", "promotions", "evidence", "citations")],
        each_memory,
    ),
    "memory.embedding": lambda r: each_memory(r) + each_memory(replace(r, party=r.me))[:1],
    "memory.near_matches": each_memory,
    "memory.list": lists,
    "memory.count": lists,
    "memory.recall": recalls,
    "memory.context": lambda r: [
        ("context", {"query": r.query(), "user": r.user, "session": "chat-1", "scopes": [r.scope]}),
        ("context", {"query": OUTDATED, "session": "chat-1"}),
    ],
    "memory.changes": one("memoryChanges", lambda r: {"after": "0"}),
    "memory.promotion_candidates": one("promotionCandidates", lambda r: {}),
    "memory.write": writes,
    "memory.write_many": lambda r: [
        ("memoriesWrite", {"inputs": [it["input"] for _, it in writes(r)[:2]]})
    ],
    "memory.remember": one("memoryRemember", lambda r: {"text": r.text(), "scope": r.scope}),
    "memory.update": lambda r: [
        ("memoryUpdate", {"id": r.memory(), "input": {"content": r.text()}, "propose": True}),
        ("memoryUpdate", {"id": r.memory(), "input": {"scope": r.scope}, "expectedVersion": 9}),
        ("memoryUpdate", {"id": r.me.ids["mem"][0], "input": {"scope": r.scope}}),
        ("memoryUpdate", {"id": r.me.ids["mem"][0], "input": {"entities": [r.either()]}}),
    ],
    "memory.archive": one("memoryArchive", lambda r: {"id": r.memory()}),
    "memory.restore": one("memoryRestore", lambda r: {"id": r.memory()}),
    "memory.erase": one("memoryErase", lambda r: {"id": r.memory()}),
    "memory.add_evidence": one(
        "memoryAddEvidence", lambda r: {"id": r.memory(), "supports": False, "note": r.text()}
    ),
    "memory.cite": one(
        "memoriesCite",
        lambda r: {"citations": [{"memory": r.memory(), "adherence": "DEVIATED"}]},
    ),
    "entity.get": entity,
    "entity.picture": entity,
    "entity.find": lambda r: [
        ("entityFind", {"name": r.name()}),
        ("entityFind", {"externalId": "crm-1"}),
    ],
    "entity.list": entity_lists,
    "entity.count": entity_lists,
    "entity.create": one_input(
        "entityCreate", lambda r: {"name": r.name(), "properties": {"note": r.text()}}
    ),
    "entity.update": lambda r: [
        ("entityUpdate", {"id": r.entity(), "input": {"description": r.text()}}),
        ("entityUpdate", {"id": r.me.ids["ent"][0], "input": {"aliases": [r.name()]}}),
    ],
    "entity.add_fact": one_input(
        "entityFactAdd", lambda r: {"entity": r.either(), "content": r.text()}
    ),
    "event.add": one_input(
        "eventAdd", lambda r: {"entity": r.either(), "content": r.text(), "occurredAt": EPOCH}
    ),
    "relation.add": one_input(
        "relationAdd", lambda r: {"source": r.either(), "type": "knows", "target": r.either()}
    ),
    "graph.traverse": lambda r: [
        ("graph", {}),
        ("graph", {"source": r.entity(), "maxDepth": 4}),
        ("graph", {"target": r.entity(), "maxDepth": 4}),
    ],
    "fact.save": lambda r: [
        ("factSave", {"input": {"concept": {"keyword": "tone"}, "values": [r.text()]}}),
        (
            "factSave",
            {"input": {"concept": {"keyword": "diet"}, "values": [r.text()], "scope": r.scope}},
        ),
    ],
    "fact.load": lambda r: [
        ("facts", {"includeOverridden": True}),
        ("facts", {"description": "mark", "scopes": [r.scope]}),
        ("facts", {"subjects": [r.entity()]}),
    ],
    "concept.save": lambda r: [
        ("conceptSave", {"input": {"keyword": keyword, "description": r.text()}})
        for keyword in ("tone", "diet")
    ],
    "concept.list": one("concepts", lambda r: {}),
    "profile.get": one("profile", lambda r: {"user": r.user}),
    "profile.update": one_input(
        "profileUpdate", lambda r: {"user": r.user, "fields": {"iban": None, "city": r.text()}}
    ),
    "session_context.get": one("sessionContext", lambda r: {"session": "chat-1"}),
    "session_context.update": lambda r: [
        ("sessionContextUpdate", {"input": {"session": "chat-1", "goal": "", "plan": [r.text()]}}),
        ("sessionContextUpdate", {"input": {"session": "chat-1", "user": r.user, "goal": "Pay"}}),
    ],
    "conversation.append": one(
        "conversationAppend", lambda r: {"session": "chat-1", "turns": r.turns(), "scope": r.scope}
    ),
    "conversation.learn": one_input(
        "conversationLearn", lambda r: {"session": "chat-1", "turns": r.turns(), "user": r.user}
    ),
    "conversation.compress": one_input(
        "conversationCompress", lambda r: {"session": "chat-1", "user": r.user}
    ),
    "learning_job.get": one("learningJob", lambda r: {"id": r.memory()}),
    "state.get": lambda r: [
        ("stateEntry", {"key": "cart", "agent": r.agent}),
        (f"/api/memory/agents/{r.agent}/kv/cart", {}),
    ],
    "state.list": lambda r: [
        ("stateEntries", {"agent": r.agent}),
        (f"/api/memory/agents/{r.agent}/kv", {}),
    ],
    "state.set": one_input(
        "stateSet", lambda r: {"agent": r.agent, "key": "cart", "value": r.text()}
    ),
    "state.delete": one("stateDelete", lambda r: {"agent": r.agent, "key": "cart"}),
    "user.data": user_data,
    "user.memories": user_data,
    "user.download": one("/api/user-data", lambda r: {"params": {"user": r.user}}),
    "user.erase": one("userErase", lambda r: {"user": r.user, "dryRun": r.party is r.me}),
    "organization.get": one("viewer", lambda r: {}),
}

TOOL_ROWS = {
    "memory_recall": lambda r: [{"query": r.query(), "limit": 50}, {"query": OUTDATED}],
    "memory_context": lambda r: [
        {"query": OUTDATED, "session": "chat-1"},
        {"query": r.query(), "user": r.user},
    ],
    "memory_write": lambda r: [
        {"content": f"Parcels are now sent with UPS instead of DHL, says {r.me.mark}."},
        {"content": r.text(), "supersedes": r.short_id()},
    ],
    "memory_remember": lambda r: [{"text": r.text()}, {"text": f"Forget that {r.query()}"}],
    "memory_forget": lambda r: [{"id": r.short_id()}, {"id": r.memory()}],
    "memory_cite": lambda r: [{"ids": [r.short_id()]}],
    "memory_propose_correction": lambda r: [{"id": r.short_id(), "content": r.text()}],
    "find_entity": lambda r: [{"name": name} for name in ("Anna", "Pro plan", "Friend", "Secret")],
    "create_entity": lambda r: [{"name": r.name(), "properties": {"note": r.text()}}],
    "add_fact": lambda r: [{"entity": r.name(), "fact": r.text()}],
    "add_relationship": lambda r: [{"source": r.name(), "relation": "knows", "target": r.name()}],
    "add_event": lambda r: [{"entity": r.name(), "event": r.text(), "date": EPOCH}],
    "update_profile": lambda r: [{"fields": {"iban": r.text()}}, {"user": r.user, "fields": {}}],
    "update_session_context": lambda r: [{"session": "chat-1", "goal": r.text()}],
}
