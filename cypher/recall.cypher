// name: nearest
MATCH (m:AgentMemory)
SEARCH m IN (
  VECTOR INDEX memory_embedding FOR $vector
  WHERE m.workspaceId = $workspace AND m.status = 'ACTIVE'
  LIMIT 200
) SCORE AS score
WHERE true {{ conditions }}
WITH m, score ORDER BY score DESC LIMIT $limit
RETURN {{ memories.fields }} AS memory, 2 * score - 1 AS cosine
