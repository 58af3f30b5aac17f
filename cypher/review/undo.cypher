// name: changed
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, updatedAt)
WHERE m.workspaceId = $workspace AND m.updatedAt >= $since

// name: is_new
// By its versions, because an import may give a memory any time of creation.
(m.createdById = $principal AND NOT EXISTS {
  MATCH (m)-[:HAS_REVISION]->(past) WHERE past.updatedAt < $since
})

// name: written
{{ undo.changed }}
  AND m.status IN ['ACTIVE', 'PROPOSED'] AND {{ undo.is_new }}
RETURN m.id AS id ORDER BY m.id DESC

// name: wrote_it
// The audit log knows who wrote `memoryId`, even after it was erased.
true IN COLLECT {
  MATCH (record:AuditRecord {workspaceId: $workspace, targetId: memoryId})
  USING INDEX record:AuditRecord(workspaceId, targetId)
  WHERE record.commitment IS NOT NULL
  RETURN record.actorId = $principal AND record.at >= $since ORDER BY record.sequence LIMIT 1
}

// name: is_theirs
// The version `v` is the principal's doing: by their own write, by giving way to a memory of
// theirs, or by the approval of their proposal, which is recorded at most two records earlier.
(v.updatedAt >= $since AND (
  v.updatedById = $principal
  OR EXISTS {
    WITH v.replacedById AS memoryId
    WHERE v.status IN ['SUPERSEDED', 'MERGED'] AND {{ undo.wrote_it }}
    RETURN true
  } OR EXISTS {
    MATCH (stored:AuditRecord {workspaceId: $workspace, targetId: v.id})
    USING INDEX stored:AuditRecord(workspaceId, targetId)
    WHERE stored.at = v.updatedAt
    UNWIND [stored.sequence - 1, stored.sequence - 2] AS sequence
    MATCH (approval:AuditRecord {workspaceId: $workspace, sequence: sequence})
    WHERE approval.at = stored.at AND approval.action = 'memory.approve'
    WITH approval.targetId AS memoryId WHERE {{ undo.wrote_it }}
    RETURN true
  }
))

// name: is_corrected
// Someone else has since replaced the principal's replacement of `m`.
(EXISTS {
  MATCH (m) (()<-[:SUPERSEDES]-({createdById: $principal}))+ (v)
  WHERE v.status = 'SUPERSEDED' AND NOT {{ undo.is_theirs }}
} OR CASE WHEN m.replacedById IS NULL OR EXISTS { (m)<-[:SUPERSEDES]-() } THEN false ELSE EXISTS {
  MATCH (later:AgentMemory)
  WHERE later.workspaceId = $workspace AND later.updatedAt >= $since
    AND later.supersedesId = m.replacedById AND later.createdById <> $principal
    AND later.proposalAction IS NULL
} END)

// name: touched
// Other memories of which the principal caused a version.
{{ undo.changed }}
  AND m.version > 1 AND NOT {{ undo.is_new }}
LET theirs = COLLECT {
  MATCH (m)-[:HAS_REVISION]->{0,1}(v) WHERE v.version > 1 AND {{ undo.is_theirs }}
  RETURN v.version
}
FILTER size(theirs) > 0
RETURN m.id AS id, theirs, {{ undo.is_corrected }} AS isCorrected
ORDER BY id DESC

// name: their_evidence
MATCH (event:EvidenceEvent)
WHERE event.workspaceId = $workspace AND event.id IS NOT NULL
  AND event.byId = $principal AND event.at >= $since AND event.undoneAt IS NULL

// name: evidence
{{ undo.their_evidence }}
RETURN event.memoryId AS id, count(*) AS reports
ORDER BY id DESC

// name: take_back_evidence
UNWIND $ids AS id
MATCH (:AgentMemory {workspaceId: $workspace, id: id})-[:HAS_EVIDENCE]->(event)
WHERE event.byId = $principal AND event.at >= $since AND event.undoneAt IS NULL
SET event.undoneAt = $now
RETURN count(*) AS count, collect([id, 'ANNOTATED']) AS touched

// name: their_records
MATCH (record:AuditRecord)
WHERE record.workspaceId = $workspace AND record.sequence > 0 AND record.at >= $since
  AND record.actorId = $principal AND record.outcome = 'SUCCESS'

// name: other_actions
{{ undo.their_records }} AND record.commitment IS NULL
RETURN record.action AS action, count(*) AS count
ORDER BY action

// name: entities
// Those that the principal changed, and those that its memories were the first to name.
CALL () {
  {{ undo.their_records }} AND record.targetId STARTS WITH 'ent_'
  MATCH (entity:Entity {workspaceId: $workspace, id: record.targetId})
  RETURN entity
  UNION
  {{ undo.changed }} AND {{ undo.is_new }}
  MATCH (m)-[:ABOUT|MENTIONS|HAS_OBJECT]->(entity) WHERE entity.createdAt = m.createdAt
  RETURN entity
}
RETURN entity {.id, .name, .type} ORDER BY entity.id DESC
