// name: describe
MATCH (store:EngramStore {id: 'store'})
RETURN store {.*}

// name: record_migration
MERGE (store:EngramStore {id: 'store'})
SET store.name = 'Engram'
SET store.migrations = [n IN coalesce(store.migrations, []) WHERE n <> $number] + $number

// name: claim_model
// The first server to start decides the model.
MATCH (store:EngramStore {id: 'store'})
SET store.name = 'Engram'
SET store.embeddingModel = coalesce(store.embeddingModel, $model),
    store.dimensions = coalesce(store.dimensions, $dimensions)
RETURN store {.*}

// name: create_vector_index
// Not a migration, because its size comes from the model. Neo4j's default graph loses rare topics.
// With the default, binary quantization, Neo4j 2026.08 fails searches that find less than their
// limit while the index's newest segment has a deletion. Each search sets its own depth.
CREATE VECTOR INDEX memory_embedding IF NOT EXISTS
FOR (m:AgentMemory) ON m.embedding
WITH [m.workspaceId, m.status, m.memoryClass, m.kind, m.weight, m.source, m.collection,
      m.scopeKey, m.createdById, m.session, m.createdAt, m.updatedAt, m.datedAt, m.audience]
OPTIONS {indexConfig: {
  `vector.dimensions`: $dimensions,
  `vector.similarity_function`: 'cosine',
  `vector.quantization.type`: 'SCALAR',
  `vector.default_search_expansion_factor`: 1.0,
  `vector.hnsw.m`: 48,
  `vector.hnsw.ef_construction`: 400
}}

// name: await_indexes
CALL db.awaitIndexes(3600)

// name: ping
RETURN 1
