// name: workspaces
MATCH (workspace:Workspace)
RETURN workspace.id AS id

// name: following
MATCH (m:AgentMemory)
WHERE m.workspaceId = $workspace AND m.id > $after
WITH m ORDER BY m.workspaceId, m.id LIMIT $limit
RETURN m.id AS id, COLLECT {
  MATCH (m)-[:HAS_REVISION]->{0,1}(version)
  WHERE version.terms IS NOT NULL
  RETURN version {.id, .version, .title, .content, .terms, .contextTerms}
} AS versions

// name: renew
// Another server may have finished first, and have changed or erased a memory since.
UNWIND $rows AS row
MATCH (:AgentMemory {workspaceId: $workspace, id: row.id})-[:HAS_REVISION]->{0,1}(version)
WHERE version.version = row.version AND version.terms IS NOT NULL
SET version.terms = row.terms,
    version.contextTerms = CASE WHEN version.contextTerms IS NOT NULL THEN row.contextTerms END

// name: latest_texts
MATCH (workspace:Workspace)
RETURN workspace.name AS name, COLLECT {
  MATCH (m:AgentMemory)
  WHERE m.workspaceId = workspace.id AND m.id IS NOT NULL
  WITH m ORDER BY m.workspaceId DESC, m.id DESC LIMIT $limit
  FILTER m.terms IS NOT NULL AND m.status = 'ACTIVE'
  RETURN left(m.content, 300)
} AS texts ORDER BY name
