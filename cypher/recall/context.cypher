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

// name: wishes
MATCH (m:AgentMemory {workspaceId: $workspace, audience: $audience})
USING INDEX m:AgentMemory(workspaceId, audience)
WHERE m.byUser AND m.kind = $kind AND m.memoryClass = 'OBSERVATION' AND m.sealed IS NULL
{{ conditions }}
WITH m ORDER BY m.createdAt DESC, m.id DESC LIMIT $limit
RETURN {{ memories.fields }} AS memory

// name: session_contexts
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, slot, status)
WHERE m.workspaceId = $workspace AND m.status = 'ACTIVE' AND m.scopeType = 'SESSION'

// name: sessions
// Of the team's sessions, one is a user's if a turn has their scope or its context names them.
RETURN COLLECT {
  MATCH (m:AgentMemory {workspaceId: $workspace, audience: $audience})
  USING INDEX m:AgentMemory(workspaceId, audience)
  WHERE m.session IS NOT NULL AND m.withinType IS NULL
  RETURN m.session AS session
  UNION
  {{ context.session_contexts }} AND m.slot STARTS WITH $anySlot AND $pair IN m.metadataPairs
  RETURN m.scopeName AS session
} AS own, EXISTS {
  MATCH (m:AgentMemory {workspaceId: $workspace, session: $session})
  USING INDEX m:AgentMemory(workspaceId, session, turnIndex)
  WHERE m.turnIndex IS NOT NULL AND m.scopeType = 'USER' AND m.withinType IS NULL
} OR EXISTS {
  {{ context.session_contexts }} AND m.slot STARTS WITH $slot AND m.metadataPairs IS NOT NULL
} AS hasUser

// name: own_turns
AND (m.session IS NULL OR m.session IN $sessions
  OR m.scopeKey = $readerScope OR m.speaker = $reader)
