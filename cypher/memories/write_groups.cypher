// What varies in size comes in one map, because Neo4j plans a query anew for each size of a list.

// name: look_up
// All that each write is judged by. Under the lock, no commit is seen in part.
// A write whose key has ended gets no row.
replan=skip
{{ workspaces.take_lock }}
UNWIND $group.writes AS asked
LET entities = COLLECT { {{ entity_lookup.known_to_asker }} }
LET related = COLLECT { {{ memories.related_for_asker }} }
MATCH (key:ApiKey {workspaceId: $workspace, id: asked.keyId})
{{ members.actor }}, asked.number AS number, entities, related

// name: store
// It does nothing, and returns no row, if the workspace has changed since `look_up`.
replan=skip
{{ workspaces.take_lock }}
MATCH (workspace:Workspace {id: $workspace})
WHERE workspace.auditHash = $group.auditHash
  AND coalesce(workspace.logPosition, 0) = $group.logPosition
  AND workspace.deletedAt IS NULL AND workspace.isRestoring IS NULL
CALL () {
  UNWIND $group.rows AS row
  {{ memories.create }}
}
{{ change_log.append }}
RETURN true AS stored
