// Engram analyses text itself, so the index only splits on spaces.
CREATE FULLTEXT INDEX memory_terms IF NOT EXISTS
FOR (n:AgentMemory) ON EACH [n.terms, n.contextTerms, n.workspaceToken]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}};
