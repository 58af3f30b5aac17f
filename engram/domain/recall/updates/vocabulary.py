"""The English words by which a change is recognised. Sets hold stems, as `analyse` gives them."""

import re

from engram.domain.recall.terms import analyse


def _stems(words: str) -> frozenset[str]:
    return frozenset(analyse(words))


def _any_of(patterns: str) -> re.Pattern[str]:
    """Comma-separated patterns for whole words, in lower case."""
    choices = (" ".join(pattern.split()) for pattern in re.split(r",\s", patterns))
    return re.compile(rf"(?<![\w-])(?:{'|'.join(choices)})(?![\w-])")


AUXILIARIES = frozenset(
    """
    am is are was were has have had do does did can cannot could may might must shall should will
    would isn't aren't wasn't weren't hasn't haven't don't doesn't didn't can't won't mustn't
    i'm i've we're we've it's there's
    """.split()  # noqa: SIM905
)
ADVERBS = frozenset(
    "now still just also only never always no longer not finally currently recently".split()  # noqa: SIM905
)
PREPOSITIONS = frozenset(
    "about after at before by during for from in into of off on over through to under with".split()  # noqa: SIM905
)
PRONOUNS = frozenset({"i", "we", "you", "he", "she", "they", "it", "there"})

# A subject has one value of these at a time: one home, one price, one manager.
ONE_VALUE = _stems(
    """live based located work report cost last run host store start open close end begin expire
    weigh earn call named written belong go come take hold listen charge point default meet happen
    renew ship serve assign approve own manage lead handle maintain send deliver put keep drive
    prefer study date marry rent bank retain limit schedule due"""
)
MANY_VALUES = _stems(
    """allergic support speak like love enjoy depend know want need require include contain
    integrate accept read write sell offer play visit attend complain afraid interested member
    mention provide expose import export cover review call collect follow"""
)
VERBS = (
    ONE_VALUE
    | MANY_VALUES
    | _stems(
        """use get allow block give make pay return wear eat drink sleep owe chair sit stay fail
        refuse deploy build check send receive show wait choose prefix avoid target"""
    )
)

CHANGE = _any_of(
    r"""now, no longer, any ?more, (?<=, )not, from now on, going forward, henceforth, as of,
    these days, effective, starting (?:today|tomorrow|this|next|from|in|on|\w+day), instead,
    rather than, after all, correction, update, actually, turns out, for good, used to, formerly,
    previously, again, new, finally, since (?:last|the|release|version|\w+day|\d\w*),
    from today,
    (?:mov|chang|migrat|relocat|renam|replac|upgrad|downgrad|reschedul)(?:ed|ing),
    (?:supersed|retir|deprecat)(?:ed|ing),
    (?:rais|increas|decreas|reduc|revis|updat|promot|remov|disabl|enabl|clos|expir|merg|doubl)ed,
    (?:switch|shift|lower|extend|shorten|lengthen|prolong|relax|tighten|convert|revert|abandon)ed,
    (?:switch|drop|stop|sunsett|phas|transition|leav)(?:p?ing), (?:bump|rebrand|reassign|appoint)ed,
    (?:resign|ditch|cancell?|churn|graduat|marri|divorc|separat|recover|resolv|fix|lift|restor)ed,
    (?:dropp|stopp|swapp|scrapp|slipp|transferr|shipp|launch|releas|finish|complet|end|join)ed,
    (?:discontinu|decommission|postpon|delay|halv|acquir|fir|hir|trad|escalat|elevat|demot)ed,
    (?:revok|waiv|suspend|paus|resum|reopen|archiv|delet|consolidat|rotat|renew|sign|adopt)ed,
    (?:start|terminat|port|rebas|unpinn|fold|renegotiat|transition|settl|succeed|inherit)ed,
    rewrote, rewritten, rewriting, rebuilt, withdrew, withdrawn, quit, left, lost, sold, cut, grew,
    grown, outgrown, shrank, rose, became, become, began, sunset, replaces, succeeds, supersedes,
    (?:took|taken|takes|taking|\w+ed|hands|got) (?:\w+ ){0,4}?(?:over|off|out of|rid of),
    (?:went|gone|put|came|\w+ed|brought|shut) (?:\w+ ){0,4}?(?:up to|down|back|out|forward),
    (?:gave|given|paid|broke|split|turned|did|done|said) (?:\w+ )?(?:up|off|on|away|with|goodbye),
    in favou?r of, (?:in|the) place of, from here on, came off, back to,
    has gone, is over, is gone, is through with, no more"""
)
# What follows one of these is what no longer holds.
GIVEN_UP = _any_of(
    r"""from(?! now| today), instead of, rather than, not, no longer, off, away with,
    done with, through with, goodbye to, gave up, given up, replac\w+, supersed\w+, dropp\w+,
    stopped, quit, left, lost, abandoned, ditched, scrapped, cancell?ed, removed, sold, fired,
    closed, traded, retired, place of, \w+ed out"""
)
ADDITION = _any_of(
    r"""also, too(?=\W*$), as well, in addition, additionally, another, a second, besides,
    alongside, on top of, still, unchanged, remains?, keeps the same, stays the same"""
)
POSSIBILITY = _any_of(
    r"""consider(?:s|ing), think(?:s|ing) (?:about|of), wonder\w+, hop(?:es?|ing), might, maybe,
    perhaps, could, would, propos(?:ed|es|ing), suggest\w*, floated, evaluating, exploring,
    looking (?:at|into), trial+ing, (?:plans?|planning|wants?|intends?) to, asked (?:whether|if),
    undecided, not (?:yet )?decided, yet, may (?:move|switch|change|be), discussing, piloting"""
)
LOOKING_BACK = _any_of(
    r"""back in, last year's, years ago, (?<!at )once(?! an? | every | per ), originally, at first,
    when (?:\w+ ){1,2}first, as a child, one-off, temporar\w+, this week only,
    for (?:a|one|the) (?:day|week|afternoon)"""
)
NEGATION = _any_of(r"not?, never, none, nobody, cannot, without, \w+n't, (?<=is )off")
NEGATION_TERMS = _stems("no not never none nobody cannot without off longer")
RELATIVES = _stems(
    """sister brother mother father mum mom dad wife husband partner son daughter cousin friend
    parent colleague neighbour neighbor assistant subsidiary competitor"""
)
VALUES = _stems(
    """monday tuesday wednesday thursday friday saturday sunday january february march april june
    july august september october november december hourly daily nightly weekly fortnightly
    monthly quarterly yearly annually noon midnight twice
    zero one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty
    forty fifty sixty ninety hundred thousand single first second third fourth fifth"""
)
OPPOSITES = [
    (_stems(one), _stems(other))
    for one, other in (
        ("optional voluntary", "mandatory required compulsory"),
        ("enabled active open available supported", "disabled inactive closed unavailable"),
        ("allowed permitted allows accepted", "forbidden banned prohibited blocked denied"),
        ("public", "private internal"),
        ("flaky broken failing unstable", "stable fixed passing green reliable"),
        ("single", "married engaged"),
        ("free", "paid costs pay"),
        ("manual manually", "automatic automated automatically"),
        ("remote remotely", "onsite office person"),
        ("synchronous", "asynchronous"),
        ("likes loves happy delighted", "dislikes hates unhappy frustrated"),
    )
]
# Words of one group speak of one attribute: who "moved" no longer "lives" where they did.
ATTRIBUTES = [
    _stems(words)
    for words in (
        "live based located office address home headquarters moved relocated",
        "work job employed unemployed employer hired joined quit resigned studies graduated",
        "junior senior intern role title promoted",
        "report manager boss",
        "single married engaged divorced dating girlfriend boyfriend separated",
        "called named name renamed rebranded",
        "plan tier subscription customer trial upgraded downgraded churned",
        "version upgraded downgraded bumped",
        "own owner maintain handle lead responsible reassigned",
        "cost price fee charge free pay",
        "drive car vehicle",
        "vegetarian vegan diet eat meat",
        "launch due deadline postponed delayed slipped rescheduled",
        "supported available valid stock shut retired discontinued expired sold shipped",
    )
]
