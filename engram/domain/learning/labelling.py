"""What sort of memory a sentence is, judged by its English wording and without any model.

The cues were tuned on the odd-numbered lines of tests/data/team/memories.jsonl. Keep the even ones
out of any tuning: benchmarks/labelling.py measures on them.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from engram.domain.memories.memory import MemoryClass, Weight

Kind = Literal[
    "fact", "constraint", "routine-change", "bug-root-cause", "convention-deviation", "gotcha"
]
LABELS = """\
kind: constraint (a limit or an obligation), routine-change (how recurring work is done), \
bug-root-cause (why something failed), convention-deviation (an exception to the usual way), \
gotcha (surprising behaviour), or else fact.
weight: CRITICAL if ignoring it would lose money or data or break the law, HIGH if it would spoil \
the work, or else LOW.
memory_class: RULE if it tells people what they must do from now on, or else OBSERVATION."""
"""The same choices, put to a language model."""


class Labels(BaseModel):
    kind: Kind
    weight: Weight
    memory_class: Literal["OBSERVATION", "RULE"]


class Inferrer(StrEnum):
    """What inferred a memory's kind, weight and class: Engram's own rules, or a language model."""

    LOCAL = "LOCAL"
    MODEL = "MODEL"


Cues = tuple[tuple[int, re.Pattern[str]], ...]


def _cues(*, strong: str, weak: str) -> Cues:
    """Comma-separated patterns for whole words. A strong one counts double."""
    return tuple(
        (points, re.compile(rf"(?<!\w)(?:{' '.join(pattern.split())})(?!\w)"))
        for points, patterns in ((2, strong), (1, weak))
        for pattern in re.split(r",\s", patterns)
    )


# In order of precedence: a sentence that explains a bug often also says "never" or "instead of".
_KINDS: Mapping[Kind, Cues] = {
    "bug-root-cause": _cues(
        strong=r"""root cause, caused by, (was|were) (caused|due to|because|down to), traced,
            turned out, culprit, the cause, (came|stemmed|resulted) from, post-?mortem,
            (failed|crashed|broke|hung|happened|stopped \w+|timed out|went down) (when|after),
            because( \S+){1,8} (\w+ed|was|were|had|did|left|ran|took|read|sent|kept|lost),
            fixed (by|in|with), the fix""",
        weak=r"""because|due to, caused|causing|led to, bugs?|regression|defect,
            outages?|incidents?|inc-\d+, crash\w*|deadlock\w*|leak\w*|race condition,
            failed|failures?|broke|flaky|errors?|time-?outs?, duplicated?|corrupt\w*|spikes?""",
    ),
    "convention-deviation": _cues(
        strong=r"""unlike, contrary to, deviat\w+, (an|the|one|only) exception, exempt\w*,
            (not|instead of|rather than) (the |our )?(usual|standard|normal|default),
            (doesn't|does not|don't|do not) follow, (everywhere|everything|everyone) else,
            the rest of, (every|all|the|our) others?, non-?standard, departs? from""",
        weak=r"""conventions?, instead of|rather than, although|though|whereas|despite,
            usual(ly)?|normally|elsewhere, legacy|historical\w*, deliberate\w*|on purpose,
            intentional\w*, except, still uses?, the only""",
    ),
    "routine-change": _cues(
        strong=r"""from now on|going forward|henceforth, no longer|any ?more, used to,
            (moved|moves|changed|switched|migrated|shifted|rescheduled|renamed), as of,
            replac(ed|es), now, starting (from|in|on|next|this), previously|formerly""",
        weak=r"""since, instead of, new, stopped|dropped|retired|deprecated, effective,
            raised|lowered|increased|reduced|extended|shortened, from \S+ to,
            (every|each) (\w*day|week|month|morning|night)|daily|weekly|monthly, rather than""",
    ),
    "gotcha": _cues(
        strong=r"""gotcha|pitfall|caveat|quirk|trap, beware|watch out|careful|heads[ -]up,
            silent(ly)?|quietly, misleading\w*|surprising\w*|unexpected\w*|confusing\w*,
            even (if|when|though|on|after), without (any |an? )?(warning|error|telling),
            otherwise, or (else|it|you|the \w+ will), easy to (miss|forget), workaround""",
        weak=r"""actually|really, looks?|appears?|seems?, ignores?|truncates?|overwrites?|drops?,
            fails?|breaks?|hangs?|throws?|resets?|expires?, if you|when you, unless|until, but,
            doesn't|does not|won't|will not|isn't|is not, returns?, by default, note, treats?,
            destroys?|wiped?, differs?, still, without, so, by hand|manually, \w+(?=;)""",
    ),
    "constraint": _cues(
        strong=r"""must(n't)?|shall, never|always, may (not|only), cannot|can't, can only,
            (not |only )?(allowed|permitted), forbid\w*|prohibit\w*|banned, mandatory,
            requir(es?|ed), (has|have|needs?) to, at (most|least), no (more|later|fewer) than,
            ^(do not|don't|no|only|avoid), limited to|capped|not exceed,
            limits?|maximum|minimum|up to, only after""",
        weak=r"""needs?, should(n't)?, only, every|all|each|any, approv\w+|sign-?off,
            polic(y|ies), within, before""",
    ),
}
_STAKES = _cues(
    strong=r"""important|urgent|critical|crucial|vital, under no circumstances|at all costs,
        irreversibl\w+, data loss|breach\w*, pii|gdpr|hipaa|pci|personal data|card numbers?,
        secrets?|credentials?|passwords?|private keys?, legal(ly)?|law|regulat\w+|compliance""",
    weak=r"""never|must(n't)?, prod(uction)?, security|encrypt\w*, customers?, outages?,
        payments?|refunds?|charge[ds]?|money, delet\w+|destroy\w*|corrupt\w*|wipe[ds]?,
        backups?, contract\w*""",
)
_TRIVIALITY = _cues(
    strong=r"""^minor|trivial|cosmetic|harmless, fyi, nice to have, (not |un)important,
        low priority, prefers?|likes|wants|favou?rite, lunch|coffee|office|sits, on \w* ?leave""",
    weak=r"style|naming|format\w*|fonts?, local(ly)?, tests?|fixtures?, flaky, lint\w*",
)
_ENOUGH = 2
_CRITICAL_STAKES = 3
_HAZARDS = frozenset({"constraint", "bug-root-cause", "gotcha"})
_HABITS = frozenset({"routine-change", "convention-deviation"})

_LEAD_IN = re.compile(
    r"""(?:please,?\s+)?(?:
        (?P<rule>
            (?:(?:add|create|set|remember)\s+(?:a|the|this)\s+)?(?:new\s+)?rule\s*:
          | (?:add|create|set|make\s+it)\s+a\s+(?:new\s+)?rule\s+that\s
        )
      | (?:remember|note|keep\s+in\s+mind|don['’]t\s+forget)(?:\s+that\s|(?:\s+this)?\s*:|,)
      | remember\s+(?=(?:we|our|i|my|the)\s)
    )\s*""",
    re.IGNORECASE | re.VERBOSE,
)
_ORDER = re.compile(r"(?:to |we |you )?(?:always|never|must|do not|don't)\b")


@dataclass(frozen=True)
class LabelledText:
    content: str
    kind: Kind
    weight: Weight
    memory_class: MemoryClass


def label(text: str) -> LabelledText:
    """Sort a request such as "Remember that we bill through Stripe", and drop its lead-in."""
    content = text.strip()
    declared_rule = False
    if lead_in := _LEAD_IN.match(content):
        content = _as_sentence(content[lead_in.end() :])
        declared_rule = bool(lead_in["rule"])
    text = " ".join(content.casefold().replace("’", "'").split())
    kind: Kind = "constraint" if declared_rule else _kind(text)
    is_rule = declared_rule or (kind == "constraint" and bool(_ORDER.match(text)))
    memory_class = MemoryClass.RULE if is_rule else MemoryClass.OBSERVATION
    return LabelledText(content, kind, _weight(text, kind), memory_class)


def _as_sentence(clause: str) -> str:
    """Capitalise a clause that opens with a common word. `kubectl` and `iOS` keep their case."""
    opens_plainly = re.match(r"(?:we|our|my|the|an?|all|every|each|no|always|never)\s", clause)
    return clause[0].upper() + clause[1:] if opens_plainly else clause


def _kind(text: str) -> Kind:
    scores = {kind: _score(text, cues) for kind, cues in _KINDS.items()}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= _ENOUGH else "fact"


def _weight(text: str, kind: str) -> Weight:
    """What someone asks to have remembered matters, unless its wording says otherwise."""
    stakes = _score(text, _STAKES)
    if stakes >= _CRITICAL_STAKES and kind in _HAZARDS:
        return Weight.CRITICAL
    is_small = kind in _HABITS or _score(text, _TRIVIALITY) >= _ENOUGH
    return Weight.LOW if is_small and stakes < _ENOUGH else Weight.HIGH


def _score(text: str, cues: Cues) -> int:
    return sum(points for points, pattern in cues if pattern.search(text))
