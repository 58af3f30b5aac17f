// name: revision_fields
// A revision `m`, in the shape of `memories.fields`.
m {
  .*, embedding: null, terms: null, contextTerms: null, metadataPairs: null, name: null,
  entities: COLLECT {
    UNWIND m.entityIds AS entityId
    MATCH (entity:Entity {workspaceId: $workspace, id: entityId})
    RETURN entity {.id, .name, .type, .user, link: 'MENTIONS'}
  }
}

// name: revisions
UNWIND $ids AS id
CALL (id) {
  MATCH (:AgentMemory {workspaceId: $workspace, id: id})-[:HAS_REVISION]->(m)
  WHERE {{ visible.revision }}
  RETURN m ORDER BY m.version DESC LIMIT $limit
}
RETURN {{ history.revision_fields }} AS memory
ORDER BY memory.version

// name: events
UNWIND $ids AS id
CALL (id) {
  MATCH (m:AgentMemory {workspaceId: $workspace, id: id})-[:$($edge)]->(event)
  WHERE {{ visible.memory }} AND {{ visible.event }}
  RETURN event ORDER BY event.at DESC, event.id DESC LIMIT $limit
}
RETURN event {.*}
ORDER BY event.at, event.id

// name: add_events
UNWIND $rows AS row
MATCH (m:AgentMemory {workspaceId: $workspace, id: row.properties.memoryId})
CREATE (m)-[:$(row.edge)]->(event:$(row.label))
SET event = row.properties
