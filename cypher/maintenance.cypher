// name: other_engrams
CALL dbms.listConnections() YIELD userAgent
WHERE userAgent STARTS WITH 'Engram/' AND userAgent <> $ownUserAgent
RETURN count(DISTINCT userAgent) AS count

// name: indexes
SHOW INDEXES YIELD name, type, owningConstraint, labelsOrTypes, properties, state
RETURN name, CASE
  WHEN owningConstraint IS NOT NULL THEN 'CONSTRAINT'
  WHEN type = 'RANGE' THEN 'INDEX'
  ELSE type + ' INDEX'
END AS kind, labelsOrTypes, properties, state = 'FAILED' AS hasFailed

// name: begin_reembedding
MATCH (store:EngramStore {id: 'store'})
SET store.embeddingModel = $model, store.dimensions = $dimensions, store.reembeddedTo = ['', '']

// name: drop_vector_index
DROP INDEX memory_embedding IF EXISTS

// name: count_to_reembed
MATCH (m:AgentMemory)
WHERE m.workspaceId > $workspace OR (m.workspaceId = $workspace AND m.id > $after)
RETURN count(m) AS count

// name: texts_to_reembed
MATCH (m:AgentMemory)
WHERE m.workspaceId = $workspace AND m.id > $after
WITH m ORDER BY m.workspaceId, m.id LIMIT $limit
RETURN m.id AS id, COLLECT {
  MATCH (m)-[:HAS_REVISION]->{0,1}(version)
  WHERE version.embedding IS NOT NULL
  RETURN version {.title, .content, element: elementId(version)}
} AS versions

// name: set_vectors
MATCH (store:EngramStore {id: 'store'})
SET store.reembeddedTo = [$workspace, $lastId]
UNWIND $rows AS row
MATCH (version) WHERE elementId(version) = row.element
CALL db.create.setNodeVectorProperty(version, 'embedding', row.vector)
RETURN collect([version.id, 'REINDEXED']) AS touched

// name: finish_reembedding
MATCH (store:EngramStore {id: 'store'})
REMOVE store.reembeddedTo

// name: sealed_samples
// One value for each key in use. By `sealed` alone, so that no kind of node can be forgotten.
MATCH (node) WHERE node.sealed IS NOT NULL
WITH split(node.sealed, ':')[1] AS keyId, min([node.id, node.sealed]) AS sample
RETURN sample[0] AS id, sample[1] AS sealed

// name: sealed_under_other_keys
MATCH (node) WHERE NOT node.sealed STARTS WITH $prefix
RETURN node.workspaceId AS workspace, collect(elementId(node)) AS elements

// name: get_sealed
UNWIND $elements AS element
MATCH (m) WHERE elementId(m) = element AND m.workspaceId = $workspace AND m.sealed IS NOT NULL
RETURN element, m.id AS id, m.sealed AS sealed,
       CASE WHEN m:AgentMemory THEN {{ memories.fields }} END AS memory

// name: set_sealed
UNWIND $rows AS row
MATCH (node) WHERE elementId(node) = row.element
SET node += row.properties
