"""One request by a signed-in person, and the route that every page is declared with."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import ContentStream, RedirectResponse, Response, StreamingResponse
from starlette.routing import Route

from engram.api.authentication import admit, runtime_of
from engram.api.bodies import require_bounded_form
from engram.api.failures import public
from engram.console import cookies, sign_in_forms
from engram.console.cookies import Flash
from engram.console.fields import Fields, Form
from engram.console.rendering import render
from engram.domain.access.permissions import Capability
from engram.domain.errors import (
    EngramError,
    Forbidden,
    InvalidInput,
    Unauthenticated,
)
from engram.domain.memories.confidence import confidence_at
from engram.domain.memories.drafts import MemoryFilter
from engram.domain.memories.memory import Memory, Status
from engram.domain.pages import Page, PageEnd
from engram.service.access import sign_in, single_sign_on
from engram.service.gate import Caller
from engram.service.memories import reading
from engram.service.review import near_matches

PROPOSED = MemoryFilter(statuses=(Status.PROPOSED,))
NO_ITEMS: Page[Any] = Page([], PageEnd(has_next_page=False, end_cursor=None))

Endpoint = Callable[[Request], Awaitable[Response]]
View = Callable[["PageRequest"], Awaitable[Response]]


class Waiting(NamedTuple):
    """What the review pages hold."""

    proposals: int = 0
    pairs: int = 0


@dataclass
class PageRequest:
    http: Request
    caller: Caller
    posted: Fields = field(default_factory=Fields)
    error: EngramError | None = None
    shows_failed_form: bool = False

    @property
    def id(self) -> str:
        return str(self.http.path_params["id"])

    @property
    def query(self) -> Fields:
        return Fields(self.http.query_params)

    @property
    def after(self) -> str | None:
        """Where the page of a list starts."""
        return self.query["after"] or None

    def address(self, path: str = "", **changes: str | None) -> str:
        """This page's, or `path` with this page's query. An empty change drops a parameter."""
        query = {name: value for name, value in {**self.query.sent, **changes}.items() if value}
        return (path or quote(self.http.url.path)) + (f"?{urlencode(query)}" if query else "")

    def form(self, action: str, key: str = "", initial: Mapping[str, Any] | None = None) -> Form:
        if self.error and (self.posted["do"], self.posted["key"]) == (action, key):
            self.shows_failed_form = True
            return Form(action, key, initial or {}, typed=self.posted, error=self.error)
        return Form(action, key, initial or {})

    def filters(self, **defaults: Any) -> Form:
        """The form whose fields are in the address."""
        return Form("filter", initial={**defaults, **self.query.sent}, error=self.error)

    def confidence(self, memory: Memory) -> float:
        return confidence_at(memory, self.caller.now(), self.caller.actor.policy)

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """Go on to show the page, with the error above it."""
        try:
            yield
        except Unauthenticated:
            raise
        except EngramError as error:
            self.error = error

    async def show(self, template: str, **context: Any) -> Response:
        flash = Flash.of(self.http)
        response = render(
            template,
            self.error,
            self.posted,
            request=self,
            actor=self.caller.actor,
            now=self.caller.now(),
            csrf_token=cookies.csrf_token(self.http),
            flash=flash,
            memberships=await single_sign_on.memberships(self.caller),
            waiting=await self._waiting(),
            **context,
        )
        flash.clear(response)
        return response

    def done(self, notice: str, then: str = "", *, caution: str = "") -> Response:
        """Redirect, so that reloading repeats nothing. The words must not quote a memory."""
        response = redirect(then or self.address())
        Flash(notice, caution).leave(self.http, response)
        return response

    async def _waiting(self) -> Waiting:
        if not self.caller.actor.can(Capability.REVIEW):
            return Waiting()
        proposals = await reading.count(self.caller, PROPOSED)
        return Waiting(proposals, (await near_matches.counts(self.caller)).pairs)


def page(path: str, show: View, needs: Capability = Capability.READ, **actions: View) -> Route:
    """A page, and the actions that its forms post back to it by their `do` field.

    `needs` only hides the page. What an action may do is for its operation to decide.
    """

    async def answer(request: PageRequest) -> Response:
        if request.http.method == "POST":
            await require_bounded_form(request.http)
            async with request.http.form(max_files=1) as posted:
                request.posted = Fields(posted)
                action = actions.get(request.posted["do"], _unknown)
                if not cookies.is_own_token(request.http, request.posted["csrf"]):
                    cookies.require_same_origin(request.http)  # Or it could fill in the form.
                    action = _from_earlier_sign_in
                with request.showing_errors():
                    return await action(request)
        request.caller.actor.require(needs)
        return await show(request)

    async def respond(http: Request) -> Response:
        try:
            request = PageRequest(http, await _caller_of(http))
        except Unauthenticated:
            if sign_in_forms.is_worth_keeping(http):
                return await sign_in_forms.sign_in_again(http, _address_of(http))
            raise
        try:
            return await answer(request)
        except Unauthenticated:
            raise
        except EngramError as error:
            return render("failure.html", public(error), request.posted)

    return guarded(path, respond)


def guarded(path: str, endpoint: Endpoint, max_body_size: int | None = None) -> Route:
    """A route whose every answer, a failure too, is a page with the protective headers."""

    async def respond(request: Request) -> Response:
        try:
            response = await endpoint(request)
        except Unauthenticated:
            here = _address_of(request)
            response = redirect("/login" if here == "/" else f"/login?{urlencode({'next': here})}")
            response.delete_cookie(cookies.SIGN_IN_COOKIE)
        except HTTPException as error:  # A form that can't be parsed.
            response = render("failure.html", InvalidInput(error.detail))
        except Exception as error:
            response = render("failure.html", public(error))
        response.headers.update(cookies.HEADERS)
        return response

    return Route(path, respond, methods=["GET", "POST"], max_body_size=max_body_size)


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303)


def download(content: ContentStream, file_name: str, media_type: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return StreamingResponse(content, headers=headers, media_type=media_type)


def _address_of(request: Request) -> str:
    return quote(request.url.path) + (f"?{request.url.query}" if request.url.query else "")


async def _caller_of(request: Request) -> Caller:
    if cookie := request.cookies.get(cookies.SIGN_IN_COOKIE):
        return await admit(request, sign_in.resume(runtime_of(request), cookie))
    raise Unauthenticated("Sign in first.")


async def _unknown(request: PageRequest) -> Response:
    raise InvalidInput("This page has no such action.")


async def _from_earlier_sign_in(request: PageRequest) -> Response:
    raise Forbidden(
        "That form was from an earlier sign-in, so nothing was done. Check it and send it again."
    )
