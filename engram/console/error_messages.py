"""An operation's messages in the words of the pages, which show no argument and no capability."""

import re
from typing import NamedTuple

from pydantic.alias_generators import to_snake

from engram.domain.errors import EngramError

_FIELD_LABELS = {
    "content": "Text",
    "memoryClass": "Class",
    "query": "Question",
    "principal": "Member",
    "onBehalfOf": "Acting for",
    "expiresAt": "Expires",
    "createdBy": "Author",
    "scopes": "Scope",
    "into": "Merge into",
    "url": "Address",
    "observationHalfLifeDays": "Half-life of an observation",
    "ruleHalfLifeDays": "Half-life of a rule",
    "confidenceFloor": "Lowest confidence",
}
_UNSHOWN_FIELDS = ("id", "keep", "other", "to", "supersedes")
_REWORDINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^\S+ needs a .* OWNER role.*", "Only an owner can do this."),
        (r"^\S+ needs a .* ADMIN role.*", "Only an admin or an owner can do this."),
        (r"^\S+ needs a .* MEMBER role.*", "A viewer can only read."),
        (r"^Only an OWNER\b", "Only an owner"),
        (r"^Only a human admin\b", "Only an admin"),
        (r" It is now at version \d+\.", ""),
        (r", at version \d+\.", "."),
        (r"^The memory is (\w+), and must be .*", r"That can’t be done, because it is \1."),
        (r"Set `propose` to suggest the change\.", "You can propose the change instead."),
        (r"^(?:Input|String|Tuple|List|Value) should", "must"),
        (r"^Field required$", "is needed"),
        (r"a valid (?:datetime|date)\b.*", "a date, such as 2030-01-31"),
        (r"a valid integer\b.*", "a whole number"),
        (r"a valid number\b.*", "a number"),
        (r" after validation", ""),
        (r"\bvalidFrom\b", "its start"),
        (r"\bexternalId\b", "external id"),
    )
]
# An id in brackets is there to be copied.
_ID = re.compile(r"\b((?:mem|ent)_[0-9a-f]{24})\b(?!\))")
_PAGES = {"mem": ("another memory", "/memories"), "ent": ("another entity", "/entities")}


class Span(NamedTuple):
    text: str
    address: str | None = None


def label(name: str) -> str:
    """`KEEP_BOTH`, `valid_until` or `validUntil` as words."""
    return to_snake(name).replace("_", " ").capitalize()


def problem(error: EngramError) -> str:
    """What is wrong, to be shown under the field."""
    return reworded(error.message.removeprefix(f"{error.field}: "))


def reworded(message: str) -> str:
    for pattern, replacement in _REWORDINGS:
        message = pattern.sub(replacement, message)
    return message


def explanation(error: EngramError) -> str:
    """What is wrong, and with which field."""
    message, field = problem(error), (error.field or "").partition(".")[0]
    if not error.message.startswith(f"{error.field}: "):
        return message
    if field in _UNSHOWN_FIELDS:
        return f"{message[:1].upper()}{message[1:]}."
    return f"{_FIELD_LABELS.get(field) or label(field)}: {message}"


def linked(message: str) -> list[Span]:
    """The message in spans, with a link in place of each id."""
    spans = []
    for position, part in enumerate(_ID.split(message)):
        if position % 2 == 0:
            spans.append(Span(part))
            continue
        text, path = _PAGES[part[:3]]
        begins_sentence = spans[-1].text == "" or spans[-1].text.endswith((". ", ": "))
        spans.append(Span(text.capitalize() if begins_sentence else text, f"{path}/{part}"))
    return spans
