"""Who may follow changes."""

from tests.roles.table import reads

ROWS = {
    "memory.changes": reads("VIEWER", lambda api, team: api.query("memoryChanges", "cursor")),
}
