// name: revision_fields
// A revision `m`, in the shape of `memories.fields`.
m {
  .*, embedding: null, terms: null, contextTerms: null, metadataPairs: null, name: null,
  entities: COLLECT {
    UNWIND range(0, size(coalesce(m.entityIds, [])) - 1) AS position
    MATCH (entity:Entity {workspaceId: $workspace, id: m.entityIds[position]})
    LET link = coalesce(m.entityLinks[position], 'MENTIONS')
    RETURN entity {
      .id, .name, .type, .user, link: replace(link, 'INFERRED', 'MENTIONS'),
      inferred: link = 'INFERRED'
    } ORDER BY position
  }
}

// name: revision_links
// A revision has no edges, so it lists its `links`.
revision.entityIds = [link IN links | link.id],
revision.entityLinks = [link IN links | CASE WHEN link.inferred THEN 'INFERRED' ELSE link.type END]

// name: revisions
UNWIND $ids AS id
CALL (id) {
  MATCH (:AgentMemory {workspaceId: $workspace, id: id})-[:HAS_REVISION]->(m)
  WHERE {{ visible.revision }}
  RETURN m ORDER BY m.version DESC LIMIT $limit
}
RETURN {{ history.revision_fields }} AS memory
ORDER BY memory.version

// name: vectors
UNWIND $versions AS wanted
MATCH (current:AgentMemory {workspaceId: $workspace, id: wanted[0]})
CALL (current, wanted) {
  WHEN current.version = wanted[1] THEN {
    WITH current AS m WHERE {{ visible.memory }}
    RETURN m
  }
  ELSE {
    MATCH (current)-[:HAS_REVISION]->(m {version: wanted[1]}) WHERE {{ visible.revision }}
    RETURN m
  }
}
FILTER m.embedding IS NOT NULL
RETURN m.id AS id, m.version AS version, m.embedding AS vector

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
RETURN collect([m.id, 'ANNOTATED']) AS touched
