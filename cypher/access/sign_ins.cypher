// name: create
CREATE (signIn:SignIn)
SET signIn = $properties

// name: actor
MATCH (signIn:SignIn {secretHash: $secretHash, carrier: $carrier})
WHERE signIn.expiresAt > datetime($now)
MATCH (key:ApiKey {workspaceId: signIn.workspaceId, id: signIn.keyId})
{{ members.actor }}

// name: delete
MATCH (signIn:SignIn {workspaceId: $workspace, secretHash: $secretHash})
LET expiresAt = signIn.expiresAt
DELETE signIn
RETURN expiresAt

// name: delete_expired
MATCH (signIn:SignIn {workspaceId: $workspace})
WHERE signIn.expiresAt <= $now
DELETE signIn
