"""Calls that save and load facts by concept."""

from collections.abc import Sequence

from engram.client.entity_references import NamingCalls, reference, references
from engram.client.inputs import Cardinality, EntityName, ScopeInput
from engram.client.results import EntitySummary, Memory, Result, Scope
from engram.client.transport.calls import call


class Concept(Result, frozen=True):
    keyword: str
    description: str
    cardinality: Cardinality


class Fact(Result, frozen=True):
    concept: Concept
    subject: EntitySummary | None
    scope: Scope
    values: list[str]


class FactCalls(NamingCalls):
    @call
    async def save_fact(
        self,
        concept: str,
        *values: str,
        subject: EntityName | None = None,
        scope: ScopeInput | None = None,
        cardinality: Cardinality | None = None,
        description: str | None = None,
        confidence: float | None = None,
        sensitive: bool = False,
        propose: bool = False,
    ) -> list[Memory]:
        """A SINGLE value replaces the one before it. MULTIPLE values add up, without repeats."""
        fact = {
            "concept": {"keyword": concept, "description": description, "cardinality": cardinality},
            "values": values,
            "subject": None if subject is None else reference(subject),
            "scope": scope,
            "confidence": confidence,
            "sensitive": sensitive,
            "propose": propose,
        }
        signature = "factSave(input: FactInput!)"
        return await self._mutate(signature, "memories", list[Memory], input=fact, repeatable=True)

    @call
    async def facts(
        self,
        concept: str | None = None,
        *,
        description: str | None = None,
        subjects: Sequence[EntityName] | None = None,
        scopes: Sequence[ScopeInput] | None = None,
        include_overridden: bool = False,
    ) -> list[Fact]:
        """The facts of a concept, of those closest to `description`, or of all."""
        ids = [await self._entity_id(it, "subjects") for it in references(subjects or ())]
        return await self._query(
            "facts(concept: String, description: String, subjects: [ID!], scopes: [ScopeInput!], "
            "includeOverridden: Boolean!)",
            list[Fact],
            concept=concept,
            description=description,
            subjects=ids,
            scopes=scopes,
            include_overridden=include_overridden,
        )

    @call
    async def save_concept(
        self, keyword: str, description: str | None = None, cardinality: Cardinality | None = None
    ) -> Concept:
        """Define a concept before it has facts, or change its description."""
        concept = {"keyword": keyword, "description": description, "cardinality": cardinality}
        signature = "conceptSave(input: ConceptInput!)"
        return await self._mutate(signature, "concept", Concept, input=concept, repeatable=True)

    @call
    async def concepts(self) -> list[Concept]:
        """The workspace's concepts, by keyword."""
        return await self._query("concepts", list[Concept])
