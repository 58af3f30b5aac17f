"""The role table, through the Python client, the command line and MCP."""

from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cache, cached_property
from uuid import uuid4

import pytest

from engram import Engram, EngramError
from engram.client.api import Api
from engram.client.tools import TOOLS
from tests.roles.table import ROLES, all_rows
from tests.support.api import Refused
from tests.support.cli import Cli
from tests.support.mcp import over_http

ROWS = all_rows()
LATER = datetime(2100, 1, 1, tzinfo=UTC)


def text():
    return f"Note {uuid4().hex}"


class Props:
    """Made for the actor who is allowed. Those who are refused reach for the same things."""

    def __init__(self, team, author):
        self.team, self._author = team, author

    @cached_property
    def memory(self):
        return self._author.write(text())["id"]

    @cached_property
    def archived(self):
        return self._author.change("memoryArchive", id=self.memory)["id"]

    @cached_property
    def proposal(self):
        return self._author.write(text(), propose=True)["id"]

    @cached_property
    def session(self):
        self._author.mutate("conversationAppend", session="s", turns=turns())
        return "s"

    @cached_property
    def rule(self):
        return self._author.write(text(), memoryClass="RULE")["id"]

    @cached_property
    def entities(self):
        created = (
            self._author.mutate("entityCreate", "entity { id }", input={"name": text()})
            for _ in "ab"
        )
        return [payload["entity"]["id"] for payload in created]

    @cached_property
    def member(self):
        return self.team.add("VIEWER").id

    @cached_property
    def key(self):
        return self.team.owner.mutate("keyCreate", "key { id }", input={"principal": self.member})[
            "key"
        ]["id"]


def unconfirmed(attempt):
    """Gets past the gate, and stops short of destroying the workspace that other rows need."""
    try:
        attempt("Another name")
    except (Refused, EngramError) as refusal:
        if refusal.field != "confirmName":
            raise


def turns():
    return [{"speaker": "Ann", "text": text()}]


CLIENT = {
    "add_event": ("event.add", lambda e, p: e.add_event("Acme", text(), LATER)),
    "add_evidence": ("memory.add_evidence", lambda e, p: e.add_evidence(p.memory, supports=True)),
    "add_fact": ("entity.add_fact", lambda e, p: e.add_fact("Acme", text())),
    "add_member": ("member.add", lambda e, p: e.add_member("Ann")),
    "add_relation": ("relation.add", lambda e, p: e.add_relation("Acme", "uses", text())),
    "append_turns": ("conversation.append", lambda e, p: e.append_turns("s", turns())),
    "approve": ("memory.approve", lambda e, p: e.approve(p.proposal, 1, kind="gotcha")),
    "archive": ("memory.archive", lambda e, p: e.archive(p.memory)),
    "audit_records": ("audit.list", lambda e, p: next(e.audit_records(action="member.add"))),
    "changes": ("memory.changes", lambda e, p: e.changes("0", 20)),
    "cite": ("memory.cite", lambda e, p: e.cite(p.memory)),
    "concepts": ("concept.list", lambda e, p: e.concepts()),
    "consolidate": ("memory.consolidate", lambda e, p: e.consolidate(dry_run=True)),
    "context": ("memory.context", lambda e, p: e.context("notes")),
    "count": ("memory.count", lambda e, p: e.count()),
    "create_entity": ("entity.create", lambda e, p: e.create_entity(text())),
    "create_key": ("key.create", lambda e, p: e.create_key(p.member)),
    "create_organization": ("organization.create", lambda e, p: e.create_organization("New")),
    "create_workspace": ("workspace.create", lambda e, p: e.create_workspace("New")),
    "delete_state": ("state.delete", lambda e, p: e.delete_state("key")),
    "delete_workspace": ("workspace.delete", lambda e, p: unconfirmed(e.delete_workspace)),
    "demote": ("memory.demote", lambda e, p: e.demote(p.rule, 1, "OBSERVATION")),
    "download_user_data": ("user.data", lambda e, p: e.download_user_data("u-1")),
    "end_users": ("user.list", lambda e, p: list(e.end_users())),
    "entities": ("entity.list", lambda e, p: list(e.entities(search="acme"))),
    "entity": ("entity.picture", lambda e, p: e.entity(p.entities[0])),
    "erase": ("memory.erase", lambda e, p: e.erase(p.memory)),
    "erase_entity": ("entity.erase", lambda e, p: e.erase_entity(p.entities[0])),
    "erase_matching": ("memory.erase_matching", lambda e, p: e.erase_matching({"kinds": ["x"]})),
    "erase_user": ("user.erase", lambda e, p: e.erase_user("u-1")),
    "erase_workspace": ("workspace.erase", lambda e, p: unconfirmed(e.erase_workspace)),
    "explain": ("memory.recall", lambda e, p: e.explain("notes")),
    "facts": ("fact.load", lambda e, p: e.facts()),
    "find_entity": ("entity.find", lambda e, p: e.find_entity("Acme")),
    "get": ("memory.get", lambda e, p: e.get(p.memory)),
    "get_state": ("state.get", lambda e, p: e.get_state("key")),
    "graph": ("graph.traverse", lambda e, p: e.graph(type="uses")),
    "history": ("memory.revisions", lambda e, p: e.history(p.archived)),
    "invite_member": ("member.invite", lambda e, p: e.invite_member(f"{uuid4()}@example.com")),
    "keys": ("key.list", lambda e, p: list(e.keys())),
    "learn": ("conversation.learn", lambda e, p: e.learn("s", turns())),
    "learn_in_background": ("conversation.learn", lambda e, p: e.learn_in_background("s", turns())),
    "learning_job": ("learning_job.get", lambda e, p: e.learning_job("job_0")),
    "compress": ("conversation.compress", lambda e, p: e.compress(p.session)),
    "members": ("member.list", lambda e, p: e.members()),
    "memories": ("memory.list", lambda e, p: list(e.memories())),
    "merge_entity": (
        "entity.merge",
        lambda e, p: e.merge_entity(p.entities[0], into=p.entities[1]),
    ),
    "near_matches": ("near_match.list", lambda e, p: e.near_matches()),
    "overview": ("overview.get", lambda e, p: e.overview()),
    "profile": ("profile.get", lambda e, p: e.profile("u-1")),
    "promote": ("memory.promote", lambda e, p: e.promote(p.memory, 1, "FACT")),
    "promotion_candidates": ("memory.promotion_candidates", lambda e, p: e.promotion_candidates()),
    "recall": ("memory.recall", lambda e, p: e.recall("notes", as_of=LATER)),
    "reject": ("memory.reject", lambda e, p: e.reject(p.proposal)),
    "remember": ("memory.remember", lambda e, p: e.remember(text())),
    "remove_member": ("member.remove", lambda e, p: e.remove_member(p.member)),
    "resolve_near_match": (
        "near_match.resolve",
        lambda e, p: e.resolve_near_match(p.rule, p.memory, "KEEP_BOTH"),
    ),
    "restore": ("memory.restore", lambda e, p: e.restore(p.archived)),
    "revoke_key": ("key.revoke", lambda e, p: e.revoke_key(p.key)),
    "save_concept": ("concept.save", lambda e, p: e.save_concept(text())),
    "save_fact": ("fact.save", lambda e, p: e.save_fact("tone", text())),
    "session_context": ("session_context.get", lambda e, p: e.session_context("s")),
    "set_role": ("member.set_role", lambda e, p: e.set_role(p.member, "MEMBER")),
    "set_state": ("state.set", lambda e, p: e.set_state("key", 1)),
    "state_entries": ("state.list", lambda e, p: list(e.state_entries())),
    "undo": ("principal.undo", lambda e, p: e.undo(p.member, LATER)),
    "undo dry_run": ("principal.preview_undo", lambda e, p: e.undo(p.member, LATER, dry_run=True)),
    "update": ("memory.update", lambda e, p: e.update(p.memory, kind="gotcha")),
    "update_entity": ("entity.update", lambda e, p: e.update_entity(p.entities[0], priority=1)),
    "update_policy": ("policy.update", lambda e, p: e.update_policy(redact_secrets=True)),
    "update_profile": ("profile.update", lambda e, p: e.update_profile("u-1", {"a": text()})),
    "update_session_context": (
        "session_context.update",
        lambda e, p: e.update_session_context("s", goal=text()),
    ),
    "user_data": ("user.data", lambda e, p: e.user_data("u-1")),
    "verify_audit": ("audit.verify", lambda e, p: e.verify_audit()),
    "viewer": ("organization.get", lambda e, p: e.viewer()),
    "workspaces": ("workspace.list", lambda e, p: e.workspaces()),
    "write": ("memory.write", lambda e, p: e.write(text())),
    "write_many": ("memory.write_many", lambda e, p: e.write_many([{"content": text()}])),
}

COMMANDS = {
    "archive": ("memory.archive", lambda p: [p.memory]),
    "audit list": ("audit.list", lambda p: []),
    "audit verify": ("audit.verify", lambda p: []),
    "consolidate": ("memory.consolidate", lambda p: ["--dry-run"]),
    "context": ("memory.context", lambda p: ["notes"]),
    "demote": ("memory.demote", lambda p: [p.rule, "--to", "OBSERVATION"]),
    "erase": ("memory.erase", lambda p: [p.memory, "--yes"]),
    "keys create": ("key.create", lambda p: [p.member]),
    "keys list": ("key.list", lambda p: []),
    "keys revoke": ("key.revoke", lambda p: [p.key]),
    "list": ("memory.list", lambda p: []),
    "members add": ("member.add", lambda p: ["Ann"]),
    "members invite": ("member.invite", lambda p: [f"{uuid4()}@example.com"]),
    "members list": ("member.list", lambda p: []),
    "members remove": ("member.remove", lambda p: [p.member]),
    "members set-role": ("member.set_role", lambda p: [p.member, "MEMBER"]),
    "organizations create": ("organization.create", lambda p: ["New"]),
    "promote": ("memory.promote", lambda p: [p.memory, "--to", "RULE"]),
    "recall": ("memory.recall", lambda p: ["notes"]),
    "remember": ("memory.remember", lambda p: [text()]),
    "review approve": ("memory.approve", lambda p: [p.proposal]),
    "review candidates": ("memory.promotion_candidates", lambda p: []),
    "review list": ("memory.list", lambda p: []),
    "review reject": ("memory.reject", lambda p: [p.proposal]),
    "show": ("memory.get", lambda p: [p.memory]),
    "users erase": ("user.erase", lambda p: ["u-1", "--yes"]),
    "users list": ("user.list", lambda p: []),
    "users show": ("user.data", lambda p: ["u-1"]),
    "whoami": ("organization.get", lambda p: []),
    "workspaces create": ("workspace.create", lambda p: ["New"]),
    "workspaces list": ("workspace.list", lambda p: []),
    "write": ("memory.write", lambda p: [text()]),
}

TOOL_CALLS = {
    "add_event": ("event.add", lambda p: {"entity": "Acme", "event": text(), "date": "2026-03-01"}),
    "add_fact": ("entity.add_fact", lambda p: {"entity": "Acme", "fact": text()}),
    "add_relationship": (
        "relation.add",
        lambda p: {"source": "Acme", "relation": "uses", "target": text()},
    ),
    "create_entity": ("entity.create", lambda p: {"name": text()}),
    "find_entity": ("entity.find", lambda p: {"name": "Acme"}),
    "memory_cite": ("memory.cite", lambda p: {"ids": [p.memory]}),
    "memory_context": ("memory.context", lambda p: {"query": "notes"}),
    "memory_forget": ("memory.archive", lambda p: {"id": p.memory}),
    "memory_propose_correction": ("memory.update", lambda p: {"id": p.memory, "content": text()}),
    "memory_recall": ("memory.recall", lambda p: {"query": "notes"}),
    "memory_remember": ("memory.remember", lambda p: {"text": text()}),
    "memory_write": ("memory.write", lambda p: {"content": text()}),
    "update_profile": ("profile.update", lambda p: {"user": "u-2", "fields": {"a": text()}}),
    "update_session_context": (
        "session_context.update",
        lambda p: {"session": "t", "goal": text()},
    ),
}


class Cast:
    """A team and its actors, weakest first, each with a connection that stays open."""

    def __init__(self, team, stack):
        self.team = team
        delegated = team.add("OWNER", "AGENT", on_behalf_of=team.viewer)
        self._actors = [(delegated, "VIEWER", "AGENT")] + [
            (team.add(role, kind), role, kind) for role in ROLES for kind in ("AGENT", "USER")
        ]
        self.client = cache(lambda api: stack.enter_context(Engram(api.url, api.key)))
        self.mcp = cache(lambda api: stack.enter_context(over_http(api)))

    def check(self, operation, attempt):
        """All outside the row are refused and audited, and the weakest inside it gets through."""
        row = ROWS[operation]
        denied = [api for api, *standing in self._actors if not row.allows(*standing)]
        allowed = next(api for api, *standing in self._actors if row.allows(*standing))
        props = Props(self.team, allowed if row.least_role == "MEMBER" else self.team.owner)
        before = len(self._denials(operation))

        for api in denied:
            with pytest.raises((Refused, EngramError)) as caught:
                attempt(api, props)
            assert caught.value.code == "FORBIDDEN"
        attempt(allowed, props)

        assert len(self._denials(operation)) - before == (len(denied) if row.writes else 0)

    def _denials(self, operation):
        return self.team.owner.audit(action=operation, outcome="DENIED")


@pytest.fixture(scope="module")
def cast(server):
    with ExitStack() as stack:
        yield Cast(server.new_team(), stack)


def test_every_call_and_tool_has_a_row():
    calls = {name for name in dir(Api) if not name.startswith("_")}

    assert calls - set(CLIENT) == {"graphql", "policy"}
    assert set(TOOL_CALLS) == set(TOOLS)


@pytest.mark.parametrize("call", CLIENT)
def test_the_client(cast, call):
    operation, attempt = CLIENT[call]

    cast.check(operation, lambda api, props: attempt(cast.client(api), props))


@pytest.mark.parametrize("command", COMMANDS)
def test_the_command_line(cast, command):
    operation, arguments = COMMANDS[command]

    cast.check(operation, lambda api, props: Cli(api).json(*command.split(), *arguments(props)))


@pytest.mark.parametrize("tool", TOOL_CALLS)
def test_mcp(cast, tool):
    operation, arguments = TOOL_CALLS[tool]

    cast.check(operation, lambda api, props: cast.mcp(api)(tool, **arguments(props)))
