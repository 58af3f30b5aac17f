// name: get
MATCH (concept:Concept {workspaceId: $workspace, keyword: $keyword})
WHERE concept.audience IN ['TEAM', $owner] AND {{ visible.concept }}
RETURN concept {.*}
ORDER BY concept.user

// name: all
MATCH (concept:Concept)
WHERE concept.workspaceId = $workspace AND concept.keyword IS NOT NULL
  AND concept.audience IN ['TEAM', $owner] AND {{ visible.concept }}
RETURN concept {.*}
ORDER BY concept.keyword, concept.user DESC

// name: of_users
MATCH (concept:Concept)
WHERE concept.workspaceId = $workspace AND concept.id IS NOT NULL
  AND concept.user = coalesce($user, concept.user)
RETURN concept {.*}
ORDER BY concept.id

// name: count
MATCH (concept:Concept)
WHERE concept.workspaceId = $workspace AND concept.keyword IS NOT NULL
  AND concept.audience = $ownAudience
RETURN count(concept) AS count

// name: save
UNWIND $rows AS row
MERGE (concept:Concept {workspaceId: $workspace, keyword: row.keyword, audience: row.audience})
SET concept = row

// name: facts
// A fact without a subject holds for every subject, but is not listed among one subject's own.
CALL () {
  UNWIND $subjects AS id
  MATCH (:Entity {workspaceId: $workspace, id: id})<-[:ABOUT]-(m)-[:OF_CONCEPT]->(concept)
  WHERE $keywords IS NULL OR concept.keyword IN $keywords
  RETURN m, concept
  UNION
  MATCH (concept:Concept)
  WHERE concept.workspaceId = $workspace AND concept.keyword IS NOT NULL
    AND concept.audience IS NOT NULL AND coalesce(concept.keyword IN $keywords, $subjects = [])
  MATCH (m)-[:OF_CONCEPT]->(concept)
  WHERE $subjects = [] OR NOT (m)-[:ABOUT]->()
  RETURN m, concept
}
FILTER m.status = 'ACTIVE' AND {{ visible.memory }}
{{ in_scopes }}
{{ filters.valid_at }}
LIMIT $limit
RETURN concept {.*}, {{ memories.fields }} AS memory
ORDER BY memory.createdAt, memory.id
