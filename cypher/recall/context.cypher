// name: rules
// A rule that was confirmed as a FACT keeps its enforcement.
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, enforcement)
WHERE m.workspaceId = $workspace AND m.enforcement > 0 AND m.sealed IS NULL
{{ conditions }}
LET binds = m.enforcement >= $enforcement OR m.weight = 'CRITICAL'
ORDER BY binds DESC, m.weight = 'CRITICAL' DESC,
  CASE WHEN binds THEN m.enforcement ELSE vector.similarity.cosine(m.embedding, $vector) END DESC,
  m.createdAt, m.id
WITH collect(m) AS rules
RETURN size(rules) AS count, COLLECT {
  UNWIND rules[..$limit] AS m
  RETURN {{ memories.fields }}
} AS memories
