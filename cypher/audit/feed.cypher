// name: records
MATCH (record:AuditRecord)
USING INDEX record:AuditRecord(workspaceId, sequence)
WHERE record.workspaceId = $workspace AND $after < record.sequence <= $until
WITH record ORDER BY record.sequence
LET isFirst = record.commitment IS NOT NULL AND NOT EXISTS {
  MATCH (earlier:AuditRecord {workspaceId: $workspace, targetId: record.targetId})
  USING INDEX earlier:AuditRecord(workspaceId, targetId)
  WHERE earlier.commitment IS NOT NULL AND earlier.sequence < record.sequence
}
LET firstStatus = CASE WHEN isFirst THEN COLLECT {
  MATCH (:AgentMemory {workspaceId: $workspace, id: record.targetId})-[:HAS_REVISION]->{0,1}(m)
  RETURN m.status ORDER BY m.version LIMIT 1
}[0] END
RETURN record.sequence AS sequence, record.at AS at, record.targetId AS memoryId, CASE
  WHEN record.action = $erasure AND record.outcome = 'SUCCESS' THEN 'ERASED'
  WHEN firstStatus = 'PROPOSED' THEN 'PROPOSED'
  WHEN isFirst THEN 'CREATED'
  WHEN record.commitment IS NOT NULL THEN 'CHANGED'
END AS kind, EXISTS { (:AgentMemory {workspaceId: $workspace, id: record.targetId}) } AS isStored

// name: chain_lengths
UNWIND $ids AS id
MATCH (workspace:Workspace {id: id})
RETURN id, workspace.auditLength AS length
