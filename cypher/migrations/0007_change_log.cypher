CREATE CONSTRAINT change_log_position IF NOT EXISTS
FOR (n:ChangeLogEntry) REQUIRE (n.workspaceId, n.position) IS UNIQUE;
// The feed's cursors were the numbers of audit records. Each becomes a position of the log.
MATCH (workspace:Workspace) WHERE coalesce(workspace.logPosition, 0) < workspace.auditLength
LIMIT 20
SET workspace.locked = true
REMOVE workspace.locked
WITH workspace
LET done = coalesce(workspace.logPosition, 0)
FILTER done < workspace.auditLength
LET through = CASE WHEN workspace.auditLength < done + 2000 THEN workspace.auditLength
                   ELSE done + 2000 END
SET workspace.logPosition = through
WITH workspace.id AS ownId, done, through
CALL (ownId, done, through) {
  MATCH (record:AuditRecord)
  USING INDEX record:AuditRecord(workspaceId, sequence)
  WHERE record.workspaceId = ownId AND done < record.sequence <= through
  LET isFirst = record.commitment IS NOT NULL AND NOT EXISTS {
    MATCH (earlier:AuditRecord {workspaceId: ownId, targetId: record.targetId})
    USING INDEX earlier:AuditRecord(workspaceId, targetId)
    WHERE earlier.commitment IS NOT NULL AND earlier.sequence < record.sequence
  }
  LET firstStatus = CASE WHEN isFirst THEN COLLECT {
    MATCH (:AgentMemory {workspaceId: ownId, id: record.targetId})-[:HAS_REVISION]->{0,1}(m)
    RETURN m.status ORDER BY m.version LIMIT 1
  }[0] END
  CREATE (:ChangeLogEntry {
    workspaceId: ownId, previous: record.sequence - 1, position: record.sequence,
    targetId: record.targetId, at: record.at,
    touch: CASE
      WHEN record.action = 'memory.erase' AND record.outcome = 'SUCCESS' THEN 'ERASED'
      WHEN firstStatus = 'PROPOSED' THEN 'PROPOSED'
      WHEN isFirst THEN 'CREATED'
      WHEN record.commitment IS NOT NULL THEN 'REVISED'
    END
  })
}
RETURN DISTINCT true AS again;
// The audit chain commits to entities too, and must reveal nothing about an erased one.
MATCH (entity:Entity) WHERE entity.workspaceId IS NOT NULL AND entity.salt IS NULL
LIMIT 20000
SET entity.salt = randomUUID()
RETURN DISTINCT true AS again;
