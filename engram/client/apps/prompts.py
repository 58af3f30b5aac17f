"""What a hook takes from a user's prompt."""

import re

_QUERY_CHARS = 1_000  # About as much as one embedding takes in.
_NOTE_CHARS = 1_000

_QUOTED = re.compile(r"^ *```.*?(?:^ *```|\Z)|^(?: {4}|\t| *>)[^\n]*", re.DOTALL | re.MULTILINE)
_REQUEST = re.compile(
    r"""(?:^|(?<=[.!?;][ ])|,[ ](?=and[ ]))
    (?:(?:please|also|and|oh|ok(?:ay)?|btw|by[ ]the[ ]way|from[ ]now[ ]on),?[ ]+){0,3}
    (?P<note>remember(?:[ ]that[ ]|(?:[ ]this)?[ ]?:)
      (?:(?:[^\n]*:)?[ ]*(?:\n[ ]*(?:[-*]|\d+\.)[ ][^\n]+)+  # A list, with its lead-in.
       | \s*.+?(?:(?<!\be\.g)(?<!\bi\.e)(?<!\b[DM]r)(?<!\bvs)[.!?]+(?=\s|$)
                | \n(?!(?-i:[a-z]))  # A line that begins in lower case goes on with the sentence.
                | \Z)))""",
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
    return [note for note in notes if len(note) <= _NOTE_CHARS and not note.endswith("?")]
