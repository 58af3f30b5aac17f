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

// name: unlink_turn
// The next turn is indexed with this one's words.
MATCH (m:AgentMemory {workspaceId: $workspace, id: $id})-[link:NEXT]->(later)
CALL (later) {
  MATCH (later)-[:HAS_REVISION]->{0,1}(version)
  REMOVE version.contextTerms
}
DELETE link
WITH m, later
MATCH (earlier)-[gap:NEXT]->(m)
DELETE gap
CREATE (earlier)-[:NEXT]->(later)

// name: turns
UNWIND $ids AS id
MATCH (m:AgentMemory {workspaceId: $workspace, id: id})
WHERE (m)-[:NEXT]->()
RETURN id

// name: memories
UNWIND $ids AS id
MATCH (m:AgentMemory {workspaceId: $workspace, id: id})
LET entityIds = [(m)-[:ABOUT|MENTIONS|HAS_OBJECT]->(entity) | entity.id] + COLLECT {
  MATCH (m)-[:HAS_REVISION]->(revision)
  UNWIND revision.entityIds AS entityId
  RETURN entityId
}
LET concept = m.concept
{{ memories.remove_relation_edge }}
CALL (m) {
  MATCH (m)-[:HAS_REVISION|HAS_PROMOTION|HAS_EVIDENCE|HAS_CITATION]->(past)
  DETACH DELETE past
}
DETACH DELETE m
RETURN id, entityIds, concept

// name: orphans
UNWIND $ids AS id
MATCH (entity:Entity {workspaceId: $workspace, id: id})
WHERE entity.implicit AND NOT (entity)--()
DELETE entity
RETURN count(*) AS count

// name: unused_concepts
UNWIND $keywords AS keyword
MATCH (concept:Concept {workspaceId: $workspace, keyword: keyword})
WHERE concept.audience IS NOT NULL AND concept.implicit AND NOT (concept)--()
DELETE concept

// name: other_contents
// By exclusion, so that no kind of content can be forgotten.
MATCH (node:!Principal&!ApiKey&!AuditRecord&!AgentMemory {workspaceId: $workspace})
WITH node, node:Entity AS isEntity LIMIT $limit
DETACH DELETE node
RETURN count(*) AS count, sum(toInteger(isEntity)) AS entities
