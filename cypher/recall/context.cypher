// name: binding
// A rule that was confirmed as a FACT keeps its enforcement.
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, enforcement)
WHERE m.workspaceId = $workspace AND m.enforcement > 0
  AND (m.enforcement >= $enforcement OR m.weight = 'CRITICAL') AND m.sealed IS NULL
{{ conditions }}
WITH m ORDER BY m.weight = 'CRITICAL' DESC, m.enforcement DESC, m.createdAt, m.id
WITH collect(m) AS rules
RETURN size(rules) AS count, COLLECT {
  UNWIND rules[..$limit] AS m
  RETURN {{ memories.fields }}
} AS memories
