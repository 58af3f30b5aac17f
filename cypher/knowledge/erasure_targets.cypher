// Finds all that is about an entity or a user. These read a whole workspace, as an erasure must.

// name: every_memory
MATCH (m:AgentMemory)
WHERE m.workspaceId = $workspace AND m.id IS NOT NULL

// name: suspects
// The versions that were attached to an entity, or whose text may name it.
{{ erasure_targets.every_memory }}
MATCH (m)-[:HAS_REVISION]->{0,1}(version)
WITH version AS m
LET text = toLower(normalize(
  reduce(joined = m.content, part IN [m.title, m.speaker, m.metadata] + m.tags |
    joined + coalesce(part, ''))
))
FILTER $id IN m.entityIds OR m.sensitive OR any(word IN $words WHERE text CONTAINS word)
RETURN {{ history.revision_fields }} AS memory

// name: attached
MATCH (:Entity {workspaceId: $workspace, id: $id})<-[link:ABOUT|MENTIONS|HAS_OBJECT]-(m)
WHERE $mentions OR NOT link:MENTIONS
RETURN DISTINCT m.id AS id, m.derivedFrom AS turns

// name: settled
UNWIND $ids AS id
MATCH (m:AgentMemory {workspaceId: $workspace, id: id})
WHERE m.status = 'ACTIVE' AND m.memoryClass <> 'OBSERVATION'
RETURN id

// name: of_user
{{ erasure_targets.every_memory }}
AND CASE m.scopeType
  WHEN 'USER' THEN m.scopeKey = $scope
  ELSE m.speaker = $user OR (m.kind = $sessionKind AND $pair IN m.metadataPairs)
END
// A narrowed caller's session is not the team's of the same name.
RETURN m.id AS id, CASE
  WHEN m.withinType IS NOT NULL THEN null
  WHEN m.scopeKey = $scope THEN m.session
  WHEN m.kind = $sessionKind THEN m.scopeName
END AS session

// name: of_sessions
// Where users share a conversation, the others keep their turns and their part of its context.
{{ erasure_targets.every_memory }}
AND CASE m.scopeType
  WHEN 'USER' THEN false
  WHEN 'SESSION' THEN m.scopeName IN $sessions OR m.session IN $sessions
  ELSE m.session IN $sessions
END
AND NOT (m.kind = $sessionKind AND m.metadataPairs IS NOT NULL)
RETURN m.id AS id

// name: learned_from
{{ erasure_targets.every_memory }}
AND any(turn IN m.derivedFrom WHERE turn IN $ids)
RETURN m.id AS id
