// What a caller may read. `store.audiences` explains `$audiences` and `$ownAudience`.

// name: memory
true

// name: memory_narrowed
m.audience IN $audiences

// name: memory_for_asker
// The same, in a query that answers several callers. `asked.audiences` is null unless narrowed.
(asked.audiences IS NULL OR m.audience IN asked.audiences)

// name: condition
// For a list of conditions, which may stand inside a vector search.

// name: condition_narrowed
AND {{ visible.memory }}

// name: revision
true

// name: revision_narrowed
// An admin may have edited a shared memory in order to take something out of it.
m.audience = $ownAudience AND EXISTS { ({audience: $ownAudience})-[:HAS_REVISION]->(m) }

// name: event
true

// name: event_narrowed
// The team's notes on a shared memory `m` may speak of anyone.
CASE WHEN event.user IS NULL THEN m.audience = $ownAudience
     ELSE 'USER:' + event.user = $ownAudience END

// name: entity
true

// name: entity_narrowed
// One that exists only because memories name it is as private as they are.
(entity.audience = $ownAudience OR entity.audience = 'TEAM' AND (NOT entity.implicit OR EXISTS {
  (entity)<-[:ABOUT|MENTIONS|HAS_OBJECT]-(naming) WHERE naming.audience IN $audiences
}))

// name: entity_for_asker
(asked.audiences IS NULL OR entity.audience = asked.ownAudience
  OR entity.audience = 'TEAM' AND (NOT entity.implicit OR EXISTS {
    (entity)<-[:ABOUT|MENTIONS|HAS_OBJECT]-(naming) WHERE naming.audience IN asked.audiences
  }))

// name: concept
true

// name: concept_narrowed
(concept.audience = $ownAudience OR concept.audience = 'TEAM' AND (NOT concept.implicit OR EXISTS {
  (concept)<-[:OF_CONCEPT]-(answer) WHERE answer.audience IN $audiences
}))
