CREATE CONSTRAINT store_id IF NOT EXISTS FOR (n:EngramStore) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT organization_id IF NOT EXISTS FOR (n:EngramOrganization) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT workspace_id IF NOT EXISTS FOR (n:Workspace) REQUIRE n.id IS UNIQUE;

CREATE CONSTRAINT principal_id IF NOT EXISTS
FOR (n:Principal) REQUIRE (n.workspaceId, n.id) IS UNIQUE;
CREATE CONSTRAINT key_id IF NOT EXISTS FOR (n:ApiKey) REQUIRE (n.workspaceId, n.id) IS UNIQUE;
CREATE CONSTRAINT key_secret IF NOT EXISTS FOR (n:ApiKey) REQUIRE n.secretHash IS UNIQUE;

CREATE CONSTRAINT audit_sequence IF NOT EXISTS
FOR (n:AuditRecord) REQUIRE (n.workspaceId, n.sequence) IS UNIQUE;
CREATE INDEX audit_target IF NOT EXISTS FOR (n:AuditRecord) ON (n.workspaceId, n.targetId);

CREATE CONSTRAINT memory_id IF NOT EXISTS
FOR (n:AgentMemory) REQUIRE (n.workspaceId, n.id) IS UNIQUE;
// It holds the usual filters too, so that a page which few memories match reads no other node.
CREATE INDEX memory_listing IF NOT EXISTS FOR (n:AgentMemory)
ON (n.workspaceId, n.status, n.createdAt, n.id, n.memoryClass, n.kind, n.weight, n.createdById);
CREATE INDEX memory_class IF NOT EXISTS
FOR (n:AgentMemory) ON (n.workspaceId, n.status, n.memoryClass);
CREATE INDEX memory_fingerprint IF NOT EXISTS FOR (n:AgentMemory) ON (n.workspaceId, n.fingerprint);
CREATE INDEX memory_idempotency IF NOT EXISTS
FOR (n:AgentMemory) ON (n.workspaceId, n.idempotencyKey);
CREATE INDEX memory_external_id IF NOT EXISTS FOR (n:AgentMemory) ON (n.workspaceId, n.externalId);
CREATE INDEX memory_slot IF NOT EXISTS FOR (n:AgentMemory) ON (n.workspaceId, n.slot, n.status);
CREATE INDEX memory_turn IF NOT EXISTS
FOR (n:AgentMemory) ON (n.workspaceId, n.session, n.turnIndex);
CREATE INDEX memory_proposal_target IF NOT EXISTS
FOR (n:AgentMemory) ON (n.workspaceId, n.proposalTargetId);
CREATE INDEX memory_replacement IF NOT EXISTS FOR (n:AgentMemory) ON (n.workspaceId, n.replacedById);
CREATE INDEX memory_citations IF NOT EXISTS FOR (n:AgentMemory) ON (n.workspaceId, n.citationScore);
CREATE INDEX revision_replaced IF NOT EXISTS FOR (n:MemoryRevision) ON (n.workspaceId, n.replacedAt);

CREATE CONSTRAINT entity_id IF NOT EXISTS FOR (n:Entity) REQUIRE (n.workspaceId, n.id) IS UNIQUE;
CREATE CONSTRAINT entity_name IF NOT EXISTS
FOR (n:Entity) REQUIRE (n.workspaceId, n.type, n.nameKey) IS UNIQUE;
CREATE INDEX entity_phrase IF NOT EXISTS FOR (n:Entity) ON (n.workspaceId, n.phrase);
CREATE INDEX alias_phrase IF NOT EXISTS FOR (n:EntityAlias) ON (n.workspaceId, n.phrase);
CREATE CONSTRAINT concept_keyword IF NOT EXISTS
FOR (n:Concept) REQUIRE (n.workspaceId, n.keyword) IS UNIQUE;
