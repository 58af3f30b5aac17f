"""One request by a signed-in person, and the route that every page is declared with."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote, urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import ContentStream, RedirectResponse, Response, StreamingResponse
from starlette.routing import Route

from engram.api.authentication import admit, runtime_of
from engram.api.bodies import require_bounded_form
from engram.api.failures import public
from engram.console import cookies
from engram.console.fields import Fields, Form
from engram.console.rendering import render
from engram.domain.access.permissions import Capability
from engram.domain.errors import EngramError, InvalidInput, Unauthenticated
from engram.domain.memories.confidence import confidence_at
from engram.domain.memories.drafts import MemoryFilter
from engram.domain.memories.memory import Memory, Status
from engram.domain.pages import Page, PageEnd
from engram.service.access import sign_in
from engram.service.gate import Caller
from engram.service.memories import reading

PROPOSED = MemoryFilter(statuses=(Status.PROPOSED,))
NO_ITEMS: Page[Any] = Page([], PageEnd(has_next_page=False, end_cursor=None))
_NOTICE_COOKIE = "engram_notice"

Endpoint = Callable[[Request], Awaitable[Response]]
View = Callable[["PageRequest"], Awaitable[Response]]


@dataclass
class PageRequest:
    http: Request
    caller: Caller
    posted: Fields = field(default_factory=Fields)
    error: EngramError | None = None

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
        actor, notice = self.caller.actor, self.http.cookies.get(_NOTICE_COOKIE, "")
        waiting = await reading.count(self.caller, PROPOSED) if actor.can(Capability.REVIEW) else 0
        response = render(
            template,
            self.error,
            request=self,
            actor=actor,
            now=self.caller.now(),
            csrf_token=cookies.csrf_token(self.http),
            notice=unquote(notice),
            waiting=waiting,
            **context,
        )
        if notice:
            response.delete_cookie(_NOTICE_COOKIE)
        return response

    def done(self, notice: str, then: str = "") -> Response:
        """Redirect, so that reloading repeats nothing. `notice` must not quote a memory."""
        response = redirect(then or self.address())
        cookies.set_cookie(self.http, response, _NOTICE_COOKIE, quote(notice))
        return response


def page(path: str, show: View, needs: Capability = Capability.READ, **actions: View) -> Route:
    """A page, and the actions that its forms post back to it by their `do` field.

    `needs` only hides the page. What an action may do is for its operation to decide.
    """

    async def respond(http: Request) -> Response:
        request = PageRequest(http, await _caller_of(http))
        if http.method == "POST":
            await require_bounded_form(http)
            async with http.form(max_files=1) as posted:
                request.posted = Fields(posted)
                cookies.require_token(http, request.posted["csrf"])
                with request.showing_errors():
                    return await actions.get(request.posted["do"], _unknown)(request)
        request.caller.actor.require(needs)
        return await show(request)

    return guarded(path, respond)


def guarded(path: str, endpoint: Endpoint, max_body_size: int | None = None) -> Route:
    """A route whose every answer, a failure too, is a page with the protective headers."""

    async def respond(request: Request) -> Response:
        try:
            response = await endpoint(request)
        except Unauthenticated:
            here = request.url.path + (f"?{request.url.query}" if request.url.query else "")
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


async def _caller_of(request: Request) -> Caller:
    if cookie := request.cookies.get(cookies.SIGN_IN_COOKIE):
        return await admit(request, sign_in.resume(runtime_of(request), cookie))
    raise Unauthenticated("Sign in first.")


async def _unknown(request: PageRequest) -> Response:
    raise InvalidInput("This page has no such action.")
