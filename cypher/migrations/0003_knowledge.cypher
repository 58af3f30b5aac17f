CREATE CONSTRAINT entity_external_id IF NOT EXISTS
FOR (n:Entity) REQUIRE (n.workspaceId, n.externalId) IS UNIQUE;
CREATE INDEX alias_former_id IF NOT EXISTS FOR (n:EntityAlias) ON (n.workspaceId, n.formerId);
CREATE INDEX alias_external_id IF NOT EXISTS FOR (n:EntityAlias) ON (n.workspaceId, n.externalId);

CREATE CONSTRAINT concept_id IF NOT EXISTS FOR (n:Concept) REQUIRE (n.workspaceId, n.id) IS UNIQUE;

CREATE CONSTRAINT state_id IF NOT EXISTS FOR (n:StateEntry) REQUIRE (n.workspaceId, n.id) IS UNIQUE;
CREATE CONSTRAINT state_key IF NOT EXISTS
FOR (n:StateEntry) REQUIRE (n.workspaceId, n.agentId, n.key) IS UNIQUE;
