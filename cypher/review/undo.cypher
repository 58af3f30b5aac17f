// name: changed
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, updatedAt)
WHERE m.workspaceId = $workspace AND m.updatedAt >= $since

// name: is_new
// By its versions, because an import may give a memory any time of creation.
(m.createdById = $principal AND NOT EXISTS {
  MATCH (m)-[:HAS_REVISION]->(past) WHERE past.updatedAt < $since
})

// name: written
{{ undo.changed }}
  AND m.status IN ['ACTIVE', 'PROPOSED'] AND {{ undo.is_new }}
RETURN m.id AS id ORDER BY m.id DESC

// name: displaced
// Superseded by the principal's new memories, unless another's has superseded those in turn.
EXISTS {
  MATCH (m) (()<-[:SUPERSEDES]-({createdById: $principal}))+ (last)
  WHERE last.status <> 'SUPERSEDED' AND last.updatedAt >= $since AND NOT EXISTS {
    MATCH (last)-[:HAS_REVISION]->(past) WHERE past.updatedAt < $since
  }
}

// name: altered
// Older memories that the principal edited, archived or superseded, and how each read before.
{{ undo.changed }}
  AND CASE m.status
    WHEN 'SUPERSEDED' THEN {{ undo.displaced }}
    WHEN 'ACTIVE', 'ARCHIVED' THEN m.updatedById = $principal AND m.version > 1
    ELSE false
  END
  AND NOT {{ undo.is_new }}
CALL (m) {
  MATCH (m)-[:HAS_REVISION]->(earlier)
  WHERE earlier.updatedAt < $since OR earlier.updatedById <> $principal
  RETURN earlier ORDER BY earlier.version DESC LIMIT 1
}
FILTER earlier.status = 'ACTIVE'
WITH {{ memories.fields }} AS current, earlier AS m
RETURN current, {{ history.revision_fields }} AS earlier
ORDER BY current.id DESC
