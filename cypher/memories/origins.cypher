// name: with_keys
UNWIND $keys AS key
MATCH (m:AgentMemory {workspaceId: $workspace, idempotencyKey: key})
USING INDEX m:AgentMemory(workspaceId, idempotencyKey)
WHERE {{ visible.memory }}
RETURN {{ memories.fields }} AS memory

// name: within
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, idempotencyKey)
WHERE m.workspaceId = $workspace AND m.idempotencyKey STARTS WITH $keyPrefix
  AND any(source IN m.originSources WHERE source = $source OR source STARTS WITH $folder)
  AND m.status IN ['ACTIVE', 'PROPOSED'] AND {{ visible.memory }}
RETURN {{ memories.fields }} AS memory

// name: saying
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, idempotencyKey)
WHERE m.workspaceId = $workspace AND m.idempotencyKey STARTS WITH $keyPrefix
  AND any(source IN m.originSources WHERE source IN $sources)
  AND m.content IN $contents AND {{ visible.memory }}
RETURN {{ memories.fields }} AS memory

// name: save
UNWIND $rows AS row
MATCH (m:AgentMemory {workspaceId: $workspace, id: row.id})
SET m += row
RETURN collect([m.id, 'ANNOTATED']) AS touched
