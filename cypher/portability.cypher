// name: memory_ids
MATCH (m:AgentMemory)
WHERE m.workspaceId = $workspace AND m.id > $after
RETURN m.id AS id ORDER BY id LIMIT $limit

// name: index
// What an export keeps of the index of a memory or revision `m`.
CASE WHEN $vectors THEN m.embedding END AS vector, m.contextTerms AS contextTerms

// name: memories
UNWIND $ids AS id
MATCH (m:AgentMemory {workspaceId: $workspace, id: id})
RETURN {{ memories.fields }} AS memory, {{ portability.index }}

// name: revisions
UNWIND $ids AS id
MATCH (:AgentMemory {workspaceId: $workspace, id: id})-[:HAS_REVISION]->(m)
RETURN {{ history.revision_fields }} AS memory, {{ portability.index }}
ORDER BY memory.version

// name: links
// Pairs that still wait for an admin are left out: consolidation finds them again.
UNWIND $ids AS id
MATCH (source:AgentMemory)-[link:SUPERSEDES|NEXT|NEAR]->(m:AgentMemory {workspaceId: $workspace, id: id})
WHERE NOT link:NEAR OR (link.dismissed AND link.fingerprints = [source.fingerprint, m.fingerprint])
RETURN CASE WHEN link:NEAR THEN 'KEPT_APART' ELSE type(link) END AS type,
       source.id AS sourceId, id AS targetId
ORDER BY type, sourceId

// name: attached
UNWIND $ids AS id
MATCH (:Entity {workspaceId: $workspace, id: id})<-[:ABOUT|MENTIONS|HAS_OBJECT]-(m:AgentMemory)
RETURN DISTINCT m.id AS id

// name: members
MATCH (member:Principal {workspaceId: $workspace})
WHERE member.id IS NOT NULL
RETURN member.id AS id

// name: insert_revisions
UNWIND $rows AS row
MATCH (current:AgentMemory {workspaceId: $workspace, id: row.properties.id})
CREATE (current)-[:HAS_REVISION]->(m:MemoryRevision)
{{ memories.set_properties }}
SET m.name = 'Version ' + m.version, m.entityIds = [link IN row.links | link.id],
    m.fingerprint = null
{{ memories.set_vector }}

// name: insert_links
UNWIND $links AS link
MATCH (source:AgentMemory {workspaceId: $workspace, id: link.sourceId})
MATCH (target:AgentMemory {workspaceId: $workspace, id: link.targetId})
CALL (link, source, target) {
  WHEN link.type = 'KEPT_APART' THEN
    CREATE (source)-[:NEAR {
      workspaceId: $workspace, dismissed: true,
      fingerprints: [source.fingerprint, target.fingerprint]
    }]->(target)
  ELSE
    CREATE (source)-[:$(link.type)]->(target)
}

// name: cut_chain
MATCH (record:AuditRecord)
WHERE record.workspaceId = $workspace AND record.sequence > $length
DELETE record

// name: has_held_memories
RETURN EXISTS {
  MATCH (record:AuditRecord)
  WHERE record.workspaceId = $workspace AND record.sequence > 0 AND record.commitment IS NOT NULL
} AS answer

// name: restoration
MATCH (restoration:Restoration {workspaceId: $workspace})
RETURN restoration {.*}

// name: save_restoration
MERGE (restoration:Restoration {workspaceId: $workspace})
SET restoration = $properties

// name: imported_keys
UNWIND $keys AS key
MATCH (m:AgentMemory {workspaceId: $workspace, idempotencyKey: key})
USING INDEX m:AgentMemory(workspaceId, idempotencyKey)
RETURN key

// name: count_new
UNWIND $ids AS id
MATCH (entity:Entity {workspaceId: $workspace, id: id})
WHERE entity.implicit AND entity.createdAt = $now
RETURN count(entity) AS count
