// name: fields
// `m` as `store.memories.load` reads it. Vectors never travel back over Bolt.
m {
  .*, embedding: null, terms: null, contextTerms: null, metadataPairs: null, name: null,
  datedAt: null, originSources: null,
  createdAt: toString(m.createdAt), updatedAt: toString(m.updatedAt),
  evidenceAt: toString(m.evidenceAt), occurredAt: toString(m.occurredAt),
  lastAccessedAt: toString(m.lastAccessedAt),
  entities: COLLECT {
    MATCH (m)-[link:ABOUT|MENTIONS|HAS_OBJECT]->(entity)
    RETURN entity {.id, .name, .type, .user, link: type(link), inferred: link.inferred}
    ORDER BY link.position
  }
}

// name: get
// One row, because the driver spends more on each row than on its fields.
UNWIND $ids AS id
MATCH (m:AgentMemory {workspaceId: $workspace, id: id})
WHERE {{ visible.memory }}
LET memory = {{ memories.fields }}
RETURN collect(memory) AS memories

// name: related_to
LET asked = $asked
{{ memories.related_for_asker }}

// name: related_for_asker
// All that a write may repeat or replace.
CALL (asked) {
  UNWIND asked.ids AS id
  MATCH (m:AgentMemory {workspaceId: $workspace, id: id})
  RETURN m
  UNION
  UNWIND asked.idempotencyKeys AS key
  MATCH (m:AgentMemory {workspaceId: $workspace, idempotencyKey: key})
  USING INDEX m:AgentMemory(workspaceId, idempotencyKey)
  RETURN m
  UNION
  UNWIND asked.fingerprints AS fingerprint
  MATCH (m:AgentMemory {workspaceId: $workspace, fingerprint: fingerprint})
  USING INDEX m:AgentMemory(workspaceId, fingerprint)
  RETURN m
  UNION
  UNWIND asked.slots AS slot
  MATCH (m:AgentMemory {workspaceId: $workspace, slot: slot, status: 'ACTIVE'})
  USING INDEX m:AgentMemory(workspaceId, slot, status)
  RETURN m
}
FILTER {{ visible.memory_for_asker }}
RETURN {{ memories.fields }} AS memory

// name: in_slots
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, slot, status)
WHERE m.workspaceId = $workspace AND m.slot STARTS WITH $prefix AND m.status = 'ACTIVE'
  AND {{ visible.memory }}
RETURN {{ memories.fields }} AS memory
ORDER BY memory.slot

// name: proposals_for
MATCH (m:AgentMemory {workspaceId: $workspace, proposalTargetId: $id})
WHERE {{ visible.memory }}
RETURN {{ memories.fields }} AS memory

// name: set_properties
// Times travel as text, which the driver packs many times faster.
LET given = row.properties
SET m += given {
  .*, createdAt: datetime(given.createdAt), updatedAt: datetime(given.updatedAt),
  evidenceAt: datetime(given.evidenceAt), datedAt: datetime(given.datedAt),
  occurredAt: datetime(given.occurredAt)
}

// name: set_vector
CALL (m, row) {
  WITH m, row WHERE row.vector IS NOT NULL
  CALL db.create.setNodeVectorProperty(m, 'embedding', row.vector)
}

// name: draw_edges
CALL (m, row) {
  UNWIND row.links AS link
  MATCH (entity:Entity {workspaceId: $workspace, id: link.id})
  CREATE (m)-[:$(link.type) {position: link.position, inferred: link.inferred}]->(entity)
}
CALL (m) {
  WITH m WHERE m.concept IS NOT NULL AND NOT (m)-[:OF_CONCEPT]->()
  MATCH (concept:Concept {workspaceId: $workspace, keyword: m.concept})
  WHERE concept.audience IN ['TEAM', m.audience]
  WITH m, concept ORDER BY concept.user LIMIT 1
  CREATE (m)-[:OF_CONCEPT]->(concept)
}
CALL (m, row) {
  WITH m, row WHERE row.relationEdge IS NOT NULL
  MATCH (source)<-[:ABOUT]-(m)-[:HAS_OBJECT]->(target)
  CREATE (source)-[:$(row.relationEdge) {memoryId: m.id, type: m.relationType}]->(target)
}

// name: remove_relation_edge
CALL (m) {
  WITH m WHERE m.relationType IS NOT NULL
  MATCH (source)<-[:ABOUT]-(m)-[:HAS_OBJECT]->(target)
  WITH m, source, target
  MATCH (source)-[edge {memoryId: m.id}]->(target)
  DELETE edge
}

// name: create
CREATE (m:AgentMemory)
{{ memories.set_properties }}
{{ memories.set_vector }}
{{ memories.draw_edges }}

// name: insert
UNWIND $rows AS row
{{ memories.create }}
RETURN collect([m.id, row.firstTouch]) AS touched

// name: revise
UNWIND $rows AS row
MATCH (m:AgentMemory {workspaceId: $workspace, id: row.properties.id})
LET links = COLLECT {
  MATCH (m)-[link:ABOUT|MENTIONS|HAS_OBJECT]->(entity)
  RETURN entity {.id, type: type(link), inferred: link.inferred} ORDER BY link.position
}
CREATE (m)-[:HAS_REVISION]->(revision:MemoryRevision)
SET revision = properties(m)
SET revision.replacedAt = datetime(row.properties.updatedAt),
    revision.name = 'Version ' + m.version,
    revision.fingerprint = null,
    {{ history.revision_links }}
{{ memories.remove_relation_edge }}
CALL (m) {
  MATCH (m)-[link:ABOUT|MENTIONS|HAS_OBJECT]->()
  DELETE link
}
{{ memories.set_properties }}
{{ memories.set_vector }}
{{ memories.draw_edges }}
RETURN collect([m.id, CASE
  WHEN revision.status <> 'PROPOSED' AND m.status = 'PROPOSED' THEN 'RESUBMITTED'
  WHEN revision.status <> 'PROPOSED' OR m.status IN ['PROPOSED', 'ARCHIVED'] THEN 'REVISED'
  WHEN m.status = 'REJECTED' THEN 'REJECTED'
  ELSE 'APPROVED'
END]) AS touched

// name: link_replacements
UNWIND $ids AS id
MATCH (old:AgentMemory {workspaceId: $workspace, id: id})
OPTIONAL MATCH ()-[stale:SUPERSEDES]->(old)
DELETE stale
WITH old
MATCH (new:AgentMemory {workspaceId: $workspace, id: old.replacedById})
CREATE (new)-[:SUPERSEDES]->(old)
RETURN collect([new.id, 'ANNOTATED']) AS touched

// name: set_counters
UNWIND $rows AS row
MATCH (m:AgentMemory {workspaceId: $workspace, id: row.id})
LET isSame = m.baseConfidence = row.baseConfidence AND m.evidenceAt = row.evidenceAt
LET touch = CASE
  WHEN NOT isSame THEN 'REASSESSED'
  WHEN row.violationCount > coalesce(m.violationCount, 0) THEN 'VIOLATED'
  ELSE 'ANNOTATED'
END
SET m += row
RETURN collect([m.id, touch]) AS touched
