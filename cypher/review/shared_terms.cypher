// The terms of a text in another language than English end with ' ~'.

// name: settled
// Each of `$vectors` is compared with the English rules and facts alone.
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, status, memoryClass)
WHERE m.workspaceId = $workspace AND m.status = 'ACTIVE' AND m.memoryClass IN ['RULE', 'FACT']
  AND m.audience IN $compared AND m.terms IS NOT NULL
LET isEnglish = NOT m.terms ENDS WITH ' ~'
FILTER NOT isEnglish OR size($vectors) > 0
RETURN m.id AS id, m.audience AS audience, CASE WHEN NOT isEnglish THEN m.terms END AS terms,
  CASE WHEN isEnglish THEN
    [vector IN $vectors | 2 * vector.similarity.cosine(m.embedding, vector) - 1]
  END AS cosines

// name: neighbours
// Like `consolidation.neighbours`, by keyword.
UNWIND $searches AS search
MATCH (given:AgentMemory {workspaceId: $workspace, id: search.id})
CALL (given, search) {
  CALL db.index.fulltext.queryNodes('memory_keywords', search.keywords, {limit: 100})
  YIELD node AS m
  FILTER m <> given AND m.workspaceId = $workspace AND m.status = 'ACTIVE'
    AND m.scopeKey = given.scopeKey AND m.session IS NULL
    AND (m.validUntil IS NULL OR m.validUntil > $now)
  RETURN m LIMIT $limit
}
RETURN given.id AS id, m.id AS other,
  2 * vector.similarity.cosine(given.embedding, m.embedding) - 1 AS cosine
