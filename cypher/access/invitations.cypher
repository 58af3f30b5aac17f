// An invitation is a key with an email address. Once it is claimed, it has an identity too.

// name: all
MATCH (key:ApiKey {workspaceId: $workspace})
WHERE key.id IS NOT NULL AND key.email IS NOT NULL AND key.revokedAt IS NULL
RETURN key {.*, secretHash: null}

// name: keys_of_identity
MATCH (key:ApiKey {identityIssuer: $issuer, identitySubject: $subject})
USING INDEX key:ApiKey(identityIssuer, identitySubject)
WHERE key.workspaceId = $workspace
RETURN key {.*, secretHash: null}
ORDER BY key.id

// name: claim
MATCH (key:ApiKey {workspaceId: $workspace, id: $id})
SET key.identityIssuer = $issuer, key.identitySubject = $subject
RETURN [[key.id, 'KEY']] AS touched

// These two look across workspaces, as the search for a secret does.

// name: actors_by_email
MATCH (key:ApiKey {email: $email})
FILTER key.identitySubject IS NULL
WITH key
{{ members.actor }}

// name: actors_by_identity
MATCH (key:ApiKey {identityIssuer: $issuer, identitySubject: $subject})
{{ members.actor }}
ORDER BY keyId
