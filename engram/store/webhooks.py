"""Webhooks, their deliveries, and the lease under which one process at a time sends those."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from engram.domain import limits
from engram.domain.errors import EncryptionKeyUnavailable
from engram.domain.memories.keyring import Keyring
from engram.domain.webhooks.deliveries import Delivery, Event
from engram.domain.webhooks.webhook import EventType, Webhook
from engram.store import system_nodes
from engram.store.database import Database, Graph, Row
from engram.store.leases import LEASE, Lease
from engram.store.queries import cypher

_PAST_THE_END = "~"


async def find(graph: Graph, id: str | None = None) -> list[Webhook]:
    """Oldest first. Without an id, all."""
    return [load(graph, row["webhook"]) for row in await graph.run("webhooks.all", id=id)]


async def save(graph: Graph, webhook: Webhook) -> None:
    endpoint = webhook.endpoint
    sealed = endpoint and graph.keyring.seal(endpoint.model_dump(), owner=webhook.id)
    stored = system_nodes.Webhook.store(webhook, workspace_id=graph.workspace_id, sealed=sealed)
    position = stored.pop("position")
    present = {name: value for name, value in stored.items() if value is not None}
    await graph.run("webhooks.save", properties=present, position=position)


async def delete(graph: Graph, id: str) -> None:
    await graph.run("webhooks.delete", id=id)


async def delete_deliveries(graph: Graph, id: str) -> None:
    """It takes many transactions, so `graph` must not be in one."""
    await graph.run("webhooks.delete_deliveries", id=id)


async def deliveries(
    graph: Graph, id: str, before: str | None, limit: int, *, undelivered: bool
) -> list[Delivery]:
    """Newest first."""
    before = before or _PAST_THE_END
    rows = await graph.run(
        "webhooks.deliveries", id=id, before=before, limit=limit, undelivered=undelivered
    )
    return [_delivery(row) for row in rows]


async def save_delivery(graph: Graph, delivery: Delivery) -> None:
    rows = _rows(graph, [delivery])
    await graph.run("webhooks.save_delivery", id=delivery.webhook_id, deliveries=rows)


async def resend(graph: Graph, delivery_id: str, now: datetime) -> Delivery | None:
    rows = await graph.run("webhooks.resend", id=delivery_id, now=now)
    return _delivery(rows[0]) if rows else None


async def with_circumstances(graph: Graph, events: Sequence[Event]) -> list[Event]:
    """Add who did each. A memory's conflicts become one event for each other memory."""
    wanted = [
        {"number": number, "id": it.memory_id, "type": it.type.value, "at": it.at.isoformat()}
        for number, it in enumerate(events)
    ]
    rows = await graph.run("webhooks.circumstances", events=wanted) if events else []
    found = []
    for event, (names, others, _) in zip(events, rows, strict=True):
        if event.type is EventType.CONFLICT_FOUND:
            found += [event.replace(other_id=other) for other in others]
        else:
            found.append(event.replace(by=next(iter(names), None)))
    return found


async def due(database: Database, keyring: Keyring, now: datetime, limit: int) -> list[Row]:
    """The workspace and the id of each webhook that has work, and that this server can decrypt."""
    parameters = {"prefixes": keyring.prefixes, "now": now, "limit": limit}
    return await database.run_on_leader(cypher("webhooks.due"), parameters)


class WebhookLease(Lease):
    node = "webhooks.leased"

    async def enqueue(self, deliveries: Sequence[Delivery], position: int) -> None:
        """Both in one commit, so that no event is lost or doubled."""
        rows = _rows(self.graph, deliveries)
        await self.run("webhooks.enqueue", deliveries=rows, position=position)

    async def next_delivery(self, now: datetime) -> tuple[Webhook, Delivery] | None:
        """It renews the lease, and reads the webhook again, which an admin may have changed."""
        rows = await self.run("webhooks.next_delivery", now=now, until=now + LEASE)
        return (load(self.graph, rows[0]["webhook"]), _delivery(rows[0])) if rows else None

    async def record_attempt(self, delivery: Delivery) -> None:
        await self.run("webhooks.record_attempt", deliveries=_rows(self.graph, [delivery]))

    async def prune(self, before: datetime) -> None:
        await self.run("webhooks.prune", before=before, limit=limits.BATCH)


def load(graph: Graph, stored: Mapping[str, Any]) -> Webhook:
    endpoint = None
    with suppress(EncryptionKeyUnavailable):  # It can still be listed, paused and deleted.
        endpoint = graph.keyring.open(stored["sealed"], owner=stored["id"])
    return system_nodes.Webhook.load(Webhook, stored, endpoint=endpoint)


def _delivery(row: Row) -> Delivery:
    return system_nodes.WebhookDelivery.load(Delivery, row["delivery"])


def _rows(graph: Graph, deliveries: Sequence[Delivery]) -> list[dict[str, Any]]:
    return [
        system_nodes.WebhookDelivery.store(
            delivery,
            workspace_id=graph.workspace_id,
            events=[event.model_dump(mode="json") for event in delivery.events],
        )
        for delivery in deliveries
    ]
