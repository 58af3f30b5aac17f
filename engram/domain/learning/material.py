"""Lays out what a model is to read, in pieces that fit its context.

Some servers silently cut the start of a request that is too long, and the instructions are there.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, Self, TypeVar

from pydantic import BaseModel

from engram.domain.errors import LimitExceeded
from engram.domain.learning.extraction_input import ExtractionInput
from engram.domain.learning.steps import Step
from engram.domain.memories.memory import Memory
from engram.domain.quoting import quoted
from engram.domain.recall.context import count_tokens

T = TypeVar("T")

_TOKENS_AROUND_A_MESSAGE = 6
_LEAST_ROOM = 100
_PASSAGE = re.compile(r".{1,240}\Z|.{0,238}(?:[.!?]\s|[。！？\n])|.{0,239}\s|.{240}", re.DOTALL)
_PLAIN_SPEAKER = re.compile(r"\w[\w -]*")


class Passage(NamedTuple):
    """A turn, or a sentence or two of a long one."""

    turn_id: str
    speaker: str
    text: str


@dataclass(frozen=True)
class Transcript:
    """What is still to be read, and what came before it."""

    unread: Sequence[Passage]
    earlier: Sequence[Passage] = ()

    @classmethod
    def of(cls, given: ExtractionInput) -> Self:
        def passages(turns: Iterable[Memory]) -> list[Passage]:
            return [
                Passage(turn.id, turn.speaker or "", text)
                for turn in turns
                for text in passages_in(turn.content)
            ]

        return cls(passages(said.turn for said in given.turns), passages(given.earlier))

    def split(self, room: int) -> tuple["Transcript", "Transcript"]:
        """The start that fits `room` with what comes just before it, and the rest."""
        count = len(first_fitting(self.earlier[::-1], room // 4, lambda s: _text((), s[::-1])))
        before = self.earlier[len(self.earlier) - count :]
        piece = first_fitting(self.unread, room, lambda s: _text(s, before)) or self.unread[:1]
        rest = Transcript(self.unread[len(piece) :], [*before, *piece])
        return Transcript(piece, before), rest

    def pieces(self, room: int) -> Iterator["Transcript"]:
        rest = self
        while rest.unread:
            piece, rest = rest.split(room)
            yield piece

    def halves(self) -> tuple["Transcript", "Transcript"]:
        middle = len(self.unread) // 2
        first, second = self.unread[:middle], self.unread[middle:]
        return Transcript(first, self.earlier), Transcript(second, first[-1:])

    @property
    def text(self) -> str:
        return _text(self.unread, self.earlier)


def passages_in(text: str) -> list[str]:
    return _PASSAGE.findall(text)


def room_in(step: Step[BaseModel], context_tokens: int, heading: str = "") -> int:
    """The tokens for a step's material after its heading. As many are left for the answer."""
    messages = step.messages("")
    fixed = sum(count_tokens(text) + _TOKENS_AROUND_A_MESSAGE for _, text in messages)
    room = (context_tokens - fixed) // 2 - count_tokens(heading)
    if room < _LEAST_ROOM:
        raise too_long(context_tokens)
    return room


def too_long(context_tokens: int) -> LimitExceeded:
    return LimitExceeded(
        f"What the language model must see at once doesn't fit in {context_tokens} tokens. If its "
        "server allows more, raise ENGRAM_LLM_CONTEXT_TOKENS."
    )


def heading(**parts: Mapping[str, object] | Sequence[object]) -> str:
    """The background that goes before the turns."""
    return "".join(f"{name}: {quoted(part)}\n" for name, part in parts.items() if part)


def first_fitting(
    items: Sequence[T], room: int, text_of: Callable[[Sequence[T]], str]
) -> Sequence[T]:
    """As many of the first items as fit."""
    fitting, too_many = 0, len(items) + 1
    while too_many - fitting > 1:
        middle = (fitting + too_many) // 2
        if count_tokens(text_of(items[:middle])) <= room:
            fitting = middle
        else:
            too_many = middle
    return items[:fitting]


def in_groups(
    items: Sequence[T], room: int, text_of: Callable[[Sequence[T]], str]
) -> Iterator[Sequence[T]]:
    """An item that is too long by itself is a group of one."""
    while items:
        group = first_fitting(items, room, text_of) or items[:1]
        yield group
        items = items[len(group) :]


def start_of(text: str, room: int) -> str:
    """As much as fits, once it is quoted."""
    return "".join(first_fitting(text, room, quoted))


def _text(unread: Sequence[Passage], earlier: Sequence[Passage]) -> str:
    background = ["Earlier, for background only:", *_lines(earlier), "The conversation goes on:"]
    return "\n".join([*(background if earlier else ()), *_lines(unread)])


def _lines(passages: Iterable[Passage]) -> Iterator[str]:
    """Texts are quoted, so that no turn can pose as another."""
    for (_, speaker), same in groupby(passages, lambda it: (it.turn_id, it.speaker)):
        who = speaker if _PLAIN_SPEAKER.fullmatch(speaker) else quoted(speaker)
        yield f"{who}: {quoted(''.join(passage.text for passage in same))}"
