// name: candidates
// Everything that ranking needs, in one round trip and one row. What varies in size comes in
// the map `$asked`, because Neo4j plans a query anew for each size of a list or a text.
// It would also do so whenever the store has grown, and keep every recall waiting for seconds. The
// plan gains nothing by that, since each part starts from an index or from a node that it has.
replan=skip
LET nearest = COLLECT { {{ nearest }} }
LET worded = COLLECT { {{ worded }} }
LET near = COLLECT {
  UNWIND nearest AS m
  {{ search.wanted }}
  RETURN m LIMIT $pool
}
LET matching = COLLECT {
  UNWIND worded AS m
  {{ search.wanted }}
  RETURN m LIMIT $pool
}
LET neighbours = COLLECT {
  UNWIND near[..10] + matching[..10] AS seed
  MATCH (seed)-[:NEXT]-(m) WHERE {{ search.is_searched }}
  WITH seed, m AS beside
  UNWIND [beside] + [(seed)-[:NEXT]->(beside)-[:NEXT]->(later) | later] AS m
  {{ search.wanted }}
  RETURN m
}
LET entities = COLLECT {
  CALL (near, matching) {
    UNWIND near[..3] + matching[..2] AS seed
    MATCH (seed)-[:ABOUT|MENTIONS|HAS_OBJECT]->(entity)
    RETURN entity, collect(DISTINCT seed.id) AS seeds, null AS phrase
    UNION ALL
    UNWIND $asked.phrases AS phrase
    MATCH (entity:Entity {workspaceId: $workspace, phrase: phrase})
    USING INDEX entity:Entity(workspaceId, phrase)
    WHERE {{ visible.entity }}
    RETURN entity, [] AS seeds, phrase LIMIT 5
    UNION ALL
    UNWIND $asked.phrases AS phrase
    MATCH (alias:EntityAlias {workspaceId: $workspace, phrase: phrase})-[:ALIAS_OF]->(entity)
    USING INDEX alias:EntityAlias(workspaceId, phrase)
    WHERE {{ visible.entity }}
    RETURN entity, [] AS seeds, phrase LIMIT 5
  }
  LET degree = COUNT {
    MATCH (entity)<-[:ABOUT|MENTIONS|HAS_OBJECT]-(m) WHERE {{ search.is_searched }}
    RETURN DISTINCT m LIMIT 51
  }
  // What half the workspace mentions leads nowhere in particular.
  FILTER phrase IS NOT NULL OR degree <= 50
  RETURN entity {.name, phrase, degree, seeds, members: COLLECT {
    MATCH (entity)<-[:ABOUT|MENTIONS|HAS_OBJECT]-(m)
    {{ search.wanted }}
    WITH m LIMIT 200
    RETURN m ORDER BY {{ search.closeness }} DESC LIMIT 8
  }}
}
RETURN
  (size(nearest) = $depth AND size(near) < $least)
    OR (size(worded) = $keywordOptions.limit AND size(matching) < $least) AS starved,
  [each IN entities | [each.name, each.phrase, each.degree, each.seeds + [m IN each.members | m.id]]]
    AS entities,
  COLLECT {
    UNWIND near + matching + neighbours {{ extras }}
      + reduce(linked = [], each IN entities | linked + each.members) AS m
    WITH DISTINCT m
    // A map projection reads all its properties in one pass.
    LET found = m {
      .id, .terms, .contextTerms, .memoryClass, .weight, .baseConfidence, .evidenceAt, .datedAt,
      .session, .turnIndex, .speaker, .content
    }
    RETURN [{{ search.summary }}, 2 * {{ search.closeness }} - 1]
  } AS candidates

// name: summary
// The `Summary` of `found`.
[
  found.id, coalesce(found.contextTerms + ' ', '') + found.terms,
  found.memoryClass, found.weight, found.baseConfidence,
  found.evidenceAt.epochSeconds, found.datedAt.epochSeconds,
  CASE WHEN found.turnIndex IS NOT NULL THEN [
    found.session, found.turnIndex, found.speaker,
    found.content CONTAINS '?' OR found.content CONTAINS '？'
  ] END
]

// name: is_searched
m.status = 'ACTIVE' AND m.terms IS NOT NULL

// name: wanted
// Sensitive memories have no terms and no vector.
FILTER m.workspaceId = $workspace AND m.terms IS NOT NULL
{{ conditions }}

// name: closeness
// Exact, where the index's own scores are those of its quantized vectors.
vector.similarity.cosine(m.embedding, $asked.vector)

// name: nearest_in_index
MATCH (m:AgentMemory)
SEARCH m IN (
  VECTOR INDEX memory_embedding FOR $asked.vector
  WHERE m.workspaceId = $workspace {{ indexed }}
  LIMIT $depth
) SCORE AS score
RETURN m ORDER BY score DESC

// name: indexed_scopes
AND m.scopeKey IN $indexedScopes

// name: nearest_exactly
{{ listing.matching }}
AND m.terms IS NOT NULL
RETURN m ORDER BY {{ search.closeness }} DESC LIMIT $pool

// name: worded
CALL db.index.fulltext.queryNodes('memory_keywords', $asked.keywords, $keywordOptions) YIELD node
RETURN node

// name: nothing
UNWIND [] AS m
RETURN m

// name: dated
+ COLLECT {
  MATCH (m:AgentMemory)
  SEARCH m IN (
    VECTOR INDEX memory_embedding FOR $asked.vector
    WHERE m.workspaceId = $workspace AND m.datedAt >= $spanStart AND m.datedAt < $spanEnd
    {{ indexed }}
    LIMIT 30
  )
  {{ search.wanted }}
  RETURN m
}

// name: earlier_versions
// Revisions are in no search index. Only those replaced since the moment are read.
+ COLLECT {
  {{ search.revisions_then }}
  RETURN m ORDER BY {{ search.closeness }} DESC LIMIT $pool
} + COLLECT {
  {{ search.revisions_then }}
  LET shared = size([term IN split(m.terms, ' ') WHERE term IN $asked.terms])
  FILTER shared > 0
  RETURN m ORDER BY any(code IN $asked.codes WHERE code IN split(m.terms, ' ')) DESC, shared DESC
  LIMIT $pool
}

// name: revisions_then
MATCH (m:MemoryRevision)
USING INDEX m:MemoryRevision(workspaceId, replacedAt)
WHERE m.workspaceId = $workspace AND m.replacedAt > $asOf AND m.terms IS NOT NULL
  AND {{ visible.revision }}
{{ revision_conditions }}

// name: written_by_then
AND m.updatedAt <= $asOf

// name: revision_of_entity
AND $entity IN m.entityIds

// name: as_they_read
UNWIND $ids AS id
MATCH (current:AgentMemory {workspaceId: $workspace, id: id})
CALL (current) {
  WHEN current.updatedAt <= $asOf THEN {
    WITH current AS m WHERE {{ visible.memory }}
    RETURN {{ memories.fields }} AS memory
  }
  ELSE {
    MATCH (current)-[:HAS_REVISION]->(m)
    WHERE m.updatedAt <= $asOf AND m.replacedAt > $asOf AND {{ visible.revision }}
    RETURN {{ history.revision_fields }} AS memory
  }
}
RETURN memory

// name: add_accesses
UNWIND $rows AS row
MATCH (m:AgentMemory {workspaceId: $workspace, id: row[0]})
SET m.accessCount = coalesce(m.accessCount, 0) + row[1], m.lastAccessedAt = datetime(row[2])
