// name: memory_ids
MATCH (m:AgentMemory)
WHERE m.workspaceId = $workspace AND m.id > $after
WITH m ORDER BY m.workspaceId, m.id LIMIT $limit
RETURN collect(m.id) AS ids

// name: index
// What an export keeps of the index of a memory or revision `m`.
vector: CASE WHEN $vectors THEN m.embedding END, contextTerms: m.contextTerms

// name: memories
// In one row, because the driver takes longer over a row than over a memory.
UNWIND $ids AS id
MATCH (m:AgentMemory {workspaceId: $workspace, id: id})
RETURN collect({memory: {{ memories.fields }}, {{ portability.index }}}) AS rows

// name: revisions
UNWIND $ids AS id
MATCH (:AgentMemory {workspaceId: $workspace, id: id})-[:HAS_REVISION]->(m)
WITH m ORDER BY m.version
RETURN collect({memory: {{ history.revision_fields }}, {{ portability.index }}}) AS rows

// name: links
// Pairs that still wait for an admin are left out: consolidation finds them again.
UNWIND $ids AS id
MATCH (source:AgentMemory)-[link:SUPERSEDES|NEXT|NEAR]->(m:AgentMemory {workspaceId: $workspace, id: id})
WHERE NOT link:NEAR OR (link.dismissed AND link.fingerprints = [source.fingerprint, m.fingerprint])
RETURN CASE WHEN link:NEAR THEN 'KEPT_APART' ELSE type(link) END AS type,
       source.id AS sourceId, id AS targetId
ORDER BY type, sourceId

// name: members
MATCH (member:Principal {workspaceId: $workspace})
WHERE member.id IS NOT NULL
RETURN collect(member.id) AS ids

// name: insert_revisions
UNWIND $rows AS row
MATCH (current:AgentMemory {workspaceId: $workspace, id: row.properties.id})
CREATE (current)-[:HAS_REVISION]->(m:MemoryRevision)
{{ memories.set_properties }}
LET revision = m, links = row.links
SET m.name = 'Version ' + m.version, m.fingerprint = null,
    {{ history.revision_links }}
{{ memories.set_vector }}
RETURN collect([m.id, 'ANNOTATED']) AS touched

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
RETURN collect([source.id, 'REINDEXED']) + collect([target.id, 'REINDEXED']) AS touched

// name: cut_chain
// Consolidation counts by these numbers, which are about to be given to other records.
CALL () {
  MATCH (state:Consolidation {workspaceId: $workspace}) WHERE state.comparedThrough > $length
  SET state.comparedThrough = $length
}
MATCH (record:AuditRecord)
WHERE record.workspaceId = $workspace AND record.sequence > $length
DELETE record

// name: has_held_memories
RETURN EXISTS {
  MATCH (record:AuditRecord)
  WHERE record.workspaceId = $workspace AND record.sequence > 0
    AND (record.commitment IS NOT NULL OR record.action = $abandonment)
} AS answer

// name: restoration
MATCH (restoration:Restoration {workspaceId: $workspace})
RETURN restoration {.*}

// name: save_restoration
MERGE (restoration:Restoration {workspaceId: $workspace})
SET restoration = $properties

// name: forget_restoration
MATCH (restoration:Restoration {workspaceId: $workspace})
DELETE restoration

// name: count_new
UNWIND $ids AS id
MATCH (entity:Entity {workspaceId: $workspace, id: id})
WHERE entity.implicit AND entity.createdAt = $now
RETURN count(entity) AS count
