// name: expand
// It reads a workspace's index of ids, and no node that doesn't match.
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, id)
WHERE m.workspaceId = $workspace AND m.id > '' AND m.id ENDS WITH $ending
RETURN m.id AS id
