"""What an admin does with webhooks."""

from typing import NamedTuple

from pydantic import TypeAdapter

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.audit.chain import changed
from engram.domain.errors import InvalidState, LimitExceeded, NotFound
from engram.domain.ids import new_id
from engram.domain.pages import DEFAULT_PAGE_SIZE, Cursor, Page, PageSize, page_of, read_cursor
from engram.domain.values import Id
from engram.domain.webhooks.deliveries import Delivery, new_delivery
from engram.domain.webhooks.webhook import (
    Endpoint,
    Webhook,
    WebhookDraft,
    WebhookEdit,
    new_signing_secret,
)
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.service.webhooks import sending
from engram.store import webhooks
from engram.store.database import Graph

_POSITION: TypeAdapter[str] = TypeAdapter(Id)


class NewWebhook(NamedTuple):
    webhook: Webhook
    secret: str


@operation("webhook.list", Capability.ADMINISTER)
async def list_webhooks(caller: Caller) -> list[Webhook]:
    return await webhooks.find(caller.graph)


@operation("webhook.create", Capability.ADMINISTER)
async def create(caller: Caller, draft: WebhookDraft) -> NewWebhook:
    """It reports what happens from now on."""
    endpoint = Endpoint(url=str(draft.url), secret=new_signing_secret())
    await _require_permitted(caller, endpoint.url)

    async def store(change: Change) -> Webhook:
        if len(await webhooks.find(change.graph)) >= limits.WEBHOOKS:
            raise LimitExceeded(f"A workspace has at most {limits.WEBHOOKS} webhooks.")
        webhook = Webhook(
            id=new_id("whk"),
            endpoint=endpoint,
            events=draft.events,
            format=draft.format,
            include_text=draft.include_text,
            created_at=change.now,
            created_by=change.actor.principal,
            position=change.log_position,
        )
        await webhooks.save(change.graph, webhook)
        change.audit(webhook.id, details=webhook.audit_details)
        return webhook

    return NewWebhook(await caller.transact(store), endpoint.secret)


@operation("webhook.update", Capability.ADMINISTER)
async def update(caller: Caller, id: Id, edit: WebhookEdit) -> Webhook:
    if edit.url:
        await _require_permitted(caller, str(edit.url))

    async def store(change: Change) -> Webhook:
        before = await _existing(change.graph, id)
        after = before.replace(**edit.model_dump(exclude_none=True, exclude={"url"}))
        if edit.url:
            if before.endpoint is None:
                raise InvalidState("This webhook's secret can't be decrypted. Create a new one.")
            after = after.replace(endpoint=before.endpoint.replace(url=str(edit.url)))
        await webhooks.save(change.graph, after)
        moved = {"urlChanged": True} if after.endpoint != before.endpoint else {}
        change.audit(id, details={**changed(before.audit_details, after.audit_details), **moved})
        return after

    return await caller.transact(store)


@operation("webhook.delete", Capability.ADMINISTER)
async def delete(caller: Caller, id: Id) -> None:
    async def remove(change: Change) -> None:
        await _existing(change.graph, id)
        await webhooks.delete(change.graph, id)
        change.audit(id)

    await caller.transact(remove)
    await webhooks.delete_deliveries(_unlocked(caller), id)


@operation("webhook.test", Capability.ADMINISTER)
async def send_test(caller: Caller, id: Id) -> Delivery:
    """It is tried once, while the admin waits, and after the workspace's lock is released."""

    async def record(change: Change) -> Webhook:
        change.audit(id)
        return await _existing(change.graph, id)

    webhook = await caller.transact(record)
    delivery = await sending.send(caller, webhook, new_delivery([], webhook, caller.now()))
    await webhooks.save_delivery(_unlocked(caller), delivery)
    return delivery


@operation("webhook.list_deliveries", Capability.ADMINISTER)
async def deliveries(
    caller: Caller,
    id: Id,
    first: PageSize = DEFAULT_PAGE_SIZE,
    after: Cursor | None = None,
    undelivered: bool = False,
) -> Page[Delivery]:
    """Newest first."""
    await _existing(caller.graph, id)
    before = read_cursor(after, _POSITION)
    found = await webhooks.deliveries(caller.graph, id, before, first + 1, undelivered=undelivered)
    return page_of(found, first, lambda delivery: delivery.id)


@transaction("webhook.resend", Capability.ADMINISTER)
async def resend(change: Change, id: Id) -> Delivery:
    """Make the delivery `id` due now, whatever has become of it."""
    if not (delivery := await webhooks.resend(change.graph, id, change.now)):
        raise NotFound("There is no such delivery.", field="id")
    change.audit(delivery.webhook_id)
    return delivery


async def _existing(graph: Graph, id: str) -> Webhook:
    if not (found := await webhooks.find(graph, id)):
        raise NotFound("There is no such webhook.", field="id")
    return found[0]


async def _require_permitted(caller: Caller, url: str) -> None:
    await sending.require_permitted(url, caller.runtime.settings.server.webhook_allowed_hosts)


def _unlocked(caller: Caller) -> Graph:
    return caller.runtime.graph(caller.actor.workspace.id, caller.runtime.database.run_on_leader)
