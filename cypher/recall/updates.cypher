// name: cosines
// Of each pair that no admin has decided to keep both of. The caller has read these memories.
UNWIND $pairs AS pair
MATCH (older:AgentMemory {workspaceId: $workspace, id: pair[0]})
MATCH (newer:AgentMemory {workspaceId: $workspace, id: pair[1]})
FILTER NOT EXISTS {
  MATCH (older)-[near:NEAR]-(newer)
  WHERE near.dismissed
    AND near.fingerprints = [startNode(near).fingerprint, endNode(near).fingerprint]
}
RETURN collect([
  older.id, newer.id, 2 * vector.similarity.cosine(older.embedding, newer.embedding) - 1
]) AS pairs
