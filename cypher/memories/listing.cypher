// name: matching
{{ start }}
{{ conditions }}

// name: any_memory
// An index of several properties serves only a query that has a condition on each.
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, status, createdAt, id, memoryClass, kind, weight, createdById)
WHERE m.workspaceId = $workspace AND m.createdAt IS NOT NULL AND m.id IS NOT NULL
  AND m.memoryClass IS NOT NULL AND m.kind IS NOT NULL AND m.weight IS NOT NULL
  AND m.createdById IS NOT NULL

// name: any_memory_narrowed
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, audience)
WHERE m.workspaceId = $workspace

// name: of_external_id
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, externalId)
WHERE m.workspaceId = $workspace

// name: of_entity
MATCH (:Entity {workspaceId: $workspace, id: $entity})<-[:ABOUT|MENTIONS|HAS_OBJECT]-(m)
WITH DISTINCT m
WHERE m.workspaceId = $workspace

// name: after
// With OR, the planner would read a second index whole.
AND m.createdAt <= $afterTime AND CASE m.createdAt WHEN $afterTime THEN m.id < $afterId ELSE true END

// name: page
{{ listing.matching }}
WITH m ORDER BY {{ order }} m.createdAt DESC, m.id DESC LIMIT $limit
// Or the planner would read some of the fields for every memory that it looks at.
WITH collect(m) AS page
UNWIND page AS m
RETURN {{ memories.fields }} AS memory

// name: in_index_order
m.workspaceId DESC, m.status DESC,

// name: count
{{ listing.matching }}
RETURN count(m) AS count

// name: ids
{{ listing.matching }}
RETURN m.id AS id LIMIT $limit

// name: cited
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, citationScore)
WHERE m.workspaceId = $workspace AND m.citationScore > 0
  AND m.status = 'ACTIVE' AND m.memoryClass <> 'FACT' AND {{ visible.memory }}

// name: most_cited
{{ listing.cited }}
WITH m ORDER BY m.workspaceId DESC, m.citationScore DESC, m.id LIMIT $limit
RETURN {{ memories.fields }} AS memory
