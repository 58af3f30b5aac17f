"""Tells a request to forget from a statement to remember. The client uses it too."""

import re

_POLITE = r"(?:(?:please|ok(?:ay)?|actually|now|and|just|(?:can|could|would) you|you can)[\s,]+)*"
_MEMORY = r"(?:the|that|this|your|any|my)\s+(?:memory|memories|note|rule|fact)"
_REQUEST = re.compile(
    rf"""\s*{_POLITE}
    (?: (?:forget|unlearn)(?!\s+to\s|[\w-]|\s+passwords?\b)
      | (?:stop\s+remembering|(?:do\s+not|don['’]t|no\s+longer)\s+remember)\b
      | (?:delete|remove|erase|discard|drop|disregard)\s+{_MEMORY}
        (?=\s+(?:that|about|saying)\b|\s*:|\W*$)
    )
    [\s:,]*
    (?:(?:{_MEMORY}|what\s+(?:i|we)\s+(?:said|told\s+you)|all|everything)\b[\s:]*)?
    (?:(?:that|about|saying|it|this)\b[\s:]*)?""",
    re.IGNORECASE | re.VERBOSE,
)


def to_be_forgotten(text: str) -> str | None:
    """What the text asks to forget, which is empty for "Forget it", or else None."""
    request = _REQUEST.match(text)
    return text[request.end() :].strip(" \n.!?") if request else None
