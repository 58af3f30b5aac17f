// A query that writes returns `touched`: a list of [id, touch], as `Touch` names them.

// name: append
{{ chain.append }}
CALL (workspace) {
  FILTER size($appended.entries) > 0
  SET workspace.logPosition = $appended.entries[-1][1]
  WITH workspace
  UNWIND $appended.entries AS entry
  CREATE (:ChangeLogEntry {
    workspaceId: $workspace, previous: entry[0], position: entry[1], targetId: entry[2],
    touch: entry[3], at: datetime(entry[4])
  })
}

// name: heads
UNWIND $ids AS id
MATCH (workspace:Workspace {id: id})
RETURN id, coalesce(workspace.logPosition, 0) AS position, workspace.auditLength AS length

// name: since
OPTIONAL MATCH (workspace:Workspace {id: $workspace})
LET head = coalesce(workspace.logPosition, 0)
RETURN head, $after IN [0, head] OR EXISTS {
  (:ChangeLogEntry {workspaceId: $workspace, position: $after})
} AS isKnown, COLLECT {
  MATCH (entry:ChangeLogEntry)
  WHERE entry.workspaceId = $workspace AND entry.position > $after
  WITH entry ORDER BY entry.workspaceId, entry.position LIMIT $limit
  RETURN [entry.previous, entry.position, entry.targetId, entry.touch, toString(entry.at)]
} AS entries

// name: entity_erased
// What the erasure of `entity` touches. Read it before the entity is deleted.
[[entity.id, 'ENTITY']] + [(entity)<-[:ABOUT|MENTIONS|HAS_OBJECT]-(of) | [of.id, 'DETACHED']]
