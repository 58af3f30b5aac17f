"""Splits Markdown into notes, each with all that its meaning hangs on."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from engram.formats.documents.blocks import BOLD, Block, Kind, ends_in_colon, parse

# A longer note fills a prompt, and an embedding model reads only its beginning.
_NOTE_CHARS = 4_000
_BULLET_WITH_DETAILS_CHARS = 1_000
_LEAD_IN_CHARS = 500
_LABEL_WORDS = 6
_LISTS = (Kind.BULLETS, Kind.STEPS)
_SENTENCE_END = re.compile(r"[.!?。！？][*_\"'”’)\]]{0,3}\Z")
_SENTENCE_GAP = re.compile(r"(?<=[.!?]\s)|(?<=[。！？\n])")
_POINTS_AHEAD = re.compile(r"\b(?:following|follows|below|these)\b[^.!?]*[.!?]\W*\Z", re.IGNORECASE)
_DO_OR_DONT = re.compile(r"\b(?:do|don['’]t|never|always|avoid|good|bad|instead)\b", re.IGNORECASE)
# A sentence that may forbid the list under it, although it doesn't say so.
_BAN = re.compile(
    r"\b(?:never|not|don['’]t|avoid|forbidden|banned|prohibited|deprecated|no longer)\b",
    re.IGNORECASE,
)
_DEFINITION = re.compile(r"(?:\A|\s)(?=\[[^\[\]]+\]: )")
_CITATION = re.compile(r"\[[^\[\]]+\]")
_Piece = TypeVar("_Piece")


@dataclass(frozen=True)
class Note:
    lines: range
    text: str
    lead_ins: tuple[str, ...] = ()
    """The labels and parent bullets above it."""
    headings: tuple[str, ...] = ()

    @property
    def content(self) -> str:
        lead = " ".join(text if _is_closed(text) else f"{text}:" for text in self.lead_ins)
        if not lead:
            return self.text
        return lead + ("\n" if "\n" in self.text else " ") + self.text


class Outline(NamedTuple):
    notes: list[Note]
    empty_headings: list[Block]


def split(lines: list[str]) -> Outline:
    blocks = parse(lines)
    definitions = _take_definitions(blocks)
    notes: list[Note] = []
    used: set[range] = set()
    for path, body in _sections(blocks):
        headings = tuple(block.text for block in path if block.text)
        for note in _notes(body, ()):
            notes.append(_completed(replace(note, headings=headings), definitions))
            used.update(block.lines for block in path)
    empty = [b for b in blocks if b.kind is Kind.HEADING and b.text and b.lines not in used]
    return Outline(notes, empty)


def _sections(blocks: list[Block]) -> Iterator[tuple[list[Block], list[Block]]]:
    """Each run of blocks, after the headings and open tags above it."""
    path: list[Block] = []
    body: list[Block] = []
    closed = {block.text for block in blocks if block.kind is Kind.CLOSING_TAG}
    for block in blocks:
        if block.kind not in (Kind.HEADING, Kind.OPENING_TAG, Kind.CLOSING_TAG):
            body.append(block)
            continue
        yield path, body
        path, body = path.copy(), []
        if block.kind is Kind.CLOSING_TAG:
            opened = [n for n, above in enumerate(path) if _tag_name(above) == block.text]
            path = path[: opened[-1]] if opened else path
            continue
        while path and block.kind is Kind.HEADING and _ends_at(block, path[-1], closed):
            path.pop()
        path.append(block)
    yield path, body


def _tag_name(block: Block) -> str | None:
    return block.text.split()[0] if block.kind is Kind.OPENING_TAG else None


def _ends_at(heading: Block, above: Block, closed_tags: set[str]) -> bool:
    if above.kind is Kind.HEADING:
        return above.level >= heading.level
    return _tag_name(above) not in closed_tags


@dataclass
class _Labels:
    """Those in force. Markdown doesn't say where a label ends, so this goes by how people write."""

    outer: list[str] = field(default_factory=list)
    """Labels that had nothing under them but a bold label."""
    bold: list[str] = field(default_factory=list)
    lead_ins: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    first_use: Kind | None = None

    def add(self, text: str, *, bold: bool) -> None:
        if not self.unused and _DO_OR_DONT.search(text) and len(text.split()) <= _LABEL_WORDS:
            self.outer = [label for label in self.outer if not _DO_OR_DONT.search(label)]
            self.bold = [label for label in self.bold if not _DO_OR_DONT.search(label)]
        if bold:
            self.outer, self.bold, self.lead_ins = self.unused or self.outer, [text], []
        else:
            self.lead_ins = [*(self.lead_ins if self.unused else []), text]
        self.unused = [*self.unused, text]

    def use(self, block: Block, following: Block | None) -> tuple[str, ...]:
        labels = (*self.outer, *self.bold, *self.lead_ins)
        if self.unused:
            self.unused, self.first_use = [], block.kind
        if following and following.kind is Kind.PARAGRAPH:
            if self.first_use is not Kind.PARAGRAPH:
                self.bold = self.bold if self.lead_ins else []
                self.lead_ins = []
            elif self.lead_ins and len(self.lead_ins[-1].split()) > _LABEL_WORDS:
                self.lead_ins = []
        return labels


def _notes(blocks: list[Block], above: tuple[str, ...]) -> Iterator[Note]:
    labels = _Labels()
    blocks = _grouped(blocks)
    for block, following in zip_longest(blocks, blocks[1:]):
        if block.kind in (Kind.BREAK, Kind.CLOSING_TAG):
            labels = _Labels()
        elif following and following.kind is not Kind.BREAK and _is_label(block, following):
            is_bold = block.kind is not Kind.PARAGRAPH or bool(BOLD.fullmatch(block.text))
            lead_in = _shortened(block.text)
            if lead_in != block.text or _stands_alone(block):
                yield from _parts(block, (*above, *labels.use(block, None)))
            labels.add(lead_in, bold=is_bold)
        else:
            yield from _parts(block, (*above, *labels.use(block, following)))


def _grouped(blocks: list[Block]) -> list[Block]:
    """Code joins the text that it follows, and steps that something interrupts stay one list."""
    grouped: list[Block] = []
    steps_at: int | None = None
    for block in blocks:
        last = grouped[-1] if grouped else None
        if block.kind is Kind.STEPS and steps_at is not None and _resumes(grouped[steps_at], block):
            steps, *between = grouped[steps_at:]
            del grouped[steps_at + 1 :]
            _extend(steps.children[-1], between)
            _extend(steps, block.children)
        elif last and block.kind is Kind.CODE and _takes_code(last):
            last.lines = range(last.lines.start, block.lines.stop)
            if last.kind in _LISTS:
                _extend(last.children[-1], [block])
            else:
                last.kind, last.text = Kind.CODE, f"{last.text}\n\n{block.text}"
        else:
            steps_at = len(grouped) if block.kind is Kind.STEPS else steps_at
            grouped.append(block)
    return grouped


def _extend(block: Block, children: list[Block]) -> None:
    block.children += children
    block.lines = range(block.lines.start, block.children[-1].lines.stop)


def _resumes(steps: Block, more: Block) -> bool:
    return int(more.children[0].text[:-1]) == int(steps.children[-1].text[:-1]) + 1


def _takes_code(block: Block) -> bool:
    if block.kind is Kind.BULLETS:
        return ends_in_colon(block.children[-1].whole())
    if block.kind is Kind.PARAGRAPH:
        is_short = len(block.text.split()) <= _LABEL_WORDS
        return not (BOLD.fullmatch(block.text) or (is_short and ends_in_colon(block.text)))
    return block.kind in (Kind.CODE, Kind.STEPS)


def _is_label(block: Block, following: Block) -> bool:
    if block.kind in (Kind.HEADING, Kind.OPENING_TAG):
        return True
    text = block.text
    if block.kind is not Kind.PARAGRAPH:
        return False
    if ends_in_colon(text):
        return True
    if following.kind in (*_LISTS, Kind.TABLE):
        touches = block.lines.stop == following.lines.start
        points_ahead = _POINTS_AHEAD.search(text[-_LEAD_IN_CHARS:])
        is_ban = len(text) <= _LEAD_IN_CHARS and _BAN.search(_SENTENCE_GAP.split(text)[-1])
        return bool(
            touches or points_ahead or is_ban or not _is_closed(text) or BOLD.fullmatch(text)
        )
    is_heading = len(text.split()) <= _LABEL_WORDS and not _is_closed(text)
    return bool(BOLD.fullmatch(text)) and (is_heading or following.kind is Kind.CODE)


def _stands_alone(label: Block) -> bool:
    """A whole sentence may have nothing to do with the list after it."""
    is_sentence = label.kind is Kind.PARAGRAPH and _SENTENCE_END.search(label.text[-4:])
    return bool(is_sentence and not _POINTS_AHEAD.search(label.text))


def _is_closed(text: str) -> bool:
    return ends_in_colon(text) or bool(_SENTENCE_END.search(text[-4:]))


def _shortened(lead_in: str) -> str:
    """Every item copies its lead-in, so of a long one it gets the last sentences."""
    if len(lead_in) <= _LEAD_IN_CHARS:
        return lead_in
    ending = lead_in[-_LEAD_IN_CHARS:]
    return "".join(_SENTENCE_GAP.split(ending)[1:]).strip() or f"…{ending}"


def _parts(block: Block, above: tuple[str, ...]) -> Iterator[Note]:
    match block.kind:
        case Kind.BULLETS:
            yield from _bullets(block.children, above)
        case Kind.STEPS:
            yield from _steps(block.children, above)
        case Kind.QUOTE if block.children[0].text.startswith("[!"):
            yield from _callout(block, above)
        case Kind.QUOTE:
            yield from _notes(block.children, above)
        case Kind.TABLE:
            yield from (note for row in block.children for note in _parts(row, above))
        case Kind.PARAGRAPH if len(block.text) > _NOTE_CHARS:
            for run in _runs((len(text), text) for text in _SENTENCE_GAP.split(block.text)):
                yield Note(block.lines, "".join(run).strip(), above)
        case _ if block.text:
            yield Note(block.lines, block.text, above)


def _callout(quote: Block, above: tuple[str, ...]) -> Iterator[Note]:
    """Such as "> [!warning] Don't", whose first line is a title to the rest."""
    first, *rest = quote.children
    if not rest or len(quote.whole()) <= _BULLET_WITH_DETAILS_CHARS:
        yield Note(quote.lines, quote.whole(), above)
        return
    title, _, text = first.text.partition("\n")
    rest = [replace(first, text=text), *rest] if text else rest
    yield from _notes(rest, (*above, _shortened(title)))


def _bullets(items: list[Block], above: tuple[str, ...]) -> Iterator[Note]:
    label: tuple[str, ...] = ()
    for item in items:
        first, *rest = item.children
        if not rest and item is not items[-1] and _is_label_among_bullets(first):
            label = (first.text,)
            continue
        has_label = first.kind is Kind.PARAGRAPH and not _SENTENCE_END.search(first.text[-4:])
        has_list = any(block.kind in (*_LISTS, Kind.TABLE) for block in item.children)
        whole = "".join(
            ("\n\n" if block.kind is Kind.CODE else "\n") + block.whole() for block in item.children
        ).strip()
        if not has_list and len(whole) <= _NOTE_CHARS:
            yield Note(item.lines, whole, (*above, *label))
        elif first.kind is not Kind.PARAGRAPH or not rest:
            yield from _notes(item.children, (*above, *label))
        elif not has_label and len(whole) <= _BULLET_WITH_DETAILS_CHARS:
            # What stands under a sentence is often its exception.
            yield Note(item.lines, whole, (*above, *label))
        else:
            label = () if ends_in_colon(first.text) else label
            if (lead_in := _shortened(first.text)) != first.text:
                yield from _parts(first, (*above, *label))
            yield from _notes(rest, (*above, *label, lead_in))


def _is_label_among_bullets(block: Block) -> bool:
    """Such as "- Never:". A bullet such as "- Phone:" is only a field that was left blank."""
    is_label = block.kind is Kind.PARAGRAPH and ends_in_colon(block.text)
    return is_label and len(block.text) <= _LEAD_IN_CHARS and bool(_DO_OR_DONT.search(block.text))


def _steps(items: list[Block], above: tuple[str, ...]) -> Iterator[Note]:
    runs = list(_runs((len(item.whole()), item) for item in items))
    for number, run in enumerate(runs, 1):
        part = (f"Part {number} of {len(runs)}",) if len(runs) > 1 else ()
        text = "\n".join(item.whole() for item in run)
        if len(run) == 1 and len(text) > _NOTE_CHARS:
            yield from _bullets(run, (*above, f"Step {run[0].text[:-1]}"))
        else:
            yield Note(range(run[0].lines.start, run[-1].lines.stop), text, (*above, *part))


def _runs(sized: Iterable[tuple[int, _Piece]]) -> Iterator[list[_Piece]]:
    run: list[_Piece] = []
    total = 0
    for size, piece in sized:
        if run and total + size > _NOTE_CHARS:
            yield run
            run, total = [], 0
        run.append(piece)
        total += size
    yield run


def _take_definitions(blocks: list[Block]) -> dict[str, str]:
    """Take out the footnotes and the links' addresses that some text cites, by their labels."""
    cited = {
        label.casefold()
        for top in blocks
        for block in top.walk()
        if block.kind is not Kind.HEADING and not _DEFINITION.match(block.text)
        for label in _CITATION.findall(block.text)
    }
    definitions: dict[str, str] = {}
    for block in blocks:
        if block.kind is Kind.PARAGRAPH and _DEFINITION.match(block.text):
            others = []
            for text in filter(None, _DEFINITION.split(block.text)):
                label = text[: text.index("]") + 1].casefold()
                if label not in cited or definitions.setdefault(label, text) != text:
                    others.append(text)
            block.text = "\n".join(others)
    blocks[:] = [block for block in blocks if block.text or block.kind is not Kind.PARAGRAPH]
    return definitions


def _completed(note: Note, definitions: dict[str, str]) -> Note:
    labels = dict.fromkeys(label.casefold() for label in _CITATION.findall(note.content))
    cited = [definitions[label] for label in labels if label in definitions]
    return replace(note, text="\n".join([note.text, *cited])) if cited else note
