// name: copies
// Proposed edits and merged duplicates repeat a memory's text.
UNWIND $ids AS id
CALL (id) {
  MATCH (copy:AgentMemory {workspaceId: $workspace, proposalTargetId: id})
  WHERE copy.proposalAction IN ['EDIT', 'ARCHIVE', 'ERASE']
  RETURN copy
  UNION
  MATCH (copy:AgentMemory {workspaceId: $workspace, replacedById: id})
  USING INDEX copy:AgentMemory(workspaceId, replacedById)
  WHERE copy.status = 'MERGED'
  RETURN copy
}
RETURN DISTINCT copy.id AS id

// name: unlink_turns
// A turn is indexed with the words of the one before it. The two around a run of erased turns
// are joined.
UNWIND $ids AS id
MATCH (m:AgentMemory {workspaceId: $workspace, id: id})-[:NEXT]->(later)
WHERE NOT later.id IN $ids
CALL (later) {
  MATCH (later)-[:HAS_REVISION]->{0,1}(version)
  REMOVE version.contextTerms
}
CALL (m, later) {
  MATCH (m) ((gone)<-[:NEXT]-() WHERE gone.id IN $ids)+ (earlier)
  WHERE NOT earlier.id IN $ids
  CREATE (earlier)-[:NEXT]->(later)
}
RETURN collect([later.id, 'AFFECTED']) AS touched

// name: referring
// The memories that name `m` as their successor, their predecessor or their target.
MATCH (other:AgentMemory {workspaceId: $workspace, replacedById: m.id})
USING INDEX other:AgentMemory(workspaceId, replacedById)
RETURN [other.id, 'AFFECTED'] AS touch
UNION
MATCH (other:AgentMemory {workspaceId: $workspace, id: m.replacedById})
WHERE other.supersedesId = m.id
RETURN [other.id, 'AFFECTED'] AS touch
UNION
MATCH (other:AgentMemory {workspaceId: $workspace, proposalTargetId: m.id})
USING INDEX other:AgentMemory(workspaceId, proposalTargetId)
RETURN [other.id, 'AFFECTED'] AS touch

// name: memories
UNWIND $ids AS id
MATCH (m:AgentMemory {workspaceId: $workspace, id: id})
LET entityIds = [(m)-[:ABOUT|MENTIONS|HAS_OBJECT]->(entity) | entity.id] + COLLECT {
  MATCH (m)-[:HAS_REVISION]->(revision)
  UNWIND revision.entityIds AS entityId
  RETURN entityId
}
LET concept = m.concept
LET touched = [[id, 'ERASED']] + COLLECT { {{ erasure.referring }} }
  + [(m)<-[:NEXT]-(earlier) | [earlier.id, 'REINDEXED']]
  + [(m)-[:SUPERSEDES|NEAR]-(other) | [other.id, 'ANNOTATED']]
{{ memories.remove_relation_edge }}
CALL (m) {
  MATCH (m)-[:HAS_REVISION|HAS_PROMOTION|HAS_EVIDENCE|HAS_CITATION]->(past)
  DETACH DELETE past
}
DETACH DELETE m
RETURN id, entityIds, concept, touched

// name: orphans
UNWIND $ids AS id
MATCH (entity:Entity {workspaceId: $workspace, id: id})
WHERE entity.implicit AND NOT (entity)--()
DELETE entity
RETURN count(*) AS count, collect([id, 'ENTITY']) AS touched

// name: unused_concepts
UNWIND $keywords AS keyword
MATCH (concept:Concept {workspaceId: $workspace, keyword: keyword})
WHERE concept.audience IS NOT NULL AND concept.implicit AND NOT (concept)--()
DELETE concept

// name: other_contents
// By exclusion, so that no kind of content can be forgotten.
MATCH (node:!Principal&!ApiKey&!AuditRecord&!ChangeLogEntry&!AgentMemory {workspaceId: $workspace})
WHERE NOT node:Webhook|WebhookDelivery
WITH node, CASE WHEN node:Entity THEN [node.id, 'ENTITY'] END AS touch LIMIT $limit
DETACH DELETE node
RETURN count(*) AS count, count(touch) AS entities, collect(touch) AS touched
