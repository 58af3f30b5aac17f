// name: review_backlog
MATCH (workspace:Workspace)
WHERE workspace.deletedAt IS NULL
RETURN sum(COUNT {
  MATCH (m:AgentMemory {workspaceId: workspace.id, status: 'PROPOSED'})
  USING INDEX m:AgentMemory(workspaceId, status, memoryClass)
  WHERE m.memoryClass IS NOT NULL
}) AS count
