// name: leaving
UNWIND $near AS id
MATCH (source:Entity {workspaceId: $workspace, id: id})-[edge:$any($edgeTypes)]->(target)
WHERE $far IS NULL OR target.id = $far

// name: arriving
UNWIND $near AS id
MATCH (source)-[edge:$any($edgeTypes)]->(target:Entity {workspaceId: $workspace, id: id})
WHERE $far IS NULL OR source.id = $far

// name: anywhere
MATCH (source:Entity)-[edge:$any($edgeTypes)]->(target)
WHERE source.workspaceId = $workspace AND source.id IS NOT NULL

// name: step
// Nothing is sorted, so that the limit ends the work however many edges a hub has.
{{ start }}
FILTER $type IS NULL OR toLower(edge.type) = toLower($type)
CALL (edge) {
  MATCH (m:AgentMemory {workspaceId: $workspace, id: edge.memoryId})
  WHERE m.status = 'ACTIVE' AND {{ visible.memory }}
  {{ filters.valid_at }}
  RETURN m
}
LIMIT $limit
// One row, because the driver spends more on each row than on its values.
RETURN collect([
  source {.id, .name, .type, .user}, edge.type, target {.id, .name, .type, .user},
  {{ filters.confidence }}, m.id
]) AS matches
