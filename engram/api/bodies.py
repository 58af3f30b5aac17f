"""Reads a request's JSON or form, unless that alone would take too much time or memory."""

import json
from typing import Any

from python_multipart.multipart import parse_options_header
from starlette.requests import Request

from engram.domain import limits
from engram.domain.errors import InvalidInput, LimitExceeded


async def body_of(request: Request, limit: int) -> bytes:
    """A length that is declared is refused before any of it is read."""
    declared = int(request.headers.get("content-length", 0))
    if declared > limit or len(body := await request.body()) > limit:
        raise LimitExceeded(f"The request has more than {limit:,} bytes.")
    return body


async def require_bounded_form(request: Request) -> None:
    """The parser takes its time over each escape and separator, and only then counts fields."""
    kind, options = parse_options_header(request.headers.get("content-type"))
    if kind == b"multipart/form-data":
        body, separator = await request.body(), b"--" + options.get(b"boundary", b"")
        if not body.startswith(separator):
            raise InvalidInput("The form doesn't begin with its boundary.")
        limit = limits.UPLOAD_FIELDS
    else:
        body, separator, limit = await body_of(request, limits.FORM_BYTES), b"&", limits.FORM_FIELDS
    if len(body.split(separator, limit + 1)) > limit + 1:
        raise LimitExceeded(f"The form has more than {limit:,} fields.")


def require_bounded_json(body: bytes, limit: int = limits.JSON_MARKS) -> None:
    # Three bytes of JSON can become an object of sixty. Every value follows one of these marks.
    if sum(map(body.count, b"[{,")) > limit:
        raise LimitExceeded(f"The request has more than {limit:,} brackets and commas.")


def json_in(body: bytes) -> Any:
    require_bounded_json(body)
    try:
        return json.loads(body)
    except RecursionError:
        raise LimitExceeded("The request's JSON nests too deeply.") from None
    except ValueError as error:
        raise InvalidInput(f"The request is not JSON: {error}") from None
