"""Tells a name from the ordinary word that is spelled like it: Will from "we will ship"."""

import re

from engram.domain.recall.function_words import STOP_WORDS

# Common words that are also names of people, companies, languages and tools. Any other name
# counts in any letter case, since people write "redis" and "anna".
_ORDINARY_WORDS = STOP_WORDS | frozenset(
    """
    access act air amber angular apple april arc art ash august azure babel bash basic bell bill
    black block bob bolt box brave brook brown buck bun bush cal cargo carol chance chase chef chip
    chuck clay cliff close cook cursor dale dart dash dawn dean delta don drew drift earl echo edge
    elm ember excel express faith fast fern ford frank front gap gene gin glen go grace grant gray
    green guy hall harmony hazel helm hill holly hope hunter ivy jack jade jest joy june just
    kit lane less lily line linear long loom make mark marsh mason max may meet mercury meta
    miles mint mocha monday nest net new next nice nick node not notion now numbers office one
    oracle outlook pages park pat pearl penny pip poetry post price prime puppet python rails ray
    react reed rich rob robin rose ruby ruff rust safari sage salt sandy scheme segment sentry
    shell signal sketch sky slack smith snow solid spark spring square stone storm stripe sue
    summer sun swift tailwind target teams temporal travis unity vault visa wade ward wave wells
    west white windows wise wood word yarn young zoom
    """.split()  # noqa: SIM905
)
_AFTER_A_NAME = frozenset(
    {"and", "or", "is", "was", "has", "had", "does", "did", "can", "could", "will", "would"}
    | {"should", "from", "who"}
)
_DATE_WORDS = frozenset({"april", "may", "june", "august", "monday", "summer", "spring"})
_BEFORE_A_DATE = re.compile(r"(?:\d(?:st|nd|rd|th)?|\b(?:in|on|of|since|until|last|next|this)) $")
_OPENS_A_SENTENCE = re.compile(r"(?:^|[.!?:\n])[\s\"'“‘(*-]*$")
_CONTEXT_CHARS = 12


def is_used_as_name(phrase: str, text: str, name: str = "") -> bool:
    """`phrase` occurs in `text`, in some letter case. `name` is as the entity spells it."""
    words = phrase.split()
    if not _ORDINARY_WORDS.issuperset(words) or (words[1:] and not STOP_WORDS.issuperset(words)):
        return True
    if name.startswith((".", "@", "#")):
        return bool(re.search(rf"(?<!\w){re.escape(name)}\b", text, re.IGNORECASE))
    uses = re.finditer(rf"\b{re.escape(phrase)}\b(?: +(?P<next>\w+))?", text, re.IGNORECASE)
    return any(_is_name(use, phrase, name) for use in uses)


def _is_name(use: re.Match[str], phrase: str, name: str) -> bool:
    written = use[0][: len(phrase)]
    before = use.string[max(use.start() - _CONTEXT_CHARS, 0) : use.start()]
    following = (use["next"] or "").lower()
    if before.endswith(("`", "@")) or (written.isupper() and len(written) > 1):
        return True
    if written.islower() or name.isupper():
        return False
    if phrase in _DATE_WORDS and (following.isdecimal() or _BEFORE_A_DATE.search(before.lower())):
        return False
    # Any word is capitalised here. "Will we ship?" and "Mark the ticket" go on as verbs do.
    goes_on_as_verb = following.isdecimal() or following in STOP_WORDS - _AFTER_A_NAME
    return not (_OPENS_A_SENTENCE.search(before) and goes_on_as_verb)
