// name: all
MATCH (webhook:Webhook {workspaceId: $workspace})
WHERE $id IS NULL OR webhook.id = $id
RETURN webhook {.*}
ORDER BY webhook.id

// name: save
// Only the process that holds the lease moves the position.
MERGE (webhook:Webhook {workspaceId: $workspace, id: $properties.id})
ON CREATE SET webhook.position = $position
SET webhook += $properties

// name: delete
MATCH (webhook:Webhook {workspaceId: $workspace, id: $id})
DELETE webhook

// name: delete_deliveries
MATCH (delivery:WebhookDelivery {webhookId: $id})
WHERE delivery.id IS NOT NULL AND delivery.workspaceId = $workspace
CALL (delivery) { DELETE delivery } IN TRANSACTIONS OF 1000 ROWS

// name: deliveries
MATCH (delivery:WebhookDelivery {webhookId: $id})
WHERE delivery.id < $before AND delivery.workspaceId = $workspace
  AND ($undelivered = false OR delivery.problem IS NOT NULL OR delivery.nextAttemptAt IS NOT NULL)
WITH delivery ORDER BY delivery.webhookId DESC, delivery.id DESC LIMIT $limit
RETURN delivery {.*}

// name: merge_deliveries
UNWIND $deliveries AS properties
MERGE (delivery:WebhookDelivery {webhookId: webhook.id, id: properties.id})
SET delivery = properties

// name: save_delivery
MATCH (webhook:Webhook {workspaceId: $workspace, id: $id})
{{ webhooks.merge_deliveries }}

// name: resend
MATCH (webhook:Webhook {workspaceId: $workspace})
MATCH (delivery:WebhookDelivery {webhookId: webhook.id, id: $id})
SET delivery.nextAttemptAt = $now
RETURN delivery {.*}

// name: due
// Those that have waited longest come first.
MATCH (webhook:Webhook {paused: false})
WHERE (webhook.leaseUntil IS NULL OR webhook.leaseUntil <= $now)
  AND any(prefix IN $prefixes WHERE webhook.sealed STARTS WITH prefix)
MATCH (workspace:Workspace {id: webhook.workspaceId})
WHERE workspace.deletedAt IS NULL AND workspace.isRestoring IS NULL
OPTIONAL MATCH (state:Consolidation {workspaceId: workspace.id})
FILTER webhook.position < workspace.logPosition
  OR ('CONFLICT_FOUND' IN webhook.events
      AND coalesce(state.comparedThrough, 0) < workspace.auditLength)
  OR EXISTS {
    MATCH (delivery:WebhookDelivery {webhookId: webhook.id}) WHERE delivery.nextAttemptAt <= $now
  }
RETURN workspace.id AS workspace, webhook.id AS id
ORDER BY coalesce(webhook.leaseUntil, webhook.createdAt) LIMIT $limit

// name: leased
MATCH (leased:Webhook {workspaceId: $workspace, id: $id})

// name: held
{{ leases.held }}
WITH leased AS webhook

// name: enqueue
{{ webhooks.held }}
FILTER webhook.position < $position
SET webhook.position = $position
{{ webhooks.merge_deliveries }}

// name: next_delivery
{{ webhooks.held }}
FILTER NOT webhook.paused
SET webhook.leaseUntil = $until
WITH webhook
MATCH (delivery:WebhookDelivery {webhookId: $id})
WHERE delivery.nextAttemptAt <= $now
WITH webhook, delivery ORDER BY delivery.webhookId, delivery.nextAttemptAt, delivery.id LIMIT 1
RETURN webhook {.*}, delivery {.*}

// name: record_attempt
{{ webhooks.held }}
{{ webhooks.merge_deliveries }}

// name: prune
MATCH (delivery:WebhookDelivery {webhookId: $id})
WHERE delivery.id IS NOT NULL
WITH delivery ORDER BY delivery.webhookId, delivery.id LIMIT $limit
FILTER delivery.nextAttemptAt IS NULL AND delivery.attemptedAt < $before
DELETE delivery

// name: circumstances
// All that a commit stores has the commit's time.
UNWIND $events AS event
OPTIONAL MATCH (m:AgentMemory {workspaceId: $workspace, id: event.id})
LET at = datetime(event.at)
RETURN CASE WHEN event.type = 'RULE_VIOLATED' THEN COLLECT {
  MATCH (m)-[:HAS_CITATION]->(citation) WHERE citation.at = at RETURN citation.byName
} ELSE COLLECT {
  MATCH (m)-[:HAS_REVISION]->{0,1}(version) WHERE version.updatedAt = at
  RETURN version.updatedByName
} END AS names, COLLECT {
  MATCH (older)-[near:NEAR]->(m) WHERE near.conflictAt = at RETURN older.id ORDER BY older.id
} AS others, event.number AS number
ORDER BY number
