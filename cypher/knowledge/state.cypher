// name: agents
// A removed member's state can still be reached, but only by id.
MATCH (member:Principal)
WHERE member.workspaceId = $workspace AND member.id IS NOT NULL
  AND (member.id = $agent OR (member.name = $agent AND member.removedAt IS NULL))
RETURN member.id AS id

// name: fields
entry {.*, updatedAt: toString(entry.updatedAt)}

// name: get
MATCH (entry:StateEntry {
  workspaceId: $workspace, audience: $ownAudience, agentId: $agentId, key: $key
})
RETURN {{ state.fields }} AS entry

// name: following
MATCH (entry:StateEntry)
USING INDEX entry:StateEntry(workspaceId, audience, agentId, key)
WHERE entry.workspaceId = $workspace AND entry.audience = $ownAudience
  AND entry.agentId = $agentId AND entry.key > $after

// name: page
{{ state.following }}
WITH entry ORDER BY entry.workspaceId, entry.audience, entry.agentId, entry.key LIMIT $limit
RETURN {{ state.fields }} AS entry

// name: of_users
MATCH (entry:StateEntry)
WHERE entry.workspaceId = $workspace AND entry.id > $after AND entry.user IS NOT NULL
WITH entry ORDER BY entry.workspaceId, entry.id LIMIT $limit
RETURN {{ state.fields }} AS entry

// name: count
{{ state.following }}
RETURN count(entry) AS count

// name: save
UNWIND $rows AS row
MERGE (entry:StateEntry {workspaceId: $workspace, id: row.id})
SET entry = row

// name: delete
MATCH (entry:StateEntry {workspaceId: $workspace, id: $id})
DELETE entry
