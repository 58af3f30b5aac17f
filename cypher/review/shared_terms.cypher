// The terms of a text in another language than English end with ' ~'.

// name: settled
// Those rules and facts with their terms, and the others if they are close to one of `$vectors`.
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, status, memoryClass)
WHERE m.workspaceId = $workspace AND m.status = 'ACTIVE' AND m.memoryClass IN ['RULE', 'FACT']
  AND m.audience IN $compared AND m.terms IS NOT NULL
LET terms = CASE WHEN m.terms ENDS WITH ' ~' THEN m.terms END
LET cosines = CASE WHEN terms IS NULL THEN
  [vector IN $vectors | 2 * vector.similarity.cosine(m.embedding, vector) - 1]
END
FILTER terms IS NOT NULL OR any(cosine IN cosines WHERE cosine >= $least)
RETURN m.id AS id, m.audience AS audience, terms, cosines, m.title AS title,
  CASE WHEN terms IS NULL THEN m.content END AS content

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
