"""Which files instruct an agent, and which notes tell it what to do. It knows only English."""

import re
from collections.abc import Sequence
from pathlib import PurePath

_INSTRUCTION_FILE = re.compile(
    r"""(?:\A|/)(?:
        (?:agents?|claude|gemini|copilot-instructions)(?:\.\w+)?\.md
      | \.(?:cursor|windsurf|cline|roo)rules (?:/.+)?
      | \.(?:cursor|claude|windsurf|roo)/rules/.+
      | [^/]+\.(?:mdc|instructions\.md)
    )\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE = re.compile(r"(```|~~~).*?(?:\1|\Z)|`[^`]*`", re.DOTALL)
_OBLIGATION = re.compile(
    r"""\b(?:must|mustn't|shall|should|shouldn't|may\ not|not\ allowed|forbidden|prohibited
    |mandatory|(?:is|are)\ (?:required|banned)|(?:you|we)\ (?:never|always|need\ to|have\ to))\b""",
    re.VERBOSE,
)
_ORDER = re.compile(
    r"""(?:\A|[.!:;,]\s|\n|\s[-–—]\s)[\W\d]{0,8}(?:please\ |only\ |also\ |then\ |just\ )?
    (?:always|never|do\ not|don't|avoid|prefer|ensure|make\ sure|be\ (?:sure|concise|careful)
      |(?:use|keep|run|follow|write|add|put|place|include|ask|update|remove|delete|commit|create
        |verify|validate|check|handle|define|implement|treat|leave|stop|wrap|favou?r|stick|prefix
        |read|respect|maintain|preserve|apply|choose|declare|explain|respond|reply|remember|limit
        |split|rebase|squash|pin|mock|tag|take|make|raise|throw|organi[sz]e|minimi[sz]e|provide
        |disable|enable|return|store|set|call|pass|extend|inherit|customi[sz]e|default(?=\ to))
       \ (?!is\b|are\b|of\b|cases?\b))""",
    re.VERBOSE,
)
_BAN = re.compile(r"\A\W{0,8}no\ (?!longer|need)")
_SHOUTED = re.compile(r"\b(?:NEVER|ALWAYS|ONLY|DO(?: NOT|N'T)?|IMPORTANT|CRITICAL)\b")
_ORDERING_HEADING = re.compile(
    r"\b(?:never|always|must|don'ts?|do not|avoid|forbidden|prohibited|mandatory)\b"
    r"|\A\W*do(?:'?s)?\Z|(?:\A\W*|(?:hard|golden|critical|core) )rules\Z"
)


def instructs_agents(path: PurePath) -> bool:
    return bool(_INSTRUCTION_FILE.search(path.as_posix()))


def is_directive(headings: Sequence[str], content: str) -> bool:
    is_ordered = any(_ORDERING_HEADING.search(_words(heading)) for heading in headings)
    if is_ordered or _SHOUTED.search(_CODE.sub("code", content)):
        return True
    text = _words(content)
    return bool(_OBLIGATION.search(text) or _ORDER.search(text) or _BAN.match(text))


def _words(text: str) -> str:
    return _CODE.sub("code", text).casefold().replace("’", "'").replace("*", "")
