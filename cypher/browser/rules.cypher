// A workspace's rules and facts, and what they concern.
CYPHER 25
LET workspace = 'Demo'
MATCH (w:Workspace WHERE w.id = workspace OR w.name STARTS WITH workspace)
MATCH (rule:AgentMemory {workspaceId: w.id, status: 'ACTIVE'})
WHERE rule.memoryClass IN ['RULE', 'FACT']
WITH rule ORDER BY rule.enforcement DESC LIMIT 50
RETURN rule, [path = (rule)-[:ABOUT|MENTIONS|HAS_OBJECT]->() | path] AS entities
