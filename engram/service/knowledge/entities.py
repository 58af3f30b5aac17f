"""Creates, changes and finds entities."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import zip_longest

from pydantic import TypeAdapter

from engram.domain.access.end_users import require_own
from engram.domain.access.permissions import Actor, Capability
from engram.domain.errors import Forbidden, InvalidState, NotFound, StaleVersion, UserError
from engram.domain.ids import new_id
from engram.domain.knowledge.entities import DEFAULT_TYPE, SHORTENED_TYPES, Entity, EntityRef
from engram.domain.knowledge.entity_drafts import EntityDraft, EntityEdit, EntityFilter, edited
from engram.domain.knowledge.entity_resolver import EntityResolver, only
from engram.domain.knowledge.statements import must_propose_with, require_tool
from engram.domain.knowledge.traversal import Match
from engram.domain.memories.memory import Memory
from engram.domain.pages import DEFAULT_PAGE_SIZE, Cursor, Page, PageSize, page_of, read_cursor
from engram.domain.review.policy import EntityTool
from engram.domain.values import Id, Version
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.service.memories.preparation import redactor_for
from engram.store.database import Graph
from engram.store.knowledge import entities, entity_lookup
from engram.store.knowledge.relations import Direction, Relations

SECTION_LENGTH = 100
_POSITION: TypeAdapter[str] = TypeAdapter(Id)


@dataclass(frozen=True)
class SavedEntity:
    entity: Entity
    created: bool
    redacted: list[str]


@dataclass(frozen=True)
class Found:
    candidates: list[Entity]

    @property
    def entity(self) -> Entity | None:
        return self.candidates[0] if len(self.candidates) == 1 else None


@dataclass(frozen=True)
class Picture:
    facts: list[Memory]
    timeline: list[Memory]
    mentions: list[Memory]
    outgoing: list[Match]
    incoming: list[Match]
    truncated: bool


@operation("entity.get", Capability.READ)
async def get_many(caller: Caller, ids: Sequence[Id]) -> dict[str, Entity]:
    """The id of a merged entity gives the survivor."""
    current = await entity_lookup.current_ids(caller.graph, ids)
    found = await _read(caller.graph, current)
    return {id: found[now] for id, now in zip(ids, current, strict=True) if now in found}


@operation("entity.find", Capability.READ)
async def find(caller: Caller, reference: EntityRef) -> Found:
    """By id, name or alias, and failing those by a part of a name."""
    fitting = await entity_lookup.fitting(caller.graph, reference)
    if not fitting and reference.name and caller.actor.user is None:
        # End users' own entities come last, so that none can make a team's name ambiguous.
        wanted = EntityFilter(type=reference.type, search=reference.name)
        alike = await entities.page(caller.graph, wanted, "", entity_lookup.CANDIDATES)
        return Found([entity for entity in alike if entity.user])
    found = await _read(caller.graph, [entity.id for entity in fitting])
    return Found(list(found.values()))


@operation("entity.list", Capability.READ)
async def page(
    caller: Caller,
    filter: EntityFilter,
    first: PageSize = DEFAULT_PAGE_SIZE,
    after: Cursor | None = None,
) -> Page[Entity]:
    """Oldest first."""
    position = read_cursor(after, _POSITION) or ""
    found = await entities.page(caller.graph, filter, position, first + 1)
    return page_of(found, first, lambda entity: entity.id)


@operation("entity.count", Capability.READ)
async def count(caller: Caller, filter: EntityFilter) -> int:
    return await entities.count(caller.graph, filter)


@operation("entity.picture", Capability.READ)
async def picture(caller: Caller, id: Id) -> Picture:
    """All that holds now. Facts and mentions come newest first, and the timeline oldest first."""
    now, length = caller.now(), SECTION_LENGTH
    relations = Relations(caller.graph, caller.actor.policy, now)
    ids = await entities.with_namesakes(caller.graph, [id])
    sections = await entities.sections(caller.graph, ids, now, length + 1)
    outgoing = await relations.step(Direction.LEAVING, ids, length + 1)
    incoming = await relations.step(Direction.ARRIVING, ids, length + 1)
    return Picture(
        facts=sections["facts"][:length],
        timeline=sections["timeline"][:length][::-1],
        mentions=sections["mentions"][:length],
        outgoing=outgoing[:length],
        incoming=incoming[:length],
        truncated=max(len(outgoing), len(incoming), *map(len, sections.values())) > length,
    )


@transaction("entity.create", Capability.WRITE)
async def create(change: Change, draft: EntityDraft) -> SavedEntity:
    """An entity that has this external id, or else this name and type, is updated instead."""
    require_entity_tool(change.actor, draft)
    [saved] = await save_all(change, [draft])
    if isinstance(saved, UserError):
        raise saved
    return saved


@transaction("entity.update", Capability.WRITE)
async def update(
    change: Change, id: Id, edit: EntityEdit, expected_version: Version | None = None
) -> SavedEntity:
    require_entity_tool(change.actor, edit)
    entity = await existing(change.graph, id)
    if expected_version not in (None, entity.version):
        raise StaleVersion(
            f"The entity has changed since you read it. It is now at version {entity.version}.",
            field="expectedVersion",
        )
    batch = await _Batch.open(change, {id: entity}, edit.references)
    saved = await batch.change_entity(entity, edit)
    await batch.store()
    return saved


async def save_all(
    change: Change, drafts: Sequence[EntityDraft], created_at: Sequence[datetime | None] = ()
) -> list[SavedEntity | UserError]:
    """Create or update each, and answer for each. `created_at` holds an import's original times."""
    references = [reference for draft in drafts for reference in draft.references]
    resolver = await entity_lookup.resolver(change.graph, references)
    ids = [entity.id for reference in references for entity in resolver.fitting(reference)]
    batch = await _Batch.open(change, await entities.get(change.graph, ids), references)
    results: list[SavedEntity | UserError] = []
    for draft, time in zip_longest(drafts, created_at):
        try:
            results.append(await batch.save(draft, time or change.now))
        except UserError as error:
            results.append(error)
    await batch.store()
    return results


async def named(caller: Caller, reference: EntityRef, field: str, user: str | None) -> EntityRef:
    """The entity that a write for `user` means, under its full name. A new name stays as it is."""
    fitting = await entity_lookup.fitting(caller.graph, reference, SHORTENED_TYPES, user)
    if entity := only(fitting, field):
        return EntityRef(id=entity.id, name=entity.name, type=entity.type)
    if reference.id or not reference.name:
        raise NotFound(f"{field}: there is no such entity", field=field)
    require_tool(caller.actor, EntityTool.CREATE_ENTITY)
    return reference


async def existing(graph: Graph, id: str, field: str = "id") -> Entity:
    """The entity that an operation is about to change."""
    if entity := (await entities.get(graph, [id])).get(id):
        require_own(graph.user, entity.user, field)
        return entity
    raise NotFound(f"{field}: there is no such entity", field=field)


def require_entity_tool(actor: Actor, edit: EntityEdit) -> None:
    """The review queue holds memories, so details can't wait there. A bare name says nothing."""
    is_bare = isinstance(edit, EntityDraft) and edit.is_bare
    is_held = actor.policy.hold_agent_writes and not actor.is_human
    if (must_propose_with(actor, EntityTool.CREATE_ENTITY) or is_held) and not is_bare:
        raise Forbidden("What agents say of entities is reviewed here. Add it as a fact.")


async def _read(graph: Graph, ids: Sequence[str]) -> dict[str, Entity]:
    """A user's own details of a shared entity lie over the shared ones."""
    found = await entities.get(graph, ids)
    own = [id for id, entity in found.items() if entity.user]
    for id, shared in (await entities.namesakes(graph, own)).items():
        found[id] = found[id].replace(
            properties=shared.properties | found[id].properties,
            description=found[id].description or shared.description,
        )
    return found


@dataclass
class _Batch:
    """Changes entities in order, so that each change sees those before it."""

    change: Change
    resolver: EntityResolver
    known: dict[str, Entity]
    changed: dict[str, Entity] = field(default_factory=dict)

    @classmethod
    async def open(
        cls, change: Change, known: dict[str, Entity], references: list[EntityRef]
    ) -> "_Batch":
        """A change of type can make any name that an entity already has clash with another's."""
        names = [EntityRef(name=name) for entity in known.values() for name in entity.names]
        users = {entity.user for entity in known.values()}
        resolver = await entity_lookup.resolver(change.graph, [*references, *names], users=users)
        return cls(change, resolver, known)

    async def save(self, draft: EntityDraft, created_at: datetime) -> SavedEntity:
        """A user's details of a shared entity go to a namesake of their own."""
        user, found = self.change.actor.user, self.resolver.find(draft.reference, "name")
        if found and found.user == user:
            entity = self.known[found.id]
        elif found and draft.is_bare:
            return SavedEntity(self.known[found.id], created=False, redacted=[])
        else:
            entity = Entity(
                id=new_id("ent"),
                version=0,
                name=found.name if found else draft.name,
                type=found.type if found else draft.type or DEFAULT_TYPE,
                user=user,
                created_at=created_at,
                updated_at=created_at,
            )
        return await self.change_entity(entity, draft.as_edit_of(entity))

    async def change_entity(self, entity: Entity, edit: EntityEdit) -> SavedEntity:
        redactor = redactor_for(self.change)
        result = edited(entity, edit, redactor)
        if entity.version == 0 or result != entity:
            self._require_free(entity, result)
            await self._require_admin_if_settled(entity, result)
            result = result.replace(version=entity.version + 1, updated_at=self.change.now)
            self.known[result.id] = self.changed[result.id] = result
            for called in result.identifiers:
                self.resolver.add(result, called)
        return SavedEntity(result, created=entity.version == 0, redacted=redactor.kinds)

    async def store(self) -> None:
        await entities.save(self.change.graph, list(self.changed.values()))
        for id in self.changed:
            self.change.audit(id)

    def _require_free(self, before: Entity, after: Entity) -> None:
        is_retyped = after.type != before.type
        wanted = [
            ("name" if name == after.name else "aliases", EntityRef(name=name, type=after.type))
            for name in after.names
            if is_retyped or name not in before.names
        ]
        if after.external_id:
            wanted.append(("externalId", EntityRef(external_id=after.external_id)))
        for at, reference in wanted:
            for other in self.resolver.for_user(after.user).fitting(reference):
                if other.id != after.id and other.user == after.user:
                    raise InvalidState(f"{at}: {other.id} has that. Merge the two.", field=at)

    async def _require_admin_if_settled(self, before: Entity, after: Entity) -> None:
        """A name decides what a rule or a fact is about, and a priority whether it prevails."""
        change = self.change
        changed = [at for at in ("name", "priority") if getattr(before, at) != getattr(after, at)]
        if not changed or change.actor.can(Capability.REVIEW):
            return
        if await entities.has_settled_memories(change.graph, before.id):
            problem = "rules or facts are about this entity, so only a human admin can change it"
            raise InvalidState(f"{changed[0]}: {problem}", field=changed[0])
