"""A GraphQL client for tests, and the people and agents of one workspace."""

import json
from contextlib import contextmanager
from functools import cached_property
from urllib.parse import quote

import httpx2
import pytest

from engram.api.graphql.schema import schema

MEMORY = """
    id version status title content memoryClass kind weight enforcement confidence source tags
    collection metadata externalId sensitive occurredAt validFrom validUntil createdAt
    scope { type name } createdBy { id name kind } onBehalfOf { id } entities { id name type }
    proposal { action reason target { id } } rejectionReason
"""
ERRORS = "userErrors { code field message }"


class Refused(Exception):
    """A top-level error, or the first of a payload's user errors."""

    def __init__(self, code, message, field=None):
        super().__init__(f"{code}: {message}")
        self.code, self.message, self.field = code, message, field


class Api:
    """One key's view of a server."""

    def __init__(self, http: httpx2.Client, key, user=None):
        self.http, self.key = http, key
        self.headers = {"Authorization": f"Bearer {key}"}
        if user is not None:
            self.headers["Engram-User"] = quote(user)

    def user(self, user):
        """The same key, narrowed by the header."""
        return Api(self.http, self.key, user)

    @property
    def url(self):
        return str(self.http.base_url).rstrip("/")

    @cached_property
    def viewer(self):
        return self.run("{ viewer { principal { id } workspace { id name } } }")

    @property
    def id(self):
        return self.viewer["principal"]["id"]

    @property
    def workspace_id(self):
        return self.viewer["workspace"]["id"]

    def post(self, document, /, **variables):
        return self.http.post(
            "/graphql",
            content=json.dumps({"query": document, "variables": variables}),
            headers=self.headers | {"Content-Type": "application/json"},
        )

    def run(self, document, /, **variables):
        """Return the value of the document's one root field, or raise `Refused`."""
        return _value_in(self.post(document, **variables))

    def ask(self, field, selection="", /, **arguments):
        """The response for one root field. Its arguments' types are looked up in the schema."""
        root = schema._schema.query_type
        if field not in root.fields:
            root, selection = schema._schema.mutation_type, f"{selection} {ERRORS}"
        variables = ", ".join(
            f"${name}: {root.fields[field].args[name].type}" for name in arguments
        )
        passed = ", ".join(f"{name}: ${name}" for name in arguments)
        head, call = (f"({variables})", f"({passed})") if arguments else ("", "")
        body = f"{{ {selection} }}" if selection.strip() else ""
        return self.post(f"{root.name.lower()}{head} {{ {field}{call} {body} }}", **arguments)

    def query(self, field, selection="", /, **arguments):
        """Return the value of one root field, or raise `Refused`."""
        return _value_in(self.ask(field, selection, **arguments))

    mutate = query

    def change(self, field, /, **arguments):
        """Run a mutation that returns a memory."""
        return self.mutate(field, f"memory {{ {MEMORY} }}", **arguments)["memory"]

    def write(self, content, **fields):
        return self.change("memoryWrite", input={"content": content, **fields})

    def write_many(self, inputs):
        selection = f"results {{ memory {{ id status }} {ERRORS} }}"
        return self.mutate("memoriesWrite", selection, inputs=inputs)["results"]

    def update(self, memory, **fields):
        return self.change("memoryUpdate", id=memory["id"], input=fields)

    def approve(self, memory, **arguments):
        return self.change(
            "memoryApprove", id=memory["id"], expectedVersion=memory["version"], **arguments
        )

    def promote(self, memory, to, **fields):
        return self.change(
            "memoryPromote",
            id=memory["id"],
            expectedVersion=memory["version"],
            input={"to": to, **fields},
        )

    def get(self, memory, selection=MEMORY):
        return self.query("memory", selection, id=memory["id"])

    def list(self, **filter):
        return self.query("memories", f"nodes {{ {MEMORY} }}", filter=filter, first=500)["nodes"]

    def count(self, **filter):
        return self.query("memories", "totalCount", filter=filter)["totalCount"]

    def recall(self, query, **arguments):
        """The contents of the hits, best first."""
        found = self.query("recall", "hits { memory { content } }", query=query, **arguments)
        return [hit["memory"]["content"] for hit in found["hits"]]

    def audit(self, **filter):
        selection = "nodes { action outcome targetId actor { id } onBehalfOf { id } }"
        return self.query("auditRecords", selection, filter=filter, first=500)["nodes"]

    def verify(self, **arguments):
        selection = "intact checked problem checkpoint { length hash }"
        return self.query("auditVerification", selection, **arguments)


def _value_in(response):
    body = response.json()
    for error in body.get("errors", ()):
        extensions = error["extensions"]
        raise Refused(extensions["code"], error["message"], extensions.get("field"))
    [value] = body["data"].values()
    for error in value.get("userErrors", ()) if isinstance(value, dict) else ():
        raise Refused(error["code"], error["message"], error["field"])
    return value


class Team:
    """A workspace, with a key for each role that is created when a test first uses it."""

    def __init__(self, owner: Api):
        self.owner = owner

    def add(self, role, kind="USER", *, name=None, on_behalf_of=None):
        member = {"name": name or f"{role} {kind}".lower(), "kind": kind, "role": role}
        added = self.owner.mutate("memberAdd", "member { principal { id } }", input=member)
        key = {
            "principal": added["member"]["principal"]["id"],
            "onBehalfOf": on_behalf_of and on_behalf_of.id,
        }
        return Api(self.owner.http, self.owner.mutate("keyCreate", "secret", input=key)["secret"])

    def key_of(self, api, **terms):
        """Another key of the same member, such as one that is bound to a `user`."""
        key = self.owner.mutate("keyCreate", "secret", input={"principal": api.id, **terms})
        return Api(self.owner.http, key["secret"])

    def set_policy(self, **changes):
        self.owner.mutate("policyUpdate", input=changes)

    @cached_property
    def admin(self):
        return self.add("ADMIN")

    @cached_property
    def member(self):
        return self.add("MEMBER")

    @cached_property
    def viewer(self):
        return self.add("VIEWER")

    @cached_property
    def agent(self):
        """A member agent that acts for the owner."""
        return self.add("MEMBER", "AGENT", on_behalf_of=self.owner)


def new_team(owner: Api, name="Team"):
    return Team(Api(owner.http, owner.mutate("workspaceCreate", "ownerKey", name=name)["ownerKey"]))


@contextmanager
def refused(code, field=None):
    with pytest.raises(Refused) as caught:
        yield caught
    assert caught.value.code == code, caught.value
    assert field in (None, caught.value.field), caught.value
