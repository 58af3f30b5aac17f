// name: latest
MATCH (m:AgentMemory {workspaceId: $workspace, session: $session})
USING INDEX m:AgentMemory(workspaceId, session, turnIndex)
WHERE m.turnIndex IS NOT NULL
WITH m ORDER BY m.workspaceId DESC, m.session DESC, m.turnIndex DESC LIMIT $count
RETURN {{ memories.fields }} AS memory
ORDER BY memory.turnIndex

// name: by_key
UNWIND $keys AS key
MATCH (m:AgentMemory {workspaceId: $workspace, idempotencyKey: key})
USING INDEX m:AgentMemory(workspaceId, idempotencyKey)
WHERE m.session = $session AND m.turnIndex IS NOT NULL
RETURN {{ memories.fields }} AS memory

// name: join
UNWIND range(1, size($ids) - 1) AS position
MATCH (earlier:AgentMemory {workspaceId: $workspace, id: $ids[position - 1]})
MATCH (later:AgentMemory {workspaceId: $workspace, id: $ids[position]})
MERGE (earlier)-[:NEXT]->(later)
