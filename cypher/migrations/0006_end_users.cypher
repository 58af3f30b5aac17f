// Memories, entities, concepts and state get an audience. Names become unique within each.
DROP CONSTRAINT entity_name IF EXISTS;
DROP CONSTRAINT entity_external_id IF EXISTS;
DROP CONSTRAINT concept_keyword IF EXISTS;
DROP CONSTRAINT state_key IF EXISTS;
DROP INDEX memory_terms IF EXISTS;
MATCH (m:AgentMemory|MemoryRevision) WHERE m.audience IS NULL
LIMIT 20000
SET m.audience = CASE
  WHEN m.scopeType = 'USER' THEN 'USER:' + m.scopeName
  WHEN m.status = 'ACTIVE' AND m.scopeType IN ['WORKSPACE', 'PRODUCT', 'FEATURE']
    AND m.session IS NULL AND m.sealed IS NULL AND m.collection <> 'langgraph'
    AND NOT m.kind IN ['turn', 'session-context'] THEN 'SHARED'
  ELSE 'TEAM'
END
RETURN DISTINCT true AS again;
MATCH (n:Entity|Concept|StateEntry) WHERE n.audience IS NULL
LIMIT 20000
SET n.audience = 'TEAM'
RETURN DISTINCT true AS again;
CREATE INDEX memory_audience IF NOT EXISTS FOR (n:AgentMemory) ON (n.workspaceId, n.audience);
CREATE INDEX entity_audience IF NOT EXISTS FOR (n:Entity) ON (n.workspaceId, n.audience);
CREATE INDEX citation_user IF NOT EXISTS FOR (n:CitationEvent) ON (n.workspaceId, n.user);
CREATE CONSTRAINT entity_name_in_audience IF NOT EXISTS
FOR (n:Entity) REQUIRE (n.workspaceId, n.type, n.nameKey, n.audience) IS UNIQUE;
CREATE CONSTRAINT entity_external_id_in_audience IF NOT EXISTS
FOR (n:Entity) REQUIRE (n.workspaceId, n.externalId, n.audience) IS UNIQUE;
CREATE CONSTRAINT concept_keyword_in_audience IF NOT EXISTS
FOR (n:Concept) REQUIRE (n.workspaceId, n.keyword, n.audience) IS UNIQUE;
CREATE CONSTRAINT state_key_in_audience IF NOT EXISTS
FOR (n:StateEntry) REQUIRE (n.workspaceId, n.audience, n.agentId, n.key) IS UNIQUE;
CREATE FULLTEXT INDEX memory_keywords IF NOT EXISTS
FOR (n:AgentMemory) ON EACH [n.terms, n.contextTerms, n.workspaceToken, n.audience]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}};
