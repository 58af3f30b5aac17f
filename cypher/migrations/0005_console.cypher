CREATE CONSTRAINT sign_in_secret IF NOT EXISTS FOR (n:SignIn) REQUIRE n.secretHash IS UNIQUE;
CREATE INDEX sign_in_expiry IF NOT EXISTS FOR (n:SignIn) ON (n.workspaceId, n.expiresAt);
CREATE INDEX memory_updated IF NOT EXISTS FOR (n:AgentMemory) ON (n.workspaceId, n.updatedAt);
