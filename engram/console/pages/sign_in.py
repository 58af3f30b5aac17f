"""Signing in and out."""

import re

from starlette.requests import Request
from starlette.responses import Response

from engram.api.authentication import admit, runtime_of
from engram.console import cookies
from engram.console.fields import Fields
from engram.console.page_request import PageRequest, guarded, page, redirect
from engram.console.rendering import render
from engram.console.sign_in_forms import cookie_for, provider_link
from engram.domain import limits
from engram.domain.errors import EngramError
from engram.service.access import sign_in

_OWN_PATH = re.compile(r"/[a-z][\w/.%?&=+~*:,-]*", re.ASCII)


async def log_in(request: Request) -> Response:
    query = Fields(request.query_params)
    try:
        if request.method == "POST":
            cookie = await _with_key(request)
        elif query["link"] and request.method == "GET":  # A link checker's HEAD must not use it up.
            cookie = await _with_link(request, query["link"])
        else:
            return sign_in_page(request, None, query["next"])
    except EngramError as error:
        return sign_in_page(request, error, query["next"])
    return signed_in(request, cookie, query["next"])


def sign_in_page(request: Request, error: EngramError | None, then: str) -> Response:
    has_cookie, link = cookies.SIGN_IN_COOKIE in request.cookies, provider_link(request)
    return render("sign_in.html", error, next=then, has_cookie=has_cookie, provider=link)


def signed_in(request: Request, cookie: str, then: str = "") -> Response:
    response = redirect(then if _OWN_PATH.fullmatch(then) else "/")
    cookies.set_cookie(request, response, cookies.SIGN_IN_COOKIE, cookie)
    return response


async def sign_out(request: PageRequest) -> Response:
    await sign_in.end(request.caller, request.http.cookies[cookies.SIGN_IN_COOKIE])
    response = redirect("/login")
    response.delete_cookie(cookies.SIGN_IN_COOKIE)
    return response


async def go_home(request: PageRequest) -> Response:
    if request.error:
        raise request.error
    return redirect("/")


async def _with_key(request: Request) -> str:
    cookies.require_same_origin(request)
    async with request.form(max_files=0) as posted:
        key = Fields(posted)["key"]
    return await cookie_for(request, key)


async def _with_link(request: Request, link: str) -> str:
    caller = await admit(request, sign_in.holder_of_link(runtime_of(request), link))
    return await sign_in.trade_link(caller, link)


routes = [
    guarded("/login", log_in, max_body_size=limits.ANONYMOUS_BODY_BYTES),
    page("/logout", go_home, sign_out=sign_out),
]
