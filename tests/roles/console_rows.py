from tests.roles.table import humans, reads


def nothing_yet(team):
    return {"principal": team.agent.id, "since": "2999-01-01T00:00:00Z"}


ROWS = {
    "sign_in.create": humans("VIEWER", lambda api, team: api.mutate("signInLinkCreate", "path")),
    "principal.preview_undo": reads(
        "ADMIN", lambda api, team: api.query("undoPreview", "archivedCount", **nothing_yet(team))
    ),
    "memory.preview_approval": humans(
        "ADMIN", lambda api, team: api.query("approvalPreview", "obstacle", id="mem_1")
    ),
    "memory.authors": reads("VIEWER", lambda api, team: api.query("authors", "name")),
    "principal.undo": humans(
        "ADMIN", lambda api, team: api.mutate("principalUndo", **nothing_yet(team))
    ),
}
