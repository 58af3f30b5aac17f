"""Reads a request's JSON, unless that alone would take too much memory."""

import json
from typing import Any

from engram.domain import limits
from engram.domain.errors import InvalidInput, LimitExceeded


def json_in(body: bytes) -> Any:
    # Three bytes of JSON can become an object of sixty. Every value follows one of these marks.
    if sum(map(body.count, b"[{,")) > limits.JSON_MARKS:
        raise LimitExceeded(f"The request has more than {limits.JSON_MARKS:,} brackets and commas.")
    try:
        return json.loads(body)
    except RecursionError:
        raise LimitExceeded("The request's JSON nests too deeply.") from None
    except ValueError as error:
        raise InvalidInput(f"The request is not JSON: {error}") from None
