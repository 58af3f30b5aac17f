// name: known
CALL () {
  UNWIND $ids AS id
  MATCH (entity:Entity {workspaceId: $workspace, id: id})
  RETURN entity, entity AS named
  UNION
  UNWIND $phrases AS phrase
  MATCH (entity:Entity {workspaceId: $workspace, phrase: phrase})
  USING INDEX entity:Entity(workspaceId, phrase)
  RETURN entity, entity AS named
  UNION
  UNWIND $phrases AS phrase
  MATCH (named:EntityAlias {workspaceId: $workspace, phrase: phrase})-[:ALIAS_OF]->(entity)
  USING INDEX named:EntityAlias(workspaceId, phrase)
  RETURN entity, named
}
RETURN entity {.id, .name, .type}, named.name AS name

// name: create
UNWIND $rows AS row
CREATE (entity:Entity:$(row.labels))
SET entity = row.properties
