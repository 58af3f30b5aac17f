from uuid import uuid4

from tests.roles.table import humans, reads, writes
from tests.support.api import Refused


def text():
    return f"Note {uuid4().hex}"


def own(api, team):
    """A memory that the caller wrote, or the owner's if the caller may not write."""
    is_viewer = api.query("viewer", "role")["role"] == "VIEWER"
    return (team.owner if is_viewer else api).write(text())


def history(selection):
    return reads("VIEWER", lambda api, team: api.get(team.owner.write("Read me."), selection))


def restore(api, team):
    memory = own(api, team)
    api.change("memoryRestore", id=team.owner.change("memoryArchive", id=memory["id"])["id"])


def demote(api, team):
    rule = team.owner.write(text(), memoryClass="RULE")
    api.change("memoryDemote", id=rule["id"], expectedVersion=1, input={"to": "OBSERVATION"})


def revoke(api, team):
    key = team.owner.mutate("keyCreate", "key { id }", input={"principal": team.viewer.id})["key"]
    api.mutate("keyRevoke", id=key["id"])


def unconfirmed(mutation):
    """Gets past the gate, and stops short of destroying the workspace that other rows need."""

    def attempt(api, team):
        try:
            api.mutate(mutation, confirmName="Another name")
        except Refused as refusal:
            if refusal.field != "confirmName":
                raise

    return humans("OWNER", attempt)


def proposal(team):
    return team.owner.write(text(), propose=True)


ROWS = {
    "memory.get": history("id"),
    "memory.revisions": history("revisions { replacedAt }"),
    "memory.promotions": history("promotions { at }"),
    "memory.embedding": history("embedding"),
    "memory.evidence": history("evidence { at }"),
    "memory.citations": history("citations { at }"),
    "memory.list": reads("VIEWER", lambda api, team: api.list(kinds=["none"])),
    "memory.count": reads("VIEWER", lambda api, team: api.count()),
    "memory.recall": reads("VIEWER", lambda api, team: api.recall("anything")),
    "memory.promotion_candidates": reads(
        "VIEWER", lambda api, team: api.query("promotionCandidates", "id")
    ),
    "memory.write": writes("MEMBER", lambda api, team: api.write(text())),
    "memory.write_many": writes("MEMBER", lambda api, team: api.write_many([{"content": text()}])),
    "memory.update": writes("MEMBER", lambda api, team: api.update(own(api, team), kind="x")),
    "memory.archive": writes(
        "MEMBER", lambda api, team: api.change("memoryArchive", id=own(api, team)["id"])
    ),
    "memory.restore": writes("MEMBER", restore),
    "memory.add_evidence": writes(
        "MEMBER",
        lambda api, team: api.change("memoryAddEvidence", id=own(api, team)["id"], supports=True),
    ),
    "memory.cite": writes(
        "MEMBER",
        lambda api, team: api.mutate("memoriesCite", citations=[{"memory": own(api, team)["id"]}]),
    ),
    "memory.erase": humans(
        "MEMBER", lambda api, team: api.mutate("memoryErase", id=own(api, team)["id"])
    ),
    "memory.erase_matching": humans(
        "ADMIN", lambda api, team: api.mutate("memoriesErase", filter={"kinds": ["none"]})
    ),
    "memory.approve": humans("ADMIN", lambda api, team: api.approve(proposal(team))),
    "memory.reject": humans(
        "ADMIN", lambda api, team: api.change("memoryReject", id=proposal(team)["id"])
    ),
    "memory.promote": humans(
        "ADMIN", lambda api, team: api.promote(team.owner.write(text()), "FACT")
    ),
    "memory.demote": humans("ADMIN", demote),
    "audit.list": reads("ADMIN", lambda api, team: api.audit(action="none")),
    "audit.count": reads("ADMIN", lambda api, team: api.query("auditRecords", "totalCount")),
    "audit.verify": reads("ADMIN", lambda api, team: api.verify()),
    # Any member may look up a name, but GraphQL does so only for the audit log.
    "principal.get": reads("ADMIN", lambda api, team: api.audit(action="member.add")),
    "member.list": reads("ADMIN", lambda api, team: api.query("members", "role")),
    "member.add": humans("ADMIN", lambda api, team: api.mutate("memberAdd", input={"name": "A"})),
    "member.invite": humans(
        "ADMIN", lambda api, team: api.mutate("memberInvite", input={"email": f"{api.id}@a.test"})
    ),
    "member.set_role": humans(
        "ADMIN", lambda api, team: api.mutate("memberSetRole", id=team.viewer.id, role="VIEWER")
    ),
    "member.remove": humans(
        "ADMIN", lambda api, team: api.mutate("memberRemove", id=team.add("VIEWER").id)
    ),
    "key.list": reads("ADMIN", lambda api, team: api.query("keys", "nodes { id }")),
    "key.count": reads("ADMIN", lambda api, team: api.query("keys", "totalCount")),
    "key.create": humans(
        "ADMIN", lambda api, team: api.mutate("keyCreate", input={"principal": team.viewer.id})
    ),
    "key.revoke": humans("ADMIN", revoke),
    "policy.update": humans("ADMIN", lambda api, team: api.mutate("policyUpdate", input={})),
    "organization.get": reads("VIEWER", lambda api, _: api.query("viewer", "organization { id }")),
    "organization.create": humans(
        "OWNER", lambda api, team: api.mutate("organizationCreate", name="New")
    ),
    "workspace.list": reads("ADMIN", lambda api, team: api.query("workspaces", "id")),
    "workspace.create": humans("OWNER", lambda api, _: api.mutate("workspaceCreate", name="New")),
    "workspace.erase": unconfirmed("workspaceErase"),
    "workspace.delete": unconfirmed("workspaceDelete"),
}
