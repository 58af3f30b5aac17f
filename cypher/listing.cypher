// name: matching
{{ start }}
WHERE m.workspaceId = $workspace AND m.createdAt IS NOT NULL
{{ conditions }}

// name: any_memory
MATCH (m:AgentMemory)

// name: of_entity
MATCH (:Entity {workspaceId: $workspace, id: $entity})<-[:ABOUT|MENTIONS|HAS_OBJECT]-(m)
WITH DISTINCT m

// name: after
AND m.createdAt <= $afterTime AND (m.createdAt < $afterTime OR m.id < $afterId)

// name: page
{{ listing.matching }}
WITH m ORDER BY m.createdAt DESC, m.id DESC LIMIT $limit
RETURN {{ memories.fields }} AS memory

// name: count
{{ listing.matching }}
RETURN count(m) AS count

// name: ids
{{ listing.matching }}
RETURN m.id AS id LIMIT $limit

// name: most_cited
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, citationScore)
WHERE m.workspaceId = $workspace AND m.citationScore > 0
  AND m.status = 'ACTIVE' AND m.memoryClass <> 'FACT'
WITH m ORDER BY m.citationScore DESC, m.id LIMIT $limit
RETURN {{ memories.fields }} AS memory
