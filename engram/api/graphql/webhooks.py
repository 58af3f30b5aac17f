"""Webhooks and their deliveries."""

from datetime import datetime

from strawberry import ID, Parent

from engram.api.graphql.declarations import (
    Payload,
    doc,
    enums,
    field,
    given,
    input_type,
    mutation,
    object_type,
    optional,
    present,
    represents,
    result,
)
from engram.api.graphql.request_context import Info
from engram.domain.access.permissions import Principal
from engram.domain.pages import PageEnd
from engram.domain.webhooks.deliveries import Delivery, DeliveryStatus
from engram.domain.webhooks.webhook import EventType, Format, Webhook
from engram.service.webhooks import managing

enums(WebhookEvent=EventType, WebhookFormat=Format, WebhookDeliveryStatus=DeliveryStatus)


@represents(Webhook)
class WebhookType:
    """An address that is told what happens in the workspace."""

    id: ID = doc("Its id.")
    events: list[EventType] = doc("What it reports.")
    format: Format = doc("How its messages read.")
    include_text: bool = doc("Whether they hold the text of memories that are not private.")
    paused: bool = doc("Nothing is sent meanwhile. What happens is sent afterwards.")
    created_at: datetime = doc("When it was created.")
    created_by: Principal = doc("Who created it.")

    @field
    @staticmethod
    def url(webhook: Parent[Webhook]) -> str | None:
        """Where it posts. Null on a server that lacks the key with which this was encrypted."""
        return webhook.endpoint.url if webhook.endpoint else None


@represents(Delivery, "WebhookDelivery")
class DeliveryType:
    """One message to a webhook, with the outcome of its latest attempt."""

    id: ID = doc("Its id, which the receiver gets as the header `webhook-id`.")
    status: DeliveryStatus = doc("Whether it has arrived.")
    created_at: datetime = doc("When it was queued.")
    attempts: int = doc("How often it has been tried.")
    attempted_at: datetime | None = doc("When it was last tried.")
    next_attempt_at: datetime | None = doc("When it is due, while it is PENDING.")
    response_status: int | None = doc("The HTTP status of the receiver's answer, if it gave one.")
    problem: str | None = doc("Why the latest attempt failed, for a person to read.")

    @field
    @staticmethod
    def events(delivery: Parent[Delivery]) -> list[EventType]:
        """The types of event that it reports. A test has none."""
        return list(delivery.counts)

    @field
    @staticmethod
    def event_count(delivery: Parent[Delivery]) -> int:
        """How many events it reports. Only a SLACK message has several."""
        return sum(delivery.counts.values())


@object_type
class WebhookDeliveryConnection:
    """A page of deliveries, newest first."""

    nodes: list[Delivery] = doc("The deliveries on this page.")
    page_info: PageEnd = doc("Where the page ends.")


@input_type
class WebhookInput:
    """A webhook to create."""

    url: str = doc("A public HTTP or HTTPS address.")
    events: list[EventType] = doc("What to report. At least one.")
    format: Format | None = optional("STANDARD by default. It can't be changed later.")
    include_text: bool | None = optional(
        "Send the text of memories too, though never a sensitive or an end user's one. Off by "
        "default."
    )


@input_type
class WebhookUpdateInput:
    """The parts of a webhook to change. They also apply to the deliveries that are pending."""

    url: str | None = optional("A public HTTP or HTTPS address. The secret stays.")
    events: list[EventType] | None = optional("Replaces the whole list, for later events.")
    include_text: bool | None = optional("Send the text of memories that are not private.")
    paused: bool | None = optional("Hold all messages back until this is false again.")


@object_type
class WebhookPayload(Payload):
    """A webhook after a change."""

    webhook: Webhook | None = result("The webhook.")


@object_type
class WebhookCreatePayload(WebhookPayload):
    """A new webhook."""

    secret: str | None = result("What its messages are signed with. It is not shown again.")


@object_type
class WebhookDeletePayload(Payload):
    """A deleted webhook."""

    deleted_id: ID | None = result("The id that it had.")


@object_type
class WebhookDeliveryPayload(Payload):
    """A delivery that an admin asked for."""

    delivery: Delivery | None = result("The delivery. Its `status` says whether it has arrived.")


@object_type
class Query:
    @field
    async def webhooks(self, info: Info) -> list[Webhook]:
        """The workspace's webhooks, oldest first. For human admins."""
        return await managing.list_webhooks(info.context.caller)

    @field
    async def webhook_deliveries(
        self,
        info: Info,
        id: ID,
        undelivered: bool | None = None,
        first: int | None = None,
        after: str | None = None,
    ) -> WebhookDeliveryConnection:
        """The deliveries of the webhook `id`, or only those that are PENDING or FAILED: 50 to a
        page by default, and at most 500. For human admins."""
        options = present(first=first, after=after, undelivered=undelivered)
        page = await managing.deliveries(info.context.caller, id, **options)
        return WebhookDeliveryConnection(nodes=page.items, page_info=page.end)


@object_type
class Mutation:
    @mutation
    async def webhook_create(self, info: Info, input: WebhookInput) -> WebhookCreatePayload:
        """Create a webhook, which reports what happens from now on. For human admins."""
        webhook, secret = await managing.create(info.context.caller, given(input))
        return WebhookCreatePayload(webhook=webhook, secret=secret)

    @mutation
    async def webhook_update(self, info: Info, id: ID, input: WebhookUpdateInput) -> WebhookPayload:
        """Change the given parts of a webhook. For human admins."""
        return WebhookPayload(webhook=await managing.update(info.context.caller, id, given(input)))

    @mutation
    async def webhook_delete(self, info: Info, id: ID) -> WebhookDeletePayload:
        """Delete a webhook with its deliveries, pending ones too. For human admins."""
        await managing.delete(info.context.caller, id)
        return WebhookDeletePayload(deleted_id=id)

    @mutation
    async def webhook_test(self, info: Info, id: ID) -> WebhookDeliveryPayload:
        """Send a test, and wait up to 10 seconds for the receiver's answer. For human admins."""
        return WebhookDeliveryPayload(delivery=await managing.send_test(info.context.caller, id))

    @mutation
    async def webhook_delivery_resend(self, info: Info, id: ID) -> WebhookDeliveryPayload:
        """Queue the delivery `id` to be sent now, under the same id. For human admins."""
        return WebhookDeliveryPayload(delivery=await managing.resend(info.context.caller, id))
