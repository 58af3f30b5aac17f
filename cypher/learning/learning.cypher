// name: turns
// A narrowed caller's turns are a conversation of their own, which only that user's scope joins.
MATCH (m:AgentMemory {workspaceId: $workspace, session: $session})
USING INDEX m:AgentMemory(workspaceId, session, turnIndex)
WHERE m.turnIndex IS NOT NULL AND (m.withinType IS NULL OR m.scopeKey = $scope)

// name: turns_narrowed
MATCH (m:AgentMemory {workspaceId: $workspace, audience: $ownAudience})
USING INDEX m:AgentMemory(workspaceId, audience)
WHERE m.session = $session AND m.turnIndex IS NOT NULL

// name: latest
{{ learning.turns }}
WITH m ORDER BY m.workspaceId DESC, m.session DESC, m.turnIndex DESC LIMIT $count
RETURN {{ memories.fields }} AS memory
ORDER BY memory.turnIndex

// name: by_key
UNWIND $keys AS key
MATCH (m:AgentMemory {workspaceId: $workspace, idempotencyKey: key})
USING INDEX m:AgentMemory(workspaceId, idempotencyKey)
WHERE m.session = $session AND m.turnIndex IS NOT NULL AND {{ visible.memory }}
RETURN {{ memories.fields }} AS memory

// name: join
UNWIND range(1, size($ids) - 1) AS position
MATCH (earlier:AgentMemory {workspaceId: $workspace, id: $ids[position - 1]})
MATCH (later:AgentMemory {workspaceId: $workspace, id: $ids[position]})
MERGE (earlier)-[:NEXT]->(later)
RETURN collect([earlier.id, 'REINDEXED']) + collect([later.id, 'REINDEXED']) AS touched

// name: before
{{ learning.turns }} AND m.turnIndex < $index AND m.status = 'ACTIVE'
WITH m ORDER BY m.workspaceId DESC, m.session DESC, m.turnIndex DESC LIMIT $count
RETURN {{ memories.fields }} AS memory
ORDER BY memory.turnIndex

// name: in_scope
// A session's name may be used in several scopes, and what is learned must not cross them.
{{ learning.turns }} AND m.scopeKey = $scope

// name: in_scope_narrowed
{{ learning.turns }}

// name: after
{{ learning.in_scope }} AND m.turnIndex > $index AND m.status = 'ACTIVE'
WITH m ORDER BY m.workspaceId, m.session, m.turnIndex LIMIT $count
RETURN {{ memories.fields }} AS memory
ORDER BY memory.turnIndex

// name: learned_from
{{ learning.in_scope }} AND m.turnIndex <= $index
WITH collect(m.id) AS turns, collect(DISTINCT m.audience) + ['TEAM', 'SHARED'] AS audiences
UNWIND audiences AS audience
WITH DISTINCT turns, audience
MATCH (m:AgentMemory {workspaceId: $workspace, audience: audience})
USING INDEX m:AgentMemory(workspaceId, audience)
WHERE m.derivedFrom[0] IN turns AND m.status = 'ACTIVE' AND m.kind <> 'session-context'
  AND NOT coalesce(m.sensitive, false)
  AND (m.validUntil IS NULL OR m.validUntil > $now) AND {{ visible.memory }}
WITH m ORDER BY m.id DESC LIMIT $count
RETURN {{ memories.fields }} AS memory
ORDER BY memory.id
