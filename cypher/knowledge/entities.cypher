// name: fields
// `entity` as `store.entities.load` reads it.
entity {
  .*,
  aliases: COLLECT {
    MATCH (alias)-[link:ALIAS_OF]->(entity)
    RETURN alias {.*} ORDER BY link.position
  }
}

// name: get
UNWIND $ids AS id
MATCH (entity:Entity {workspaceId: $workspace, id: id})
WHERE {{ visible.entity }}
RETURN {{ entities.fields }} AS entity

// name: namesakes
// The team's entities that a user's own ones hide from a lookup by name.
UNWIND $ids AS id
MATCH (own:Entity {workspaceId: $workspace, id: id})
WHERE own.user IS NOT NULL AND own.audience = $ownAudience
MATCH (entity:Entity {workspaceId: $workspace, phrase: own.phrase})
USING INDEX entity:Entity(workspaceId, phrase)
WHERE entity.user IS NULL AND entity.nameKey = own.nameKey
  AND (entity.type = own.type OR $untyped IN [entity.type, own.type]) AND {{ visible.entity }}
ORDER BY entity.type = own.type
RETURN id, {{ entities.fields }} AS entity

// name: matching
MATCH (entity:Entity)
WHERE entity.workspaceId = $workspace AND entity.id > $after AND {{ visible.entity }}
  AND ($type IS NULL OR entity.type = $type)
  AND ($search IS NULL OR entity.nameKey CONTAINS $search OR EXISTS {
    (alias)-[:ALIAS_OF]->(entity) WHERE alias.nameKey CONTAINS $search
  })

// name: page
{{ entities.matching }}
WITH entity ORDER BY entity.workspaceId, entity.id LIMIT $limit
RETURN {{ entities.fields }} AS entity

// name: count
{{ entities.matching }}
RETURN count(entity) AS count

// name: remove_aliases
CALL (entity) {
  MATCH (alias)-[:ALIAS_OF]->(entity)
  DETACH DELETE alias
}

// name: save
UNWIND $rows AS row
MERGE (entity:Entity {workspaceId: $workspace, id: row.properties.id})
LET isRenamed = [entity.name, entity.type] <> [row.properties.name, row.properties.type]
LET touches = [[entity.id, 'ENTITY']] + CASE WHEN isRenamed THEN
  [(entity)<-[:ABOUT|MENTIONS|HAS_OBJECT]-(m) | [m.id, 'AFFECTED']] ELSE [] END
SET entity = row.properties
REMOVE entity:$([label IN labels(entity) WHERE label <> 'Entity'])
SET entity:$(row.labels)
{{ entities.remove_aliases }}
CALL (entity, row) {
  UNWIND range(0, size(row.aliases) - 1) AS position
  CREATE (alias:EntityAlias)-[:ALIAS_OF {position: position}]->(entity)
  SET alias = row.aliases[position]
}
UNWIND touches AS touch
RETURN collect(touch) AS touched

// name: delete
MATCH (entity:Entity {workspaceId: $workspace, id: $id})
LET touched = {{ change_log.entity_erased }}
{{ entities.remove_aliases }}
DETACH DELETE entity
RETURN touched

// name: repoint_revisions
MATCH (revision:MemoryRevision)
WHERE revision.workspaceId = $workspace AND revision.replacedAt IS NOT NULL
  AND $old IN revision.entityIds
LET ids = revision.entityIds, links = revision.entityLinks
LET kept = [i IN range(0, size(ids) - 1) WHERE ids[i] <> $old OR NOT $new IN ids]
SET revision.entityIds = [i IN kept | replace(ids[i], $old, $new)],
    revision.entityLinks = [i IN kept | coalesce(links[i], 'MENTIONS')]
RETURN collect([revision.id, 'ANNOTATED']) AS touched

// name: memory_ids
{{ listing.of_entity }}
RETURN m.id AS id ORDER BY id

// name: has_settled_memories
RETURN EXISTS {
  MATCH (:Entity {workspaceId: $workspace, id: $id})<-[link:ABOUT|MENTIONS|HAS_OBJECT]-(m)
  WHERE m.status = 'ACTIVE' AND m.memoryClass <> 'OBSERVATION' AND NOT link.inferred
} AS answer

// name: picture
// The latest memories of each section. Relations at either end are read as a traversal.
UNWIND $ids AS id
MATCH (:Entity {workspaceId: $workspace, id: id})<-[link:ABOUT|MENTIONS]-(m)
WHERE m.status = 'ACTIVE' AND (m.relationType IS NULL OR link:MENTIONS) AND {{ visible.memory }}
{{ filters.valid_at }}
LET section = CASE
  WHEN m.occurredAt IS NOT NULL AND m.turnIndex IS NULL THEN 'timeline'
  WHEN link:ABOUT THEN 'facts'
  ELSE 'mentions'
END
ORDER BY m.datedAt DESC, m.id DESC
WITH section, collect(DISTINCT m)[..$limit] AS latest
UNWIND latest AS m
RETURN section, {{ memories.fields }} AS memory

// name: similarly_named
// Those whose names hold the most pieces come first.
MATCH (entity:Entity)
WHERE entity.workspaceId = $workspace AND entity.id <> $id AND entity.audience = $audience
LET names = [entity.nameKey] + COLLECT { MATCH (alias)-[:ALIAS_OF]->(entity) RETURN alias.nameKey }
LET held = size([piece IN $pieces WHERE any(name IN names WHERE name CONTAINS piece)])
FILTER held > 0
ORDER BY held DESC, size(entity.nameKey), entity.id LIMIT $limit
RETURN {{ entities.fields }} AS entity

// name: may_mention
MATCH (m:AgentMemory {workspaceId: $workspace, status: 'ACTIVE'})
WHERE NOT m.sensitive
LET text = toLower(normalize(coalesce(m.title, '') + m.content))
FILTER any(word IN $words WHERE text CONTAINS word)
  AND NOT EXISTS { (m)-[:ABOUT|MENTIONS|HAS_OBJECT]->(:Entity {workspaceId: $workspace, id: $id}) }
RETURN m.id AS id ORDER BY id
