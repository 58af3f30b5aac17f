"""Facts by concept."""

from collections.abc import Sequence
from typing import Any, Self

from strawberry import ID

from engram.api.graphql.declarations import (
    Payload,
    doc,
    enums,
    field,
    given,
    input_type,
    mutation,
    object_type,
    optional,
    present,
    represents,
    result,
)
from engram.api.graphql.memories.inputs import EntityInput, ScopeInput
from engram.api.graphql.request_context import Info
from engram.domain.knowledge.entities import Entity
from engram.domain.knowledge.facts import Cardinality, Concept, Fact
from engram.domain.memories.memory import Memory, Scope, Written
from engram.service.knowledge import facts

enums(Cardinality)


@represents(Concept)
class ConceptType:
    """A question that facts answer."""

    keyword: str = doc("Its name, in lower case.")
    description: str = doc("What it asks. Empty if it was never described.")
    cardinality: Cardinality = doc("Whether it has one value or many.")


@represents(Fact)
class FactType:
    """One subject's answer to one concept in one scope."""

    concept: Concept = doc("The question.")
    subject: Entity | None = doc("Whom or what it is about. Null means everything.")
    scope: Scope = doc("What it is relevant to.")
    values: list[str] = doc("The answer, oldest value first.")
    memories: list[Memory] = doc(
        "The memory of each value, with its class, confidence and history."
    )


@input_type
class ConceptInput:
    """A question that facts answer."""

    keyword: str = doc("Its name, in any letter case.")
    description: str | None = optional("What it asks, up to 2,000 characters.")
    cardinality: Cardinality | None = optional(
        "Fixed when the concept is created: by default SINGLE, unless it gets several values."
    )


@input_type
class FactInput:
    """Values of one concept."""

    concept: ConceptInput = doc("The question. It is created if it is new.")
    values: list[str] = doc("One for a SINGLE concept, and up to 1,000 for a MULTIPLE one.")
    subject: EntityInput | None = optional("Whom or what it is about. By default everything.")
    scope: ScopeInput | None = optional("What it is relevant to. The whole workspace by default.")
    confidence: float | None = optional("0 to 100. 70 by default.")
    sensitive: bool | None = optional("Store the values encrypted.")
    propose: bool | None = optional("Hold them for review, even if they need not wait.")


@object_type
class ValuesPayload(Payload):
    """The memories that hold the values that were given."""

    memories: list[Memory] = doc("A PROPOSED one waits for review.", default_factory=list)
    redacted: list[str] = doc("The kinds of secret that were taken out.", default_factory=list)
    warning: str | None = result("Says so if the confidence looks like a fraction of 1.")

    @classmethod
    def of(cls, written: Sequence[Written], **more: Any) -> Self:
        redacted = sorted({kind for item in written for kind in item.redacted})
        memories = [item.memory for item in written]
        warning = next((item.warning for item in written), None)
        return cls(memories=memories, redacted=redacted, warning=warning, **more)


@object_type
class ConceptPayload(Payload):
    """A concept after a change."""

    concept: Concept | None = result("The concept.")


@object_type
class Query:
    @field
    async def facts(
        self,
        info: Info,
        concept: str | None = None,
        description: str | None = None,
        subjects: list[ID] | None = None,
        scopes: list[ScopeInput] | None = None,
        include_overridden: bool = False,
    ) -> list[Fact]:
        """The facts of a concept, of the concepts closest in meaning to `description`, or of all.
        For a SINGLE concept an answer gives way to one of a higher priority that is at least as
        settled, unless `includeOverridden` is set."""
        query = present(concept=concept, description=description, subjects=subjects, scopes=scopes)
        query["include_overridden"] = include_overridden
        return await facts.load(info.context.caller, given(query))

    @field
    async def concepts(self, info: Info) -> list[Concept]:
        """The workspace's concepts, by keyword. There are at most 2,000."""
        return await facts.all_concepts(info.context.caller)


@object_type
class Mutation:
    @mutation
    async def fact_save(self, info: Info, input: FactInput) -> ValuesPayload:
        """A SINGLE value supersedes the one before it. MULTIPLE values add up, without repeats."""
        return ValuesPayload.of(await facts.save(info.context.caller, given(input)))

    @mutation
    async def concept_save(self, info: Info, input: ConceptInput) -> ConceptPayload:
        """Define a concept before it has facts, or change its description."""
        return ConceptPayload(concept=await facts.save_concept(info.context.caller, given(input)))
