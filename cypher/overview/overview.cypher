// name: proposals
{{ listing.any_memory }} AND m.status = 'PROPOSED'
RETURN count(m) AS count, toString(min(m.createdAt)) AS oldest

// name: count
{{ members }}
RETURN count(*) AS count

// name: page
{{ members }}
WITH id, rank
WHERE $afterId IS NULL OR rank < $afterRank OR (rank = $afterRank AND id > $afterId)
RETURN id, rank ORDER BY rank DESC, id LIMIT $limit

// Each list ends with the `id` and the `rank` of its members. The highest rank comes first.

// name: by_access_count
// An index of several properties serves only a query that has a condition on each.
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, status, accessCount, id, kind, sensitive)
WHERE m.workspaceId = $workspace AND m.status = 'ACTIVE' AND m.id IS NOT NULL
  AND m.kind IS NOT NULL AND m.sensitive IS NOT NULL

// name: most_used
{{ overview.by_access_count }} AND m.accessCount > 0
WITH m.id AS id, m.accessCount AS rank

// name: never_used
// A turn is a record of what was said, and no recall can find an encrypted value.
{{ overview.by_access_count }} AND m.accessCount = 0
WITH m.id AS id, m.kind AS kind, m.sensitive AS sensitive, 0 AS rank
WHERE kind <> 'turn' AND NOT sensitive

// name: fading
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, status, lastAccessedAt, id, memoryClass, baseConfidence, evidenceAt)
WHERE m.workspaceId = $workspace AND m.status = 'ACTIVE' AND m.lastAccessedAt >= $since
  AND m.id IS NOT NULL AND m.memoryClass IS NOT NULL AND m.baseConfidence IS NOT NULL
  AND m.evidenceAt IS NOT NULL
// Or the formula would read these from the memory, and not from the index.
WITH m.id AS id, m.lastAccessedAt.epochMillis AS rank,
     {memoryClass: m.memoryClass, baseConfidence: m.baseConfidence, evidenceAt: m.evidenceAt} AS m
WHERE m.memoryClass <> 'FACT' AND {{ filters.confidence }} < $fadingBelow

// name: deviated_from
MATCH (citation:CitationEvent)
USING INDEX citation:CitationEvent(workspaceId, adherence, at)
WHERE citation.workspaceId = $workspace AND citation.adherence = 'DEVIATED' AND citation.at >= $since
WITH citation.memoryId AS id, count(*) AS rank
MATCH (m:AgentMemory {workspaceId: $workspace, id: id})
WHERE m.status = 'ACTIVE' AND (m.memoryClass = 'RULE' OR m.enforcement IS NOT NULL)

// name: candidates
{{ listing.cited }}
RETURN count(m) AS count
