"""Puts a conversation to the language model, step by step and in pieces that fit its context."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from itertools import chain, groupby
from typing import TypeVar

from pydantic import BaseModel

from engram.domain.knowledge.facts import ConceptDraft
from engram.domain.learning import answers, material, steps
from engram.domain.learning.extraction_input import ConversationKind, ExtractionInput
from engram.domain.learning.findings import Statement
from engram.domain.learning.grounding import is_name_in
from engram.domain.learning.labelling import Labels
from engram.domain.learning.material import Transcript, heading
from engram.domain.learning.steps import Step
from engram.domain.memories.memory import Memory
from engram.domain.quoting import quoted
from engram.domain.recall.context import count_tokens
from engram.providers.language import AnswerCutShort, LanguageModel

A = TypeVar("A", bound=BaseModel)
T = TypeVar("T")

_HALVINGS = 2
_SESSION_PARTS = {"openItems": "open_items"}


class Reader:
    """Each method is one step. None stores anything."""

    def __init__(self, model: LanguageModel, given: ExtractionInput) -> None:
        self._model = model
        self._given = given
        self._transcript = Transcript.of(given)
        self._requests = asyncio.Semaphore(model.concurrency)

    async def statements(self) -> list[str]:
        is_coding = self._given.kind is ConversationKind.CODING
        found = await self._over_turns(steps.LESSONS if is_coding else steps.STATEMENTS)
        return [statement for answer in found for statement in answer.facts]

    async def profile(self) -> list[answers.FieldValue]:
        def text_of(fields: Sequence[Memory]) -> str:
            return heading(Profile={field.title or "": field.content for field in fields})

        held = sorted(filter(_may_be_shown, self._given.profile), key=lambda it: len(it.content))
        shown = material.first_fitting(held, self._room(steps.PROFILE) // 2, text_of)
        found = await self._over_turns(steps.PROFILE, text_of(shown))
        return [value for answer in found for value in answer.profile]

    async def concept_values(self) -> list[answers.ConceptValue]:
        def text_of(concepts: Sequence[ConceptDraft]) -> str:
            return heading(Concepts={it.keyword: it.description or None for it in concepts})

        subjects = heading(Subjects=[subject.name for subject in self._given.subjects])
        room = self._room(steps.FACTS, subjects) // 2
        groups = list(material.in_groups(self._given.concepts, room, text_of)) or [()]
        found = await together(self._over_turns(steps.FACTS, subjects + text_of(g)) for g in groups)
        return [value for answer in chain.from_iterable(found) for value in answer.values]

    async def names(self, statements: Sequence[Statement]) -> list[answers.Names]:
        def day_of(some: Sequence[Statement]) -> str:
            return f"Said on {some[0].said.at:%A %Y-%m-%d}:\n"

        days = (list(same) for _, same in groupby(statements, lambda it: it.said.at.date()))
        found = await together(self._over_statements(steps.NAMES, day, day_of) for day in days)
        return list(chain.from_iterable(found))

    async def relations(
        self, statements: Sequence[Statement], names: Collection[str]
    ) -> list[answers.Link]:
        def names_in(some: Sequence[Statement]) -> str:
            texts = [it.text for it in some]
            return heading(Names=[name for name in names if is_name_in(name, texts)])

        found = await self._over_statements(steps.RELATIONS, statements, names_in)
        return [link for answer in found for link in answer.relations]

    async def sorting(self, statement: str) -> answers.Sorting:
        text = material.start_of(statement, self._room(steps.SORTING))
        return await self._ask(steps.SORTING, quoted(text))

    async def session(self) -> answers.SessionState:
        """Each piece is read with the notes that the pieces before it led to."""
        step = steps.SUMMARY if self._given.needs_summary else steps.SESSION
        notes: dict[str, object] = {
            _SESSION_PARTS.get(part.title or "", part.title or ""): part.content
            for part in filter(_may_be_shown, self._given.session_context)
        }
        changed: dict[str, object] = {"summary": None}
        rest = self._transcript
        while rest.unread:
            shown = heading(Notes=notes)
            piece, rest = rest.split(self._room(step, shown))
            answer = await self._ask(step, shown + piece.text)
            # A blank text would clear its part, which a model is not to do in passing.
            parts = {name: part for name, part in answer if _is_given(part)}
            changed |= parts
            notes |= parts
        return answers.SessionState.model_validate(changed)

    async def verdict(self, older: str, newer: str) -> answers.Verdict | None:
        async with self._requests:
            return await judge(self._model, older, newer)

    async def _over_turns(self, step: Step[A], shown: str = "") -> list[A]:
        async def read(piece: Transcript, halvings: int = _HALVINGS) -> list[A]:
            try:
                return [await self._ask(step, shown + piece.text)]
            except AnswerCutShort:
                if not halvings or len(piece.unread) == 1:
                    raise
            return [answer for half in piece.halves() for answer in await read(half, halvings - 1)]

        pieces = self._transcript.pieces(self._room(step, shown))
        return list(chain.from_iterable(await together(map(read, pieces))))

    async def _over_statements(
        self,
        step: Step[A],
        statements: Sequence[Statement],
        heading_of: Callable[[Sequence[Statement]], str],
    ) -> list[A]:
        def text_of(some: Sequence[Statement]) -> str:
            lines = (quoted(material.start_of(it.text, room)) for it in some)
            return heading_of(some) + "\n".join(lines)

        room = self._room(step) // 2  # These answers may be longer than their material.
        groups = material.in_groups(statements, room, text_of)
        return await together(self._ask(step, text_of(group)) for group in groups)

    async def _ask(self, step: Step[A], text: str) -> A:
        async with self._requests:
            return await self._model.ask(step, text)

    def _room(self, step: Step[BaseModel], shown: str = "") -> int:
        return material.room_in(step, self._model.context_tokens, shown)


async def labels_of(model: LanguageModel, note: str) -> Labels:
    """Of a long note, the start is read."""
    room = material.room_in(steps.LABELLING, model.context_tokens)
    return await model.ask(steps.LABELLING, quoted(material.start_of(note, room)))


async def judge(model: LanguageModel, older: str, newer: str) -> answers.Verdict | None:
    """None if the two are too long to be shown whole."""
    text = steps.pair(older, newer)
    if count_tokens(text) > material.room_in(steps.JUDGEMENT, model.context_tokens):
        return None
    return (await model.ask(steps.JUDGEMENT, text)).old_note


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """The first failure is raised as it is, and ends the rest."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        return list(await asyncio.gather(*tasks))
    finally:
        for task in tasks:
            task.cancel()


def _may_be_shown(memory: Memory) -> bool:
    return not memory.sensitive


def _is_given(part: object) -> bool:
    return bool(part.strip()) if isinstance(part, str) else part is not None
