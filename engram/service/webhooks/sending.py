"""Signs one message and posts it, to an address that was checked first."""

import asyncio
import json
import socket
import ssl
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from functools import cache, partial

import httpx2
import standardwebhooks

from engram.credentials import Credentials
from engram.domain.errors import EncryptionKeyUnavailable, InvalidInput
from engram.domain.webhooks import addresses
from engram.domain.webhooks.addresses import Address
from engram.domain.webhooks.deliveries import Attempt, Delivery
from engram.domain.webhooks.messages import Message
from engram.domain.webhooks.webhook import Webhook
from engram.service.gate import Caller
from engram.service.runtime import system_clock
from engram.store.memories import memories

AT_ONCE = 32
"""How many webhooks one process serves at a time."""
ATTEMPT_SECONDS = 10
_CONNECT_SECONDS = 4
_NOT_PUBLIC = (
    "leads to a private, loopback or link-local address. The server's operator can allow it in "
    "ENGRAM_WEBHOOK_ALLOWED_HOSTS."
)
_NO_KEY = "This server lacks the encryption key of the webhook's address and secret."

# Not the event loop's own threads, where a slow name server would hold up the embedder.
_LOOKUPS = ThreadPoolExecutor(AT_ONCE, "webhook-lookup")


async def require_permitted(url: str, exceptions: Sequence[str]) -> None:
    """An early answer for the admin. What protects the network is the check on each attempt."""
    try:
        with suppress(OSError):  # A name that can't be resolved now may be later.
            async with asyncio.timeout(_CONNECT_SECONDS):
                if not await _permitted(httpx2.URL(url), exceptions):
                    raise InvalidInput(f"url: {_NOT_PUBLIC}", field="url")
    except (httpx2.InvalidURL, UnicodeError):
        raise InvalidInput("url: its host is not a valid name", field="url") from None


async def send(caller: Caller, webhook: Webhook, delivery: Delivery) -> Delivery:
    """Return the delivery as it is after one more attempt."""
    try:
        attempt = await _attempt(caller, webhook, delivery)
    except EncryptionKeyUnavailable as error:
        attempt = Attempt(error.message)
    return delivery.after(attempt, caller.now())


async def _attempt(caller: Caller, webhook: Webhook, delivery: Delivery) -> Attempt:
    if not (endpoint := webhook.endpoint):
        return Attempt(_NO_KEY)
    body = json.dumps((await _message(caller, webhook, delivery)).body(), ensure_ascii=False)
    now = system_clock()  # The receiver compares it with its own clock.
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Engram",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(endpoint.secret).sign(delivery.id, now, body),
    }
    url, exceptions = httpx2.URL(endpoint.url), caller.runtime.settings.server.webhook_allowed_hosts
    # In Engram's own words, since an error's may quote the address or the receiver.
    try:
        async with asyncio.timeout(ATTEMPT_SECONDS):
            if not (permitted := await _permitted(url, exceptions)):
                return Attempt(f"The host {_NOT_PUBLIC}")
            return await _post(url, permitted, headers, body)
    except TimeoutError:
        return Attempt(f"The receiver didn't answer within {ATTEMPT_SECONDS} seconds.")
    except socket.gaierror:
        return Attempt("The host's name could not be resolved.")
    except (httpx2.HTTPError, OSError):
        return Attempt("The connection ended without a valid answer.")


async def _message(caller: Caller, webhook: Webhook, delivery: Delivery) -> Message:
    """Read at each attempt, so that a text that was erased or made private meanwhile stays in."""
    graph = caller.runtime.graph(caller.actor.workspace.id, caller.runtime.database.run_on_leader)
    ids = [id for event in delivery.events for id in (event.memory_id, event.other_id) if id]
    found = await memories.get(graph, ids)
    proposals = [memory.proposal for memory in found.values() if memory.proposal]
    if targets := [proposal.target_id for proposal in proposals if proposal.target_id]:
        found |= await memories.get(graph, targets)
    return Message(webhook, delivery, caller.actor.workspace, _console_url(caller), found)


def _console_url(caller: Caller) -> str:
    settings = caller.runtime.settings.server
    if settings.public_url:
        return settings.public_url
    saved = Credentials.read(settings.data_dir)  # It has the port, even if that was picked.
    own = httpx2.URL(scheme="http", host=settings.host, port=settings.port)
    return saved.url if saved else str(own)


async def _permitted(url: httpx2.URL, exceptions: Sequence[str]) -> list[Address]:
    name, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
    lookup = partial(socket.getaddrinfo, name, port, type=socket.SOCK_STREAM)
    found = await asyncio.get_running_loop().run_in_executor(_LOOKUPS, lookup)
    return addresses.permitted(name, port, [str(it[4][0]) for it in found], exceptions)


async def _post(
    url: httpx2.URL, permitted: Sequence[Address], headers: dict[str, str], body: str
) -> Attempt:
    """The request names an address, so no second lookup, proxy or redirect can lead elsewhere."""
    problem = "The receiver could not be reached."
    async with httpx2.AsyncClient(
        verify=await asyncio.to_thread(_tls),
        trust_env=False,
        follow_redirects=False,
        timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
    ) as client:
        for address in permitted:
            try:
                async with client.stream(
                    "POST",
                    url.copy_with(host=str(address)),
                    content=body,
                    headers=headers | {"Host": url.netloc.decode()},
                    extensions={"sni_hostname": url.raw_host.decode()},
                ) as response:
                    return _outcome_of(response)  # Its body is never read.
            except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
                if _is_about_certificate(error):
                    problem = "The receiver's certificate is not trusted, or is for another host."
    return Attempt(problem)


def _outcome_of(response: httpx2.Response) -> Attempt:
    status = response.status_code
    if response.is_success:
        return Attempt(None, status)
    problem = f"The receiver answered {status}."
    if response.is_redirect:
        problem += " Redirects are not followed."
    wait = timedelta()
    with suppress(ValueError, OverflowError):
        wait = timedelta(seconds=int(response.headers.get("Retry-After", "0")))
    return Attempt(problem, status, wait)


def _is_about_certificate(error: BaseException) -> bool:
    cause = error.__cause__ or error.__context__
    is_it = isinstance(error, ssl.SSLCertVerificationError)
    return is_it or (cause is not None and _is_about_certificate(cause))


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
