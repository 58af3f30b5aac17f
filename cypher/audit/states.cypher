// What the audit chain commits to. Each query returns one row, which the driver reads faster.

// name: memory
(n:AgentMemory)
// name: entity
(n:Entity)
// name: member
(n:Principal)
// name: key
(n:ApiKey)

// name: ids
MATCH {{ node }}
WHERE n.workspaceId = $workspace AND n.id > $after
WITH n ORDER BY n.workspaceId, n.id LIMIT $limit
RETURN collect(n.id) AS ids

// name: of_memory
UNWIND $ids AS id
MATCH (m:AgentMemory {workspaceId: $workspace, id: id})
LET relationEdges = CASE WHEN m.relationType IS NULL THEN [] ELSE COLLECT {
  MATCH (source)<-[:ABOUT]-(m)-[:HAS_OBJECT]->(target)
  WITH m, source, target
  MATCH (source)-[edge {memoryId: m.id}]->(target)
  RETURN DISTINCT [type(edge), edge.type]
} END
LET memory = {{ memories.fields }}
RETURN collect(memory {.*, relationEdges}) AS found

// name: of_entity
UNWIND $ids AS id
MATCH (entity:Entity {workspaceId: $workspace, id: id})
LET stored = {{ entities.fields }}
RETURN collect(stored) AS found

// name: of_member
UNWIND $ids AS id
MATCH (member:Principal {workspaceId: $workspace, id: id})
RETURN collect(member {.*}) AS found

// name: of_key
UNWIND $ids AS id
MATCH (key:ApiKey {workspaceId: $workspace, id: id})
RETURN collect(key {.*}) AS found

// name: of_policy
MATCH (workspace:Workspace {id: $workspace})
WHERE 'policy' IN $ids
RETURN collect(workspace {.*}) AS found

// name: not_upgraded
MATCH (workspace:Workspace)
WHERE workspace.deletedAt IS NULL AND NOT EXISTS {
  MATCH (record:AuditRecord {workspaceId: workspace.id, targetId: workspace.id})
  USING INDEX record:AuditRecord(workspaceId, targetId)
  WHERE record.formatVersion > 1 AND record.action IN $actions
}
RETURN workspace.id AS id
