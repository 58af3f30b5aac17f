// name: due
// The workspaces that have changed since all their pairs were judged. Those that waited longest first.
MATCH (workspace:Workspace)
WHERE workspace.deletedAt IS NULL AND workspace.isRestoring IS NULL
OPTIONAL MATCH (state:Consolidation {workspaceId: workspace.id})
FILTER coalesce(state.judgedThrough, 0) < workspace.auditLength
  AND (state.leaseUntil IS NULL OR state.leaseUntil <= $now)
RETURN workspace.id AS workspaceId, workspace.id AS id
ORDER BY coalesce(state.leaseUntil, workspace.createdAt) LIMIT $limit

// name: leased
MATCH (owner:Workspace {id: $workspace}) WHERE owner.deletedAt IS NULL
MERGE (leased:Consolidation {workspaceId: $workspace})

// name: advance
{{ leases.held }}
SET leased.judgedThrough = $through

// name: unjudged
{{ consolidation.open_pairs }} AND near.judgedAt IS NULL AND NOT near.identical
RETURN older.id AS older, newer.id AS newer, near.similarity AS similarity
ORDER BY newer DESC LIMIT $limit

// name: record
// A pair whose texts have changed meanwhile is left to be judged again.
{{ consolidation.stored_pairs }} AND near.judgedAt IS NULL
  AND near.fingerprints = [older.fingerprint, newer.fingerprint]
LET isNewConflict = $outdates AND NOT {{ consolidation.is_conflict }} AND NOT near.dismissed
SET near.judgedAt = $now, near.outdates = $outdates,
    near.conflictAt = CASE WHEN isNewConflict THEN $now ELSE near.conflictAt END
RETURN [
  [older.id, 'ANNOTATED'], [newer.id, CASE WHEN isNewConflict THEN 'CONTRADICTING' ELSE 'ANNOTATED' END]
] AS touched

// name: among
// The caller has read these memories, though perhaps as they were at an earlier time.
UNWIND $memories AS memory
MATCH (older:AgentMemory {workspaceId: $workspace, id: memory.id})-[near:NEAR]->(newer)
WHERE near.outdates IS NOT NULL AND NOT near.dismissed
  AND near.fingerprints = [older.fingerprint, newer.fingerprint]
  AND older.version = memory.version AND {id: newer.id, version: newer.version} IN $memories
RETURN older.id AS older, newer.id AS newer, near.outdates AS outdates
