// name: neighbours
// The active memories of the same scope that are closest to each. Turns are left alone.
// A product's memory is also compared with those of the scopes in `$shared`.
UNWIND $ids AS id
MATCH (given:AgentMemory {workspaceId: $workspace, id: id})
WHERE given.embedding IS NOT NULL AND given.session IS NULL
UNWIND [given.scopeKey] + [key IN $shared WHERE given.scopeType = 'PRODUCT'] AS scope
CALL (given, scope) {
  WITH given, scope, given.embedding AS vector
  MATCH (m:AgentMemory)
  SEARCH m IN (
    VECTOR INDEX memory_embedding FOR vector
    WHERE m.workspaceId = $workspace AND m.status = 'ACTIVE' AND m.scopeKey = scope
      AND m.session IS NULL
    LIMIT 30
  ) SCORE AS score
  WITH m, 2 * score - 1 AS cosine
  WHERE m <> given AND cosine >= $threshold AND (m.validUntil IS NULL OR m.validUntil > $now)
  RETURN m.id AS other, cosine
  ORDER BY cosine DESC, m.id LIMIT $limit
}
RETURN id, other, cosine

// name: changed
// The audit chain is the one list of changes that is in the order of their commits.
MATCH (record:AuditRecord)
WHERE record.workspaceId = $workspace AND record.sequence > $after AND record.sequence <= $through
  AND record.commitment IS NOT NULL
WITH DISTINCT record.targetId AS id
MATCH (m:AgentMemory {workspaceId: $workspace, id: id})
WHERE m.status = 'ACTIVE' AND m.session IS NULL
RETURN id

// name: progress
OPTIONAL MATCH (workspace:Workspace {id: $workspace})
OPTIONAL MATCH (state:Consolidation {workspaceId: $workspace})
RETURN coalesce(state.comparedThrough, 0) AS compared,
       coalesce(workspace.auditLength, 0) AS written

// name: advance
MERGE (state:Consolidation {workspaceId: $workspace})
WITH state WHERE coalesce(state.comparedThrough, 0) < $through
SET state.comparedThrough = $through

// name: due
MATCH (workspace:Workspace)
WHERE workspace.deletedAt IS NULL
OPTIONAL MATCH (state:Consolidation {workspaceId: workspace.id})
FILTER coalesce(state.startedAt, workspace.createdAt) <= $before
RETURN workspace.id AS id

// name: claim
MATCH (workspace:Workspace {id: $workspace})
MERGE (state:Consolidation {workspaceId: $workspace})
FILTER coalesce(state.startedAt, workspace.createdAt) <= $before
SET state.startedAt = $now
RETURN true AS claimed

// name: link
// A pair, and a decision on it, hold while both memories say what they said when it was found.
UNWIND $pairs AS pair
MATCH (older:AgentMemory {workspaceId: $workspace, id: pair.older})
MATCH (newer:AgentMemory {workspaceId: $workspace, id: pair.newer})
MERGE (older)-[near:NEAR]->(newer)
WITH pair, near, coalesce(near.fingerprints = pair.fingerprints, false) AS isKnown,
     coalesce(near.dismissed, false) AS wasDismissed
SET near.dismissed = $dismissed OR (isKnown AND wasDismissed)
SET near.workspaceId = $workspace, near.fingerprints = pair.fingerprints,
    near.similarity = pair.similarity, near.identical = pair.identical,
    near.conflict = pair.conflict,
    near.judgedAt = CASE WHEN isKnown THEN near.judgedAt END,
    near.outdates = CASE WHEN isKnown THEN near.outdates END
LET isNewConflict = pair.conflict AND NOT isKnown AND NOT $dismissed
LET isDecisionChanged = $dismissed OR near.dismissed <> wasDismissed
FOREACH (_ IN CASE WHEN isNewConflict THEN [1] END | SET near.conflictAt = $now)
RETURN collect(CASE WHEN isNewConflict THEN [pair.newer, 'CONTRADICTING'] END)
  + collect(CASE WHEN isDecisionChanged THEN [pair.older, 'ANNOTATED'] END)
  + collect(CASE WHEN isDecisionChanged THEN [pair.newer, 'ANNOTATED'] END) AS touched

// name: open_pairs
MATCH (older)-[near:NEAR {workspaceId: $workspace, dismissed: false}]->(newer)
WHERE older.status = 'ACTIVE' AND newer.status = 'ACTIVE'
  AND near.fingerprints = [older.fingerprint, newer.fingerprint]

// name: identical
AND near.identical

// name: conflicts
AND {{ consolidation.is_conflict }}

// name: disputes
{{ consolidation.conflicts }} AND any(m IN [older, newer] WHERE m.memoryClass <> 'OBSERVATION')

// name: is_conflict
// Release 0.1.0 did not store which pairs conflict.
(coalesce(near.conflict, NOT near.identical) OR coalesce(near.outdates, false))

// name: pairs
{{ consolidation.open_pairs }} {{ conditions }}
RETURN older.id AS older, newer.id AS newer, near.similarity AS similarity,
       near.outdates AS outdates
ORDER BY similarity DESC, newer DESC LIMIT $limit

// name: count
{{ consolidation.open_pairs }} {{ conditions }}
WITH count(near) AS pairs,
     collect(CASE WHEN {{ consolidation.is_conflict }} THEN [older, newer] END) AS conflicts
RETURN pairs, size(conflicts) AS conflicts, COUNT {
  UNWIND conflicts AS pair
  UNWIND pair AS m
  FILTER m.memoryClass <> 'OBSERVATION'
  RETURN DISTINCT m
} AS disputed

// name: stored_pairs
UNWIND $pairs AS pair
MATCH (older:AgentMemory {workspaceId: $workspace, id: pair.older})-[near:NEAR]->(newer)
WHERE newer.id = pair.newer AND near.fingerprints = pair.fingerprints

// name: known
{{ consolidation.stored_pairs }}
RETURN pair.older AS older, pair.newer AS newer

// name: dismissed
{{ consolidation.stored_pairs }} AND near.dismissed
RETURN pair.older AS older

// name: faded
// A slot holds a current value, a turn is a record of what was said, and a user's wish stands.
MATCH (m:AgentMemory {workspaceId: $workspace, status: 'ACTIVE'})
WHERE m.memoryClass = 'OBSERVATION' AND m.weight <> 'CRITICAL'
  AND NOT (m.scopeType = 'USER' AND m.kind = 'preference')
  AND m.slot IS NULL AND m.session IS NULL AND {{ filters.confidence }} < $below
RETURN m.id AS id LIMIT $limit
