"""The console's cookies, and what keeps other sites from using them."""

import hmac
from urllib.parse import urlsplit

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
_FOREIGN = "This form is not from your current sign-in. Reload the page, and send it again."


def set_cookie(request: Request, response: Response, name: str, value: str) -> None:
    is_https = request.url.scheme == "https"
    response.set_cookie(name, value, httponly=True, samesite="lax", secure=is_https)


def csrf_token(request: Request) -> str:
    """Derived from the sign-in, so that no server has to remember it."""
    secret = request.cookies.get(SIGN_IN_COOKIE, "")
    return hmac.new(secret.encode(), b"engram csrf token", "sha256").hexdigest()


def require_token(request: Request, token: str) -> None:
    if not hmac.compare_digest(token.encode(errors="replace"), csrf_token(request).encode()):
        raise Forbidden(_FOREIGN)


def require_same_origin(request: Request) -> None:
    """For the sign-in form, which comes before any token. Only browsers send these headers."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        is_ours = site in ("same-origin", "none")
    else:
        is_ours = "origin" not in headers or urlsplit(headers["origin"]).netloc == headers["host"]
    if not is_ours:
        raise Forbidden("Sign in on this page, not from another site.")
