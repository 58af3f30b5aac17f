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
