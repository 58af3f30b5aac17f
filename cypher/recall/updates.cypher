// name: vectors
// The caller has read these memories.
UNWIND $asked.ids AS id
MATCH (m:AgentMemory {workspaceId: $workspace, id: id})
WHERE m.embedding IS NOT NULL
RETURN collect([id, {{ updates.kept_apart }}, m.embedding]) AS vectors

// name: kept_apart
// An admin's choice to keep both holds while each says what it said, and so names the other here.
[(m)-[near:NEAR]-(other)
  WHERE near.dismissed
    AND near.fingerprints[CASE startNode(near) WHEN m THEN 0 ELSE 1 END] = m.fingerprint
  | other.id]
