"""Gathers what the steps find. A finding that is refused, or a later step that gives no usable
answer, is reported and stops nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from engram.domain.errors import Forbidden, UserError
from engram.domain.knowledge.entities import EntityRef
from engram.domain.learning import findings, grounding
from engram.domain.learning.answers import FieldValue, Time
from engram.domain.learning.extraction import Finding, NotExtracted, Part, modes_under
from engram.domain.learning.extraction_input import ExtractionInput
from engram.domain.learning.findings import Statement
from engram.domain.learning.labelling import Labels, label
from engram.domain.memories.memory import Memory
from engram.providers.language import LanguageModel, UnusableAnswer
from engram.service.gate import Caller
from engram.service.knowledge.entities import named
from engram.service.learning import changes
from engram.service.learning.reading import Reader, together
from engram.store.knowledge import entity_lookup


class Extraction:
    def __init__(self, caller: Caller, model: LanguageModel, given: ExtractionInput) -> None:
        self.given = given
        self.modes = modes_under(caller.actor.policy, given)
        self.findings: list[Finding] = []
        self.cleared: list[Memory] = []
        self.gaps: list[NotExtracted] = []
        self._caller = caller
        self._reader = Reader(model, given)
        self._said = grounding.Said(given)

    async def run(self) -> None:
        await together([self._knowledge(), self._concept_values(), self._session()])
        self.findings.sort(key=lambda it: (list(Part).index(it.part), it.turn.turn_index))

    async def _knowledge(self) -> None:
        statements = await self._statements()
        values = await self._profile()
        statements = [it for it in statements if not _repeats(it, values)]
        statements = [it for it in await together(map(self._sorted, statements)) if it]
        entities, times = await self._names(statements)
        relations = await self._relations(statements, entities)
        new = list(relations)
        for it in statements:
            if not any(grounding.repeats(it.text, [r.claim.content]) for r in relations):
                with self._reporting(Part.MEMORIES):
                    found = findings.of_statement(it, entities, times, self.modes, self.given)
                    new.append(found)
        new = await changes.compared(self._caller, self._reader, self.given, new)
        self.findings += new

    async def _statements(self) -> list[Statement]:
        kept = []
        for text in dict.fromkeys(map(str.strip, await self._reader.statements())):
            if not (grounding.is_question(text) or self._said.is_only_earlier(text)):
                with self._reporting(Part.MEMORIES):
                    said = self._said.turn_that_says(text)
                    labels = Labels.model_validate(label(text), from_attributes=True)
                    kept.append(Statement(text, said, labels))
        return kept

    async def _profile(self) -> list[FieldValue]:
        latest: dict[str, tuple[FieldValue, Finding]] = {}
        with self._reporting(Part.PROFILE):
            for it in await self._reader.profile() if Part.PROFILE in self.modes else ():
                if not self._said.is_only_earlier(it.value):
                    with self._reporting(Part.PROFILE):
                        turn, _ = self._said.turn_that_says(it.value, share=0)
                        if grounding.is_only_the_assistants(turn):
                            raise grounding.not_said()
                        latest[it.field] = it, findings.of_field_value(it, turn, self.given)
        self.findings += (finding for _, finding in latest.values())
        return [value for value, _ in latest.values()]

    async def _names(self, statements: list[Statement]) -> tuple[findings.Entities, list[Time]]:
        asked = [it for it in statements if grounding.may_hold_a_name(it.text)]
        found, entities = [], {}
        if not self.modes.keys().isdisjoint(findings.ON_ENTITIES):
            with self._reporting(Part.ENTITY_FACTS):
                found = await self._reader.names(asked)
        for name, type in {it.name: it.type for names in found for it in names.entities}.items():
            if any(grounding.is_proper(name, type, it.text, it.said.turn.content) for it in asked):
                with self._reporting(Part.ENTITY_FACTS):
                    entities[name] = await self._meant_by(name, type)
        return entities, [time for names in found for time in names.times]

    async def _relations(
        self, statements: list[Statement], entities: findings.Entities
    ) -> list[Finding]:
        asked = [it for it in statements if len(findings.named_in(it.text, entities)) > 1]
        relations: dict[str, Finding] = {}
        with self._reporting(Part.RELATIONS):
            is_wanted = Part.RELATIONS in self.modes
            links = await self._reader.relations(asked, entities) if is_wanted else []
            for link in findings.possible_links(links, entities):
                with self._reporting(Part.RELATIONS):
                    found = findings.of_link(link, asked, entities, self.given)
                    relations[found.claim.content] = found
        return list(relations.values())

    async def _sorted(self, statement: Statement) -> Statement | None:
        with suppress(UnusableAnswer):  # It keeps the labels that its wording suggests.
            sorting = await self._reader.sorting(statement.text)
            if sorting.kind == "chatter":
                return None
            return statement._replace(labels=Labels(**dict(sorting)))
        return statement

    async def _meant_by(self, name: str, type: str) -> EntityRef:
        caller, user = self._caller, self.given.scope.user
        reference = EntityRef.parse({"name": name, "type": type})
        namesakes = await entity_lookup.fitting(
            caller.graph, reference.replace(type=None), (), user
        )
        if len(namesakes) == 1 and grounding.may_be_confused(namesakes[0].type, reference.type):
            reference = reference.replace(type=namesakes[0].type)
        return await named(caller, reference, "entity", user)

    async def _concept_values(self) -> None:
        with self._reporting(Part.FACTS):
            for value in await self._reader.concept_values() if Part.FACTS in self.modes else ():
                with self._reporting(Part.FACTS):
                    turn, _ = self._said.likeliest_turn(value.value)
                    self.findings.append(findings.of_concept_value(value, turn, self.given))

    async def _session(self) -> None:
        if Part.SESSION_CONTEXT in self.modes:
            with self._reporting(Part.SESSION_CONTEXT):
                state = self._said.within(await self._reader.session())
                found, self.cleared = findings.of_session(state, self.given)
                self.findings += found

    @contextmanager
    def _reporting(self, part: Part) -> Iterator[None]:
        try:
            yield
        except (UserError, Forbidden, UnusableAnswer) as error:
            self.gaps.append(NotExtracted.of(error, part))


def _repeats(statement: Statement, values: list[FieldValue]) -> bool:
    """A note would stay as it is when the fields change. The one other word is its verb."""
    own = grounding.words(statement.text)
    held = [
        text for it in values if grounding.words(it.value) <= own for text in (it.field, it.value)
    ]
    parts = (*held, statement.said.turn.speaker, "user")
    return bool(held) and grounding.repeats(statement.text, parts, other_words=1)
