"""Signs in with a pasted key: at /login, or in place of a form that outlived its sign-in."""

from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from engram.api.authentication import admit, runtime_of
from engram.api.bodies import require_bounded_form
from engram.console import cookies
from engram.console.fields import Fields
from engram.console.rendering import render
from engram.domain import limits
from engram.domain.errors import EngramError, Forbidden, Unauthenticated
from engram.service.access import sign_in
from engram.service.gate import authenticate

PROVIDER_PATH = "/login/sso"
_KEY_FIELD = "signInKey"
_NOT_CARRIED = (_KEY_FIELD, "passphrase")
_ENDED = "Your sign-in has ended, so nothing was saved. Sign in to get your form back."


class ProviderLink(NamedTuple):
    label: str
    address: str


def provider_link(request: Request) -> ProviderLink | None:
    """It begins at the public address, because the provider sends the browser back there."""
    settings = runtime_of(request).settings
    address = (settings.server.public_url or "") + PROVIDER_PATH
    return ProviderLink(settings.identity.label, address) if settings.identity.issuer else None


async def cookie_for(request: Request, key: str) -> str:
    caller = await admit(request, authenticate(runtime_of(request), key.strip() or "none"))
    try:
        return await sign_in.new_cookie(caller)
    except Forbidden:
        whose = "an end user's" if caller.actor.user else "an agent's"
        raise Forbidden(f"This is {whose} key. Only the team's people can sign in.") from None


def is_worth_keeping(request: Request) -> bool:
    """Anyone can send a form, so a large one is not even read."""
    size = request.headers.get("content-length", "")
    is_plain = request.headers.get("content-type", "").startswith("application/x-www-form")
    is_small = size.isdecimal() and int(size) <= limits.FORM_BYTES
    return request.method == "POST" and request.url.path != "/logout" and is_plain and is_small


async def sign_in_again(request: Request, address: str) -> Response:
    """Carry the form's fields through a sign-in, and then have the browser send them again.

    Their token is of the old sign-in, so the page only shows them, and does nothing.
    """
    cookies.require_same_origin(request)
    await require_bounded_form(request)
    posted = Fields(await request.form(max_files=0))
    try:
        if _KEY_FIELD not in posted.sent:
            raise Unauthenticated(_ENDED)
        cookie = await cookie_for(request, posted[_KEY_FIELD])
    except EngramError as error:
        carried = [field for field in posted.sent.multi_items() if field[0] not in _NOT_CARRIED]
        link = provider_link(request)
        return render("sign_in_again.html", error, posted, carried=carried, provider=link)
    response = RedirectResponse(address, 307)
    cookies.set_cookie(request, response, cookies.SIGN_IN_COOKIE, cookie)
    return response
