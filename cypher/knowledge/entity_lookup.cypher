// name: known
LET asked = $asked
{{ entity_lookup.known_to_asker }}

// name: known_to_asker
CALL (asked) {
  UNWIND asked.entityIds AS id
  MATCH (named:Entity {workspaceId: $workspace, id: id})
  RETURN named
  UNION
  UNWIND asked.entityIds AS id
  MATCH (named:EntityAlias {workspaceId: $workspace, formerId: id})
  USING INDEX named:EntityAlias(workspaceId, formerId)
  RETURN named
  UNION
  UNWIND asked.externalIds AS id
  MATCH (named:Entity {workspaceId: $workspace, externalId: id})
  USING INDEX named:Entity(workspaceId, externalId, audience)
  WHERE named.audience IN asked.owners
  RETURN named
  UNION
  UNWIND asked.externalIds AS id
  MATCH (named:EntityAlias {workspaceId: $workspace, externalId: id})
  USING INDEX named:EntityAlias(workspaceId, externalId)
  RETURN named
  UNION
  UNWIND asked.phrases AS phrase
  MATCH (named:Entity {workspaceId: $workspace, phrase: phrase})
  USING INDEX named:Entity(workspaceId, phrase)
  RETURN named
  UNION
  UNWIND asked.phrases AS phrase
  MATCH (named:EntityAlias {workspaceId: $workspace, phrase: phrase})
  USING INDEX named:EntityAlias(workspaceId, phrase)
  RETURN named
}
LET entity = {{ entity_lookup.bearer }}
FILTER entity.audience IN asked.owners AND {{ visible.entity_for_asker }}
RETURN {
  entity: entity {.id, .name, .type, .user}, called: named {.name, .type, .formerId, .externalId},
  implicit: entity.implicit
} AS found

// name: bearer
// `named` is an entity, or an alias of one.
coalesce([(named)-[:ALIAS_OF]->(bearer) | bearer][0], named)

// name: longer
CALL () {
  MATCH (named:Entity)
  WHERE named.workspaceId = $workspace AND named.phrase CONTAINS $phrase
  RETURN named
  UNION
  MATCH (named:EntityAlias)
  WHERE named.workspaceId = $workspace AND named.phrase CONTAINS $phrase
  RETURN named
}
FILTER ' ' + named.phrase + ' ' CONTAINS ' ' + $phrase + ' '
LET entity = {{ entity_lookup.bearer }}
FILTER ($type IS NULL OR entity.type = $type) AND ($shortened IS NULL OR entity.type IN $shortened)
FILTER entity.audience IN $owners AND {{ visible.entity }}
RETURN DISTINCT entity {.id, .name, .type, .user}
ORDER BY entity.name, entity.id LIMIT $limit

// name: survivors
UNWIND $ids AS id
MATCH (alias:EntityAlias {workspaceId: $workspace, formerId: id})-[:ALIAS_OF]->(entity)
USING INDEX alias:EntityAlias(workspaceId, formerId)
WHERE {{ visible.entity }}
RETURN id, entity.id AS survivor

// name: first_words
UNWIND $words AS word
FILTER EXISTS {
  MATCH (named:Entity)
  USING INDEX named:Entity(workspaceId, phrase)
  WHERE named.workspaceId = $workspace AND named.phrase STARTS WITH word
} OR EXISTS {
  MATCH (named:EntityAlias)
  USING INDEX named:EntityAlias(workspaceId, phrase)
  WHERE named.workspaceId = $workspace AND named.phrase STARTS WITH word
}
RETURN collect(word) AS words
