// name: parties
// As subqueries they leave no order of joins to choose, which halves the time to plan them.
CALL (key) { MATCH (workspace:Workspace {id: key.workspaceId}) RETURN workspace }
CALL (key) {
  MATCH (holder:Principal {workspaceId: key.workspaceId, id: key.principalId}) RETURN holder
}
OPTIONAL MATCH (human:Principal {workspaceId: key.workspaceId, id: key.onBehalfOfId})
FILTER workspace.deletedAt IS NULL

// name: actor_fields
// Every request reads them, so times travel as text, which the driver handles many times faster.
RETURN key.id AS keyId, workspace {.*, createdAt: toString(workspace.createdAt)},
       holder {.id, .name, .kind, .role}, human {.id, .name, .kind, .role},
       key {.user, .dataRights}

// name: actor
// What `key` stands for, unless it has ended or someone it needs has been removed.
WHERE key.revokedAt IS NULL AND (key.expiresAt IS NULL OR key.expiresAt > datetime($now))
{{ members.parties }} AND holder.removedAt IS NULL AND human.removedAt IS NULL
{{ members.actor_fields }}

// name: holder_of_secret
MATCH (key:ApiKey {secretHash: $secretHash})
{{ members.parties }}
{{ members.actor_fields }}

// name: actor_by_secret
MATCH (key:ApiKey {secretHash: $secretHash})
{{ members.actor }}

// name: actor_by_key
MATCH (key:ApiKey {workspaceId: $workspace, id: $keyId})
{{ members.actor }}

// name: actors_by_key
UNWIND $keyIds AS id
MATCH (key:ApiKey {workspaceId: $workspace, id: id})
{{ members.actor }}

// name: actor_under_lock
{{ workspaces.take_lock }}
{{ members.actor_by_key }}

// name: members
MATCH (member:Principal {workspaceId: $workspace})
WHERE member.id IS NOT NULL AND ($withRemoved OR member.removedAt IS NULL)
RETURN member {.*}
ORDER BY member.id

// name: has_owner_with_key
// A key that is bound to an end user has none of an owner's rights, and an invitation may never
// be claimed.
RETURN EXISTS {
  MATCH (key:ApiKey {workspaceId: $workspace})
  WHERE key.id IS NOT NULL AND key.user IS NULL AND key.revokedAt IS NULL
    AND (key.expiresAt IS NULL OR key.expiresAt > $now)
    AND (key.email IS NULL OR key.identitySubject IS NOT NULL)
  MATCH (owner:Principal {workspaceId: $workspace, id: key.principalId})
  WHERE owner.role = 'OWNER' AND owner.kind = 'USER' AND owner.removedAt IS NULL
} AS answer

// name: principals
UNWIND $ids AS id
MATCH (member:Principal {workspaceId: $workspace, id: id})
RETURN member {.*}

// name: authors
// An import may name an author who was never a member, so the name is read from a memory.
{{ listing.any_memory }} AND m.status IS NOT NULL
WITH m.createdById AS id, max(m.id) AS latest
MATCH (m:AgentMemory {workspaceId: $workspace, id: latest})
RETURN {id: id, name: m.createdByName, kind: m.createdByKind} AS author
ORDER BY id

// name: save_member
MERGE (member:Principal {workspaceId: $workspace, id: $properties.id})
SET member += $properties
RETURN [[member.id, 'MEMBER']] AS touched

// name: count_denials
MATCH (member:Principal {workspaceId: $workspace, id: $id})
SET member.denials = $added + CASE member.denialHour WHEN $hour THEN member.denials ELSE 0 END,
    member.denialHour = $hour
RETURN member.denials AS denials

// name: keys
MATCH (key:ApiKey {workspaceId: $workspace})
WHERE key.id IS NOT NULL AND ($ids IS NULL OR key.id IN $ids)
RETURN key {.*, secretHash: null}
ORDER BY key.id

// name: oldest_keys
MATCH (key:ApiKey {workspaceId: $workspace})
WHERE key.id > $after AND ($withRevoked OR key.revokedAt IS NULL)
WITH key ORDER BY key.workspaceId, key.id LIMIT $limit
RETURN key {.*, secretHash: null}

// name: newest_keys
MATCH (key:ApiKey {workspaceId: $workspace})
WHERE key.id < $after AND ($withRevoked OR key.revokedAt IS NULL)
WITH key ORDER BY key.workspaceId DESC, key.id DESC LIMIT $limit
RETURN key {.*, secretHash: null}

// name: count_keys
MATCH (key:ApiKey {workspaceId: $workspace})
WHERE key.id IS NOT NULL
RETURN count(key) AS count

// name: create_key
CREATE (key:ApiKey)
SET key = $properties
RETURN [[key.id, 'KEY']] AS touched

// name: revoke_keys
MATCH (key:ApiKey {workspaceId: $workspace})
WHERE key.id IS NOT NULL AND $id IN [key.id, key.principalId, key.onBehalfOfId, key.invitationId]
SET key.revokedAt = coalesce(key.revokedAt, $now)
RETURN collect([key.id, 'KEY']) AS touched
