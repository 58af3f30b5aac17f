// A memory's history. Type its id or some of its words, or leave it empty for the most eventful.
CYPHER 25
LET workspace = 'Demo', words = ''
MATCH (w:Workspace WHERE w.id = workspace OR w.name STARTS WITH workspace)
MATCH (memory:AgentMemory {workspaceId: w.id})
WHERE memory.id = words OR toLower(memory.content) CONTAINS toLower(words)
LET history = [
  path = (memory)-[:HAS_REVISION|HAS_PROMOTION|HAS_EVIDENCE|HAS_CITATION|SUPERSEDES]-() | path
]
RETURN memory, history ORDER BY size(history) DESC LIMIT 1
