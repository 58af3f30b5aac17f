// name: page
CALL () {
  MATCH (m:AgentMemory)
  USING INDEX m:AgentMemory(workspaceId, audience)
  WHERE m.workspaceId = $workspace AND m.audience STARTS WITH 'USER:'
  WITH m.audience AS audience, count(*) AS memories
  RETURN substring(audience, size('USER:')) AS user, memories
  UNION
  MATCH (n:Entity) WHERE n.workspaceId = $workspace AND n.audience STARTS WITH 'USER:'
  RETURN n.user AS user, 0 AS memories
  UNION
  MATCH (n:Concept) WHERE n.workspaceId = $workspace AND n.id IS NOT NULL
  RETURN n.user AS user, 0 AS memories
  UNION
  MATCH (n:StateEntry) WHERE n.workspaceId = $workspace AND n.id IS NOT NULL
  RETURN n.user AS user, 0 AS memories
  UNION
  MATCH (n:ApiKey) WHERE n.workspaceId = $workspace AND n.id IS NOT NULL
  RETURN n.user AS user, 0 AS memories
  UNION
  MATCH (n:CitationEvent) WHERE n.workspaceId = $workspace AND n.user IS NOT NULL
  RETURN n.user AS user, 0 AS memories
}
FILTER user > $after AND toLower(user) CONTAINS toLower($search)
RETURN user, sum(memories) AS memories
ORDER BY user LIMIT $limit

// name: memory_ids
MATCH (m:AgentMemory {workspaceId: $workspace, audience: $audience})
RETURN m.id AS id

// name: entities
// The user's own, and the team's that exist only because these memories name them.
CALL () {
  MATCH (entity:Entity {workspaceId: $workspace, audience: $audience})
  RETURN entity
  UNION
  UNWIND $ids AS id
  MATCH (:AgentMemory {workspaceId: $workspace, id: id})-[:ABOUT|MENTIONS|HAS_OBJECT]->(entity)
  WITH DISTINCT entity
  WHERE entity.implicit AND NOT EXISTS {
    (entity)<-[:ABOUT|MENTIONS|HAS_OBJECT]-(other) WHERE NOT other.id IN $ids
  }
  RETURN entity
}
RETURN {{ entities.fields }} AS entity
ORDER BY entity.id

// name: their_state
MATCH (entry:StateEntry {workspaceId: $workspace, audience: $audience})
WHERE entry.agentId IS NOT NULL AND entry.key IS NOT NULL

// name: state
{{ end_users.their_state }}
RETURN {{ state.fields }} AS entry
ORDER BY entry.agentId, entry.key

// name: citations
MATCH (event:CitationEvent {workspaceId: $workspace, user: $user})
RETURN event {.*}
ORDER BY event.at, event.id

// name: their_keys
MATCH (key:ApiKey {workspaceId: $workspace})
WHERE key.id IS NOT NULL AND key.user = $user

// name: keys
{{ end_users.their_keys }}
RETURN key {.*, secretHash: null}
ORDER BY key.id

// name: end_keys
// The audit chain names keys, so they must no longer lead to the person. Its digests of a key are
// blinded with the hash.
{{ end_users.their_keys }}
SET key.revokedAt = coalesce(key.revokedAt, $now), key.secretHash = randomUUID()
REMOVE key.user, key.name
RETURN key.id AS id, [[key.id, 'KEY']] AS touched

// name: erase_the_rest
CALL () {
  {{ end_users.their_state }}
  DELETE entry
}
CALL () {
  MATCH (event:CitationEvent {workspaceId: $workspace, user: $user})
  LET touch = [event.memoryId, 'ANNOTATED']
  DETACH DELETE event
  RETURN collect(touch) AS uncited
}
CALL () {
  MATCH (job:LearningJob {workspaceId: $workspace})
  WHERE job.id IS NOT NULL AND $user IN job.users
  DELETE job
}
CALL () {
  MATCH (concept:Concept {workspaceId: $workspace, audience: $audience})
  WHERE concept.keyword IS NOT NULL
  DETACH DELETE concept
}
// A memory that an admin has moved out of the user's scope keeps no history from there.
CALL () {
  MATCH (revision:MemoryRevision {workspaceId: $workspace, audience: $audience})
  WHERE revision.replacedAt IS NOT NULL
  MATCH (m)-[:HAS_REVISION]->(revision) WHERE m.audience <> $audience
  OPTIONAL MATCH (m)-[:HAS_EVIDENCE|HAS_PROMOTION]->(event {user: $user})
  DETACH DELETE revision, event
  RETURN collect([m.id, 'ANNOTATED']) AS shortened
}
CALL () {
  MATCH (entity:Entity {workspaceId: $workspace, audience: $audience})
  LET touches = {{ change_log.entity_erased }}
  {{ entities.remove_aliases }}
  DETACH DELETE entity
  RETURN collect(touches) AS erased
}
RETURN size(erased) AS entities,
       uncited + shortened + COLLECT { UNWIND erased AS each UNWIND each AS touch RETURN touch }
         AS touched
