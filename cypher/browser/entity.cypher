// All about an entity. Type part of its name, or leave it empty for the best connected.
CYPHER 25
LET workspace = 'Demo', name = ''
MATCH (w:Workspace WHERE w.id = workspace OR w.name STARTS WITH workspace)
MATCH (entity:Entity {workspaceId: w.id})
WHERE toLower(entity.name) CONTAINS toLower(name)
WITH entity ORDER BY COUNT { (entity)--() } DESC LIMIT 1
OPTIONAL MATCH path = (entity)--(neighbour)
WHERE neighbour:Entity OR (neighbour.status = 'ACTIVE' AND neighbour.relationType IS NULL)
RETURN entity, path LIMIT 100
