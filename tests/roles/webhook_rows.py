from tests.roles.table import humans


def create(api):
    """Its receiver is the server under test, which refuses what is posted there."""
    webhook = {"url": f"{api.url}/healthz", "events": ["RULE_VIOLATED"], "format": "SLACK"}
    return api.mutate("webhookCreate", "webhook { id }", input=webhook)["webhook"]["id"]


def any_webhook(team):
    found = team.owner.query("webhooks", "id")
    return found[0]["id"] if found else create(team.owner)


def resend(api, team):
    sent = team.owner.mutate("webhookTest", "delivery { id }", id=any_webhook(team))
    api.mutate("webhookDeliveryResend", id=sent["delivery"]["id"])


ROWS = {
    "webhook.list": humans("ADMIN", lambda api, _: api.query("webhooks", "id")),
    "webhook.create": humans("ADMIN", lambda api, _: create(api)),
    "webhook.update": humans(
        "ADMIN",
        lambda api, team: api.mutate("webhookUpdate", id=any_webhook(team), input={"paused": True}),
    ),
    "webhook.test": humans(
        "ADMIN", lambda api, team: api.mutate("webhookTest", id=any_webhook(team))
    ),
    "webhook.list_deliveries": humans(
        "ADMIN",
        lambda api, team: api.query("webhookDeliveries", "nodes { id }", id=any_webhook(team)),
    ),
    "webhook.resend": humans("ADMIN", resend),
    "webhook.delete": humans(
        "ADMIN", lambda api, team: api.mutate("webhookDelete", id=any_webhook(team))
    ),
}
