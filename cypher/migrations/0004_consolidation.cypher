// Only rules have an enforcement, so this finds them without a look at any other memory.
CREATE INDEX memory_enforcement IF NOT EXISTS FOR (n:AgentMemory) ON (n.workspaceId, n.enforcement);

CREATE INDEX near_pair IF NOT EXISTS FOR ()-[r:NEAR]-() ON (r.workspaceId, r.dismissed);
CREATE CONSTRAINT consolidation IF NOT EXISTS FOR (n:Consolidation) REQUIRE n.workspaceId IS UNIQUE;
