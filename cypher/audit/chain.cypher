// name: append
// Lists come in a map, because Neo4j plans a query anew for each size of a list.
MATCH (workspace:Workspace {id: $workspace})
CALL (workspace) {
  FILTER size($appended.records) > 0
  SET workspace.auditLength = $appended.records[-1].sequence, workspace.auditHash = $appended.records[-1].hash
  WITH workspace
  UNWIND $appended.records AS properties
  CREATE (record:AuditRecord)
  SET record = properties {.*, at: datetime(properties.at)}
}

// name: matching
MATCH (record:AuditRecord)
WHERE record.workspaceId = $workspace AND record.sequence < $before
{{ conditions }}

// name: actor
AND $actor IN [record.actorId, record.onBehalfOfId]
// name: action
AND record.action = $action
// name: outcome
AND record.outcome = $outcome
// name: target
AND record.targetId = $target
// name: since
AND record.at >= $since
// name: until
AND record.at < $until

// name: page
{{ chain.matching }}
WITH record ORDER BY record.workspaceId DESC, record.sequence DESC LIMIT $limit
RETURN record {.*, at: toString(record.at)}

// name: count
{{ chain.matching }}
RETURN count(record) AS count

// name: following
MATCH (record:AuditRecord)
WHERE record.workspaceId = $workspace AND record.sequence > $after
WITH record ORDER BY record.workspaceId, record.sequence LIMIT $limit
RETURN record {.*, at: toString(record.at)}
