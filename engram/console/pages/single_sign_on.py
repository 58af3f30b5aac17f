"""Signing in at the identity provider, and switching between workspaces."""

from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import Response

from engram.api.authentication import admit, runtime_of
from engram.console import cookies
from engram.console.fields import Fields
from engram.console.page_request import PageRequest, guarded, page, redirect
from engram.console.pages.sign_in import sign_in_page, signed_in
from engram.console.sign_in_forms import PROVIDER_PATH
from engram.domain.errors import EngramError, NotFound, Unauthenticated
from engram.providers.identity import Attempt, IdentityProvider
from engram.service.access import sign_in, single_sign_on
from engram.service.gate import Caller

CALLBACK_PATH = "/login/callback"
_ATTEMPT_COOKIE = "engram_attempt_"
"""Its name ends in the `state`. So each tab has its own, and no other browser's answer has one."""
_ATTEMPT_SECONDS = 15 * 60
_NEXT_CHARS = 1000
_WORKSPACE_COOKIE = "engram_workspace"
_WORKSPACE_SECONDS = 365 * 24 * 3600


async def leave_for_provider(request: Request) -> Response:
    query, attempt, provider = Fields(request.query_params), Attempt.new(), _provider(request)
    try:
        url = await provider.sign_in_url(
            attempt, _callback(request), ask_again=bool(query["again"])
        )
    except EngramError as error:
        return sign_in_page(request, error, query["next"])
    response, then = redirect(url), quote(query["next"], safe="")
    kept = f"{attempt.nonce}.{attempt.verifier}.{then if len(then) <= _NEXT_CHARS else ''}"
    cookies.set_cookie(request, response, _ATTEMPT_COOKIE + attempt.state, kept, _ATTEMPT_SECONDS)
    return response


async def come_back(request: Request) -> Response:
    provider, state = _provider(request), Fields(request.query_params)["state"]
    kept = request.cookies.get(_ATTEMPT_COOKIE + state, "") if state.isalnum() else ""
    nonce, verifier, then = [*kept.split(".", 2), "", ""][:3]
    try:
        caller = await admit(request, _caller(request, provider, Attempt(state, nonce, verifier)))
        response = signed_in(request, await sign_in.new_cookie(caller), unquote(then))
    except EngramError as error:
        response = sign_in_page(request, error, unquote(then))
    if kept:
        response.delete_cookie(_ATTEMPT_COOKIE + state)
    return response


async def list_workspaces(request: PageRequest) -> Response:
    return await request.show("switch.html")


async def switch(request: PageRequest) -> Response:
    http, chosen = request.http, request.posted["key"]
    cookie = await single_sign_on.switch(
        request.caller, http.cookies[cookies.SIGN_IN_COOKIE], chosen
    )
    response = signed_in(http, cookie)
    cookies.set_cookie(http, response, _WORKSPACE_COOKIE, quote(chosen), _WORKSPACE_SECONDS)
    return response


async def _caller(request: Request, provider: IdentityProvider, attempt: Attempt) -> Caller:
    answer, label = Fields(request.query_params), provider.settings.label
    if not all(attempt):
        raise Unauthenticated(
            "That sign-in took too long, was used already, or didn’t begin in this browser. "
            "Sign in again."
        )
    if answer["iss"] not in ("", provider.settings.issuer):
        raise Unauthenticated(f"That answer came from another provider than {label}.")
    if not answer["code"]:
        raise Unauthenticated(
            f"You were not signed in at {label} ({answer['error'] or 'no code'})."
        )
    account = await provider.signed_in(attempt, _callback(request), answer["code"])
    last_workspace = request.cookies.get(_WORKSPACE_COOKIE)
    return await single_sign_on.caller_for(runtime_of(request), account, last_workspace)


def _provider(request: Request) -> IdentityProvider:
    if provider := runtime_of(request).identity_provider:
        return provider
    raise NotFound("This server has no single sign-on.")


def _callback(request: Request) -> str:
    """The request's own host will do, since the provider accepts only registered addresses."""
    public_url = runtime_of(request).settings.server.public_url
    return (public_url or f"{request.url.scheme}://{request.url.netloc}") + CALLBACK_PATH


routes = [
    guarded(PROVIDER_PATH, leave_for_provider),
    guarded(CALLBACK_PATH, come_back),
    page("/workspaces", list_workspaces, switch=switch),
]
