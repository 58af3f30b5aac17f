"""Plain text as Markdown. Much of it is written that way already."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from engram.formats.documents import front_matter
from engram.formats.documents.document import Document
from engram.formats.documents.notes import memories_of
from engram.formats.records import Item
from engram.formats.source import SourceFile

_BULLET = re.compile(r"\A(\s*)[•◦▪‣●○■–—·]\s+")
_MARKED = re.compile(r"\s*(?:[-*+>|#]|\d{1,9}[.)]\s|={3}|```|~~~)")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_ENDS = tuple(".!?:;,。！？：")
_WRAPPED_CHARS = 60
_HEADING_WORDS = 6


def read(source: SourceFile) -> Iterator[Item]:
    return memories_of(source, _convert(source))


def _convert(source: SourceFile) -> Document:
    fields, text = front_matter.take(source.whole_text())
    document = Document(fields=fields, is_record=True)
    lines = [_BULLET.sub(r"\1- ", line.rstrip().expandtabs(4)) for line in text.split("\n")]
    lines = list(_with_bullets(lines))
    in_code = in_list = False
    margin = 0
    previous = ""
    for number, (line, following) in enumerate(zip_longest(lines, lines[1:], fillvalue=""), 1):
        place = source.at(number)
        indent = _indent(line)
        in_code ^= bool(_FENCE.match(line))
        if in_code or not line:
            document.add(place, line)
        elif _MARKED.match(line) or (in_list and indent > margin):
            # Markdown would take a list that is indented by four spaces for code.
            margin = min(margin, indent) if in_list else indent
            in_list = True
            document.add(place, line[margin:])
        elif not _FENCE.match(line) and not re.search(r"[^\s`;,()\[\]{}]", line):
            document.add(place, "")  # The end of a block, in rules that are written as code.
        elif _is_heading(line.strip(), previous, following):
            in_list = False
            document.add(place, "", f"**{line.strip().removeprefix('// ')}**", "")
        elif _continues(previous, line.strip()):
            document.add(place, line.strip())
        else:
            in_list = False
            document.add(place, "", line.strip())
        previous = line
    return document


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _with_bullets(lines: list[str]) -> Iterator[str]:
    """Short lines that are indented under a short one are its list, even without bullets."""
    margin: int | None = None
    in_code, previous = False, ""
    for line in lines:
        in_code ^= bool(_FENCE.match(line))
        is_label = 0 < len(previous.strip()) <= _WRAPPED_CHARS and not _MARKED.match(previous)
        if margin is None and is_label and not in_code and _indent(line) > _indent(previous):
            margin = _indent(previous)
        elif margin is not None and _indent(line) <= margin:
            margin = None
        is_wrapped = len(previous.strip()) > _WRAPPED_CHARS and line.strip()[:1].islower()
        if margin is None or _MARKED.match(line):
            yield line
        else:
            yield " " * _indent(line) + ("  " if is_wrapped else "- ") + line.strip()
        previous = line


def _is_heading(line: str, previous: str, following: str) -> bool:
    """A few words in capitals, or between empty lines and without the end of a sentence."""
    is_short = len(line.split()) <= _HEADING_WORDS and len(line) <= _WRAPPED_CHARS
    if previous or not is_short or line.endswith(_ENDS) or following.startswith(("---", "===")):
        return False
    is_title = (
        not following
        and (line[0].isupper() or line.startswith("// "))
        and not re.search(r"[\d:=]", line)
    )
    return "*" not in line and (line.isupper() or is_title)


def _continues(previous: str, line: str) -> bool:
    """Whether the line was wrapped. If not, the file has a note on each line."""
    if not previous:
        return False
    is_open = not previous.endswith((".", "!", "?", ":", "。", "！", "？"))
    is_one_sentence = previous.endswith(",") or (line[0].islower() and previous[0].isupper())
    return is_open and (len(previous) > _WRAPPED_CHARS or is_one_sentence)
