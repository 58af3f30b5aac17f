"""The console's cookies, and what keeps other sites from using them."""

import hmac
from textwrap import shorten
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from starlette.requests import Request
from starlette.responses import Response

from engram.domain.errors import Forbidden

SIGN_IN_COOKIE = "engram_sign_in"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_FLASH_SECONDS = 60
_FLASH_CHARS = 420  # Quoted, these fit a cookie in any script.


class Flash(NamedTuple):
    """What an action leaves for the page after its redirect, to be shown once."""

    notice: str = ""
    caution: str = ""

    @classmethod
    def of(cls, request: Request) -> "Flash":
        return cls(*(unquote(request.cookies.get(f"engram_{name}", "")) for name in cls._fields))

    def leave(self, request: Request, response: Response) -> None:
        for name, text in self._asdict().items():
            if text:
                value = quote(shorten(text, _FLASH_CHARS, placeholder=" …"))
                set_cookie(request, response, f"engram_{name}", value, _FLASH_SECONDS)

    def clear(self, response: Response) -> None:
        for name, text in self._asdict().items():
            if text:
                response.delete_cookie(f"engram_{name}")


def set_cookie(
    request: Request, response: Response, name: str, value: str, seconds: int | None = None
) -> None:
    is_https = request.url.scheme == "https"
    response.set_cookie(name, value, seconds, httponly=True, samesite="lax", secure=is_https)


def csrf_token(request: Request) -> str:
    """Derived from the sign-in, so that no server has to remember it."""
    secret = request.cookies.get(SIGN_IN_COOKIE, "")
    return hmac.new(secret.encode(), b"engram csrf token", "sha256").hexdigest()


def is_own_token(request: Request, token: str) -> bool:
    return hmac.compare_digest(token.encode(errors="replace"), csrf_token(request).encode())


def require_same_origin(request: Request) -> None:
    """For a form without a good token. Only browsers send these headers."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        is_ours = site in ("same-origin", "none")
    else:
        is_ours = "origin" not in headers or urlsplit(headers["origin"]).netloc == headers["host"]
    if not is_ours:
        raise Forbidden("Use the console’s own forms. This one came from another site.")
