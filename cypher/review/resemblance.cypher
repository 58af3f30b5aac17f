// name: nearest
UNWIND range(0, size($vectors) - 1) AS position
CALL (position) {
  WITH $vectors[position] AS vector, $compared[position] AS audiences
  MATCH (m:AgentMemory)
  SEARCH m IN (
    VECTOR INDEX memory_embedding FOR vector
    WHERE m.workspaceId = $workspace AND m.status = 'ACTIVE' AND m.memoryClass IN ['RULE', 'FACT']
      AND m.audience IN audiences
    LIMIT 10
  ) SCORE AS score
  RETURN m.id AS id, 2 * score - 1 AS cosine
  ORDER BY score DESC LIMIT 1
}
RETURN position, id, cosine

// name: settled
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, status, memoryClass)
WHERE m.workspaceId = $workspace AND m.status = 'ACTIVE' AND m.memoryClass IN ['RULE', 'FACT']
  AND m.embedding IS NOT NULL
RETURN m.id AS id, m.embedding AS vector, m.audience AS audience LIMIT $limit
