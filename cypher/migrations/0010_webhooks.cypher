CREATE CONSTRAINT webhook_id IF NOT EXISTS
FOR (n:Webhook) REQUIRE (n.workspaceId, n.id) IS UNIQUE;
CREATE CONSTRAINT webhook_delivery_id IF NOT EXISTS
FOR (n:WebhookDelivery) REQUIRE (n.webhookId, n.id) IS UNIQUE;
CREATE INDEX webhook_delivery_due IF NOT EXISTS
FOR (n:WebhookDelivery) ON (n.webhookId, n.nextAttemptAt);
