// name: memory_ids
MATCH (m:AgentMemory)
USING INDEX m:AgentMemory(workspaceId, id)
WHERE m.workspaceId = $workspace AND m.id > $asked.after
WITH m.id AS id ORDER BY m.workspaceId, m.id LIMIT $limit
RETURN collect(id) AS ids

// name: entity_ids
MATCH (entity:Entity)
USING INDEX entity:Entity(workspaceId, id)
WHERE entity.workspaceId = $workspace AND entity.id > $asked.after
WITH entity.id AS id ORDER BY entity.workspaceId, entity.id LIMIT $limit
RETURN collect(id) AS ids

// name: head
MATCH (workspace:Workspace {id: $workspace})
RETURN coalesce(workspace.logPosition, 0) AS head

// name: read_on
// The log after a position, and then what its first entries and `$asked.ids` name, as that is now.
// Every recall waits for it, so like `search.candidates` it keeps its plan.
replan=skip
OPTIONAL MATCH (workspace:Workspace {id: $workspace})
USING INDEX workspace:Workspace(id)
LET head = coalesce(workspace.logPosition, 0)
LET entries = COLLECT {
  MATCH (entry:ChangeLogEntry)
  USING INDEX entry:ChangeLogEntry(workspaceId, position)
  WHERE entry.workspaceId = $workspace AND $after < entry.position <= head
  WITH entry ORDER BY entry.workspaceId, entry.position LIMIT $limit
  RETURN [entry.previous, entry.position, entry.targetId, entry.touch]
}
LET ids = $asked.ids + [entry IN entries[..$eager] | entry[2]]
RETURN head, workspace IS NOT NULL AND ($after IN [0, head] OR EXISTS {
  MATCH (entry:ChangeLogEntry {workspaceId: $workspace, position: $after})
  USING INDEX entry:ChangeLogEntry(workspaceId, position)
}) AS isKnown, entries, COLLECT {
  UNWIND ids AS id
  MATCH (m:AgentMemory {workspaceId: $workspace, id: id})
  USING INDEX m:AgentMemory(workspaceId, id)
  RETURN [id, CASE WHEN {{ search.is_searched }} THEN {{ search_index.memory }} END]
} AS memories, COLLECT {
  UNWIND ids AS id
  MATCH (entity:Entity {workspaceId: $workspace, id: id})
  USING INDEX entity:Entity(workspaceId, id)
  RETURN [id, [entity.name, [entity.phrase] + [(alias)-[:ALIAS_OF]->(entity) | alias.phrase]]]
} AS entities

// name: memory
// Its `Entry`, its fields with all that a condition may compare, and its vector.
[
  [found IN [m] | {{ search.summary }}][0] + [
    [(m)<-[:NEXT]-(turn) | turn.id],
    [(m)-[:NEXT]->(turn) | turn.id],
    {{ updates.kept_apart }}
  ],
  [fields IN [{{ memories.fields }}] | fields {
    .*, datedAt: toString(m.datedAt), metadataPairs: m.metadataPairs,
    withinKey: {{ filters.within_key }}, entityIds: [entity IN fields.entities | entity.id]
  }][0],
  vector(m.embedding, size(m.embedding), FLOAT32)
]
