// name: create_organization
CREATE (organization:EngramOrganization)
SET organization = $properties

// name: organization
MATCH (workspace:Workspace {id: $workspace})
MATCH (organization:EngramOrganization {id: workspace.organizationId})
RETURN organization {.*}

// name: create
MATCH (organization:EngramOrganization {id: $properties.organizationId})
CREATE (workspace:Workspace)-[:IN_ORGANIZATION]->(organization)
SET workspace = $properties

// name: get
MATCH (workspace:Workspace {id: $workspace})
WHERE workspace.deletedAt IS NULL
RETURN workspace {.*}

// name: take_lock
// Any write to a node locks it until the transaction ends.
CALL () {
  MATCH (workspace:Workspace {id: $workspace})
  SET workspace.locked = true
  REMOVE workspace.locked
}

// name: lock
{{ workspaces.take_lock }}
{{ workspaces.get }}

// name: update
MATCH (workspace:Workspace {id: $workspace})
SET workspace += $properties

// name: set_policy
MATCH (workspace:Workspace {id: $workspace})
SET workspace.policy = $policy
RETURN [['policy', 'POLICY']] AS touched

// name: created_from
MATCH (workspace:Workspace)
WHERE $workspace IN [workspace.id, workspace.createdFrom] AND workspace.deletedAt IS NULL
RETURN workspace {.*}
ORDER BY workspace.id

// name: all
MATCH (workspace:Workspace)
WHERE (workspace.deletedAt IS NOT NULL) = $deleted
RETURN workspace {.*}
ORDER BY workspace.id

// name: purge
// By `workspaceId` alone, so that no kind of node can be forgotten.
MATCH (node {workspaceId: $workspace})
CALL (node) { DETACH DELETE node } IN TRANSACTIONS OF 1000 ROWS

// name: delete
MATCH (workspace:Workspace {id: $workspace})-[:IN_ORGANIZATION]->(organization)
DETACH DELETE workspace
WITH organization
WHERE NOT (organization)<-[:IN_ORGANIZATION]-()
DELETE organization
