CREATE CONSTRAINT daily_recalls IF NOT EXISTS
FOR (n:DailyRecalls) REQUIRE (n.workspaceId, n.day, n.principalId) IS UNIQUE;
CREATE CONSTRAINT unanswered_question IF NOT EXISTS
FOR (n:UnansweredQuestion) REQUIRE (n.workspaceId, n.fingerprint) IS UNIQUE;
CREATE INDEX citation_adherence IF NOT EXISTS
FOR (n:CitationEvent) ON (n.workspaceId, n.adherence, n.at);
// These two hold all that the overview counts by, so that counting reads no memory.
CREATE INDEX memory_access_count IF NOT EXISTS
FOR (n:AgentMemory) ON (n.workspaceId, n.status, n.accessCount, n.id, n.kind, n.sensitive);
CREATE INDEX memory_last_access IF NOT EXISTS FOR (n:AgentMemory)
ON (n.workspaceId, n.status, n.lastAccessedAt, n.id, n.memoryClass, n.baseConfidence, n.evidenceAt);
