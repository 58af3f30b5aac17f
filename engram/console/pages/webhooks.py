"""Webhooks and their deliveries."""

from typing import Any
from urllib.parse import urlsplit

from starlette.responses import Response

from engram.console.page_request import PageRequest, page
from engram.domain.access.permissions import Capability
from engram.domain.errors import InvalidState, NotFound
from engram.domain.webhooks.webhook import EventType, Format, Webhook, WebhookDraft, WebhookEdit
from engram.service.webhooks import managing

_LIST = "/settings/webhooks"
_FORMATS = {Format.STANDARD: "Signed JSON", Format.SLACK: "Slack message"}
_EVENTS = {
    EventType.MEMORY_PROPOSED: "A proposal waits",
    EventType.PROPOSAL_DECIDED: "A proposal is decided",
    EventType.CONFLICT_FOUND: "A conflict is found",
    EventType.RULE_VIOLATED: "A rule is violated",
    EventType.MEMORY_CHANGED: "A memory changes",
}


async def list_webhooks(request: PageRequest, new: managing.NewWebhook | None = None) -> Response:
    found = await managing.list_webhooks(request.caller)
    latest = {it.id: (await managing.deliveries(request.caller, it.id, 1)).items for it in found}
    return await _show(request, "webhooks.html", webhooks=found, latest=latest, new=new)


async def create(request: PageRequest) -> Response:
    """It answers with the page that shows the secret, and a reload must create no second."""
    posted = request.posted
    draft = WebhookDraft.parse(
        posted.filled("url", "format", "includeText") | {"events": posted.all("events")}
    )
    wanted = (str(draft.url), draft.format, draft.events)
    for it in await managing.list_webhooks(request.caller):
        if it.endpoint and (it.endpoint.url, it.format, it.events) == wanted:
            raise InvalidState("url: a webhook already sends these events there", field="url")
    return await list_webhooks(request, await managing.create(request.caller, draft))


async def show_webhook(request: PageRequest) -> Response:
    webhook, undelivered = await _asked_for(request), bool(request.query["undelivered"])
    deliveries = await managing.deliveries(
        request.caller, webhook.id, after=request.after, undelivered=undelivered
    )
    return await _show(request, "webhook.html", webhook=webhook, page=deliveries)


async def save(request: PageRequest) -> Response:
    """Only what the person changed, so that another admin's change since then stays."""
    posted, webhook = request.posted, await _asked_for(request)
    changes: dict[str, Any] = {}
    if not posted.is_as_shown("url"):
        changes["url"] = posted["url"]
    if toggled := {event for event in EventType if posted.is_toggled("events", event)}:
        changes["events"] = {*webhook.events} - toggled | toggled.intersection(posted.all("events"))
    if posted.is_toggled("includeText"):
        changes["includeText"] = bool(posted["includeText"])
    if not changes:
        return request.done("You changed nothing, so the webhook stays as it is now.")
    await managing.update(request.caller, webhook.id, WebhookEdit.parse(changes))
    return request.done("Saved the webhook.")


async def pause(request: PageRequest) -> Response:
    await managing.update(request.caller, request.id, WebhookEdit(paused=True))
    return request.done("Paused the webhook. What happens meanwhile is sent when you resume it.")


async def resume(request: PageRequest) -> Response:
    await managing.update(request.caller, request.id, WebhookEdit(paused=False))
    return request.done("Resumed the webhook.")


async def send_test(request: PageRequest) -> Response:
    delivery = await managing.send_test(request.caller, request.id)
    here = f"{_LIST}/{delivery.webhook_id}"
    if delivery.problem:
        return request.done("The test failed.", here, caution=delivery.problem)
    return request.done(f"The test arrived. The answer was {delivery.response_status}.", here)


async def resend(request: PageRequest) -> Response:
    await managing.resend(request.caller, request.posted["key"])
    when = "once you resume the webhook" if (await _asked_for(request)).paused else "shortly"
    return request.done(f"It will be sent {when}.")


async def delete(request: PageRequest) -> Response:
    await managing.delete(request.caller, request.id)
    return request.done("Deleted the webhook.", _LIST)


async def _asked_for(request: PageRequest) -> Webhook:
    for webhook in await managing.list_webhooks(request.caller):
        if webhook.id == request.id:
            return webhook
    raise NotFound("There is no such webhook.")


async def _show(request: PageRequest, template: str, **context: Any) -> Response:
    return await request.show(template, formats=_FORMATS, events=_EVENTS, host=_host, **context)


def _host(webhook: Webhook) -> str:
    """The rest of a chat's address is a secret."""
    if webhook.endpoint is None:
        return "Encrypted with a key that this server lacks"
    return urlsplit(webhook.endpoint.url).netloc.rpartition("@")[2]


routes = [
    page(_LIST, list_webhooks, Capability.ADMINISTER, create=create),
    page(
        _LIST + "/{id}",
        show_webhook,
        Capability.ADMINISTER,
        save=save,
        pause=pause,
        resume=resume,
        test=send_test,
        resend=resend,
        delete=delete,
    ),
]
