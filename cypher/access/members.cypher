// name: actor
// What `key` stands for, unless it has ended or someone it needs has been removed.
// Every request runs it, so times travel as text, which the driver handles many times faster.
WHERE key.revokedAt IS NULL AND (key.expiresAt IS NULL OR key.expiresAt > datetime($now))
MATCH (workspace:Workspace {id: key.workspaceId})
MATCH (holder:Principal {workspaceId: key.workspaceId, id: key.principalId})
OPTIONAL MATCH (human:Principal {workspaceId: key.workspaceId, id: key.onBehalfOfId})
FILTER workspace.deletedAt IS NULL AND holder.removedAt IS NULL AND human.removedAt IS NULL
RETURN key.id AS keyId, workspace {.*, createdAt: toString(workspace.createdAt)},
       holder {.id, .name, .kind, .role}, human {.id, .name, .kind, .role},
       key {.user, .dataRights}

// name: actor_by_secret
MATCH (key:ApiKey {secretHash: $secretHash})
{{ members.actor }}

// name: actor_by_key
MATCH (key:ApiKey {workspaceId: $workspace, id: $keyId})
{{ members.actor }}

// name: actor_under_lock
{{ workspaces.take_lock }}
{{ members.actor_by_key }}

// name: members
MATCH (member:Principal {workspaceId: $workspace})
WHERE member.id IS NOT NULL AND member.removedAt IS NULL
RETURN member {.*}
ORDER BY member.id

// name: principals
UNWIND $ids AS id
MATCH (member:Principal {workspaceId: $workspace, id: id})
RETURN member {.*}

// name: save_member
MERGE (member:Principal {workspaceId: $workspace, id: $properties.id})
SET member += $properties

// name: count_denial
MATCH (member:Principal {workspaceId: $workspace, id: $id})
SET member.denials = CASE member.denialHour WHEN $hour THEN member.denials + 1 ELSE 1 END,
    member.denialHour = $hour
RETURN member.denials AS denials

// name: keys
MATCH (key:ApiKey {workspaceId: $workspace})
WHERE key.id IS NOT NULL AND ($id IS NULL OR key.id = $id)
RETURN key {.*, secretHash: null}
ORDER BY key.id

// name: key_page
MATCH (key:ApiKey {workspaceId: $workspace})
WHERE key.id > $after
WITH key ORDER BY key.workspaceId, key.id LIMIT $limit
RETURN key {.*, secretHash: null}

// name: count_keys
MATCH (key:ApiKey {workspaceId: $workspace})
WHERE key.id IS NOT NULL
RETURN count(key) AS count

// name: create_key
CREATE (key:ApiKey)
SET key = $properties

// name: revoke_keys
MATCH (key:ApiKey {workspaceId: $workspace})
WHERE key.id IS NOT NULL AND $id IN [key.id, key.principalId, key.onBehalfOfId]
SET key.revokedAt = coalesce(key.revokedAt, $now)
