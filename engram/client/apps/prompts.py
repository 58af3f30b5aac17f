"""What a hook takes from a user's prompt."""

import re

_QUERY_CHARS = 1_000  # About as much as one embedding takes in.
_NOTE_CHARS = 1_000

_QUOTED = re.compile(r"^ *```.*?(?:^ *```|\Z)|^(?: {4}|\t| *>)[^\n]*", re.DOTALL | re.MULTILINE)
# A clause before the request may be its condition, as in "In tests, remember that...", and the note
# would be untrue without it. Such a request is left to the model and its tools.
_LEAD_IN = r"""(?:^[ ]*(?:[-*][ ])?|(?<=[.!?;])[ ]+|,[ ](?=(?:and|but)[ ]))
    (?:(?:please|also|and|but|so|just|always|oh|ok(?:ay)?|hey|thanks|claude|codex|copilot|gemini
        |btw|by[ ]the[ ]way|from[ ]now[ ]on|going[ ]forward|for[ ](?:the[ ]future|next[ ]time)
        |i(?:[ ]want|[ ]need|'d[ ]like)[ ]you[ ]to),?[ ]+){0,3}"""
_REMINISCENCE = r"""(?:bug|issue|error|problem|thing|test|file|function|script|pr)[ ]
    (?:we|i|you|where|when|from|with|in)\b"""
_LIST = r"(?:[^\n]{0,200}:)?[ ]*(?:\n[ ]*(?:[-*]|\d+\.)[ ][^\n]+)+|[^\n]{0,200}:[ ]1\.[ ][^\n]+"
_ABBREVIATION = (
    r"\b(?:(?:[a-z]\.){2,}|(?:[dm]r|mr?s|prof|vs|approx|incl)\.|etc\.(?=[ ](?-i:[a-z])))"
)
# A full stop inside code or a quotation ends nothing, nor does a line break before lower case.
_SENTENCE = rf"""\s*(?>`[^`\n]*`|"[^"\n]*"(?<![.!?]")|{_ABBREVIATION}|.)+?
    (?:[.!?]"?(?=\s|$)|\n(?!(?-i:[a-z]))|\Z)"""
_REQUEST = re.compile(
    rf"""{_LEAD_IN}
    (?P<note>remember(?:[ ]that[ ](?!{_REMINISCENCE})|(?:[ ]this)?[ ]?:)(?:{_LIST}|{_SENTENCE}))""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE | re.DOTALL,
)


def query_of(prompt: str) -> str:
    """Around a long paste, the user's own words are at the start or at the end."""
    text, half = prompt.strip(), _QUERY_CHARS // 2
    return text if len(text) <= _QUERY_CHARS else f"{text[:half]}\n{text[-half:]}"


def to_be_remembered(prompt: str) -> list[str]:
    """Each sentence that begins "Remember that". What was pasted or quoted asks for nothing."""
    own_words = _QUOTED.sub("", prompt.replace("\r\n", "\n")).strip()
    paragraphs = re.split(r"\n[ \t]*\n", own_words)
    outer = dict.fromkeys((paragraphs[0], paragraphs[-1]))
    notes = (match["note"].strip() for text in outer for match in _REQUEST.finditer(text))
    # After a colon comes a block that is no part of the note, and half a note is worse than none.
    return [note for note in notes if len(note) <= _NOTE_CHARS and not note.endswith(("?", ":"))]
