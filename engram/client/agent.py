"""A small view for a framework's memory provider: one agent's entries and facts."""

from collections.abc import Sequence

from engram.client.api import Api
from engram.client.facts import Fact
from engram.client.inputs import Cardinality, MemoryFields, ScopeInput
from engram.client.results import Memory, Written
from engram.client.transport.calls import Blocking, Calls, call
from engram.client.transport.wire import Transport
from engram.domain.errors import Ambiguous, StaleVersion


class AsyncAgentMemory(Calls):
    """All is kept in the agent's scope, unless a fact is given another."""

    def __init__(self, transport: Transport, name: str) -> None:
        self._api = Api(transport)
        self._scope: ScopeInput = {"type": "AGENT", "name": name}

    @call
    async def store(
        self, content: str, label: str | None = None, tags: Sequence[str] = ()
    ) -> Written:
        """Store an entry. Its label is the memory's title. The same entry again adds its tags.

        A scope holds a text once, so under a second label it is stored as "text (label)".
        """
        fields: MemoryFields = {"title": label, "tags": tags, "scope": self._scope}
        entry = await self._api.write(content, **fields)
        if not entry.created and label and entry.title != label:
            entry = await self._api.write(f"{content} ({label})", **fields)
        given = [tags] if isinstance(tags, str) else tags
        added = [tag for tag in given if tag not in entry.tags]
        if entry.created or not added:
            return entry
        try:
            return await self._api.update(entry.id, entry.version, tags=[*entry.tags, *added])
        except StaleVersion:  # Another store has just added tags, which must stay.
            return await self.store(content, label, tags)

    @call
    async def retrieve(self, tags: Sequence[str] = ()) -> list[Memory]:
        """All entries that have these tags, oldest first."""
        found = self._api.memories(scopes=[self._scope], tags=tags)
        return [memory async for memory in found if memory.concept is None][::-1]

    @call
    async def save_fact(
        self,
        concept: str,
        *values: str,
        subject: str | None = None,
        scope: ScopeInput | None = None,
        cardinality: Cardinality | None = None,
    ) -> list[Memory]:
        """Save a concept's value for the subject of this name, or else for everything."""
        return await self._api.save_fact(
            concept, *values, subject=subject, scope=scope or self._scope, cardinality=cardinality
        )

    @call
    async def load_facts(
        self,
        concept: str | None = None,
        *,
        subject: str | None = None,
        scope: ScopeInput | None = None,
    ) -> list[Fact]:
        """The facts of one concept or all, for the subject of this name or for any."""
        scopes = [scope or self._scope]
        if subject is None:
            return await self._api.facts(concept, scopes=scopes)
        found = await self._api.find_entity(subject)
        if found.entity:
            return await self._api.facts(concept, subjects=[found.entity.id], scopes=scopes)
        if found.candidates:
            raise Ambiguous("subject: several entities fit this name", field="subject")
        return []


class AgentMemory(AsyncAgentMemory, Blocking):
    """The same calls, without `await`."""
