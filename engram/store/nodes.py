"""The graph's model: the nodes and edges of memories and knowledge, with their properties.

`store.system_nodes` has the others. A test compares these declarations with a filled graph.
"""

from neomodel import (
    ArrayProperty,
    BooleanProperty,
    FloatProperty,
    IntegerProperty,
    JSONProperty,
    RelationshipTo,
    StringProperty,
)

from engram.store.mapping import Edge, MomentProperty, TenantNode, id_property

# Edges


class Position(Edge):
    """Keeps a list in its order."""

    position = IntegerProperty(required=True)


class EntityLink(Position):
    inferred = BooleanProperty(required=True)


class Relation(Edge):
    """Drawn while the memory that states it is active. `type` is the writer's own word for it."""

    memory_id = StringProperty(required=True)
    type = StringProperty(required=True)


class NearPair(Edge):
    """From the older to the newer of two similar memories, while both keep these fingerprints."""

    workspace_id = StringProperty(required=True)
    fingerprints = ArrayProperty(StringProperty(), required=True)
    dismissed = BooleanProperty(required=True)
    similarity = FloatProperty()
    identical = BooleanProperty()
    conflict = BooleanProperty()
    conflict_at = MomentProperty()
    judged_at = MomentProperty()
    outdates = BooleanProperty()  # A language model's verdict.


# Memories


class _MemoryVersion(TenantNode):
    """Fields that `domain.memory.Memory` doesn't explain are there to find it by."""

    __abstract_node__ = True

    uid = id_property()
    version = IntegerProperty(required=True)
    status = StringProperty(required=True)

    title = StringProperty()
    content = StringProperty(required=True)
    memory_class = StringProperty(required=True)
    kind = StringProperty(required=True)
    weight = StringProperty(required=True)
    enforcement = IntegerProperty()
    source = StringProperty(required=True)
    tags = ArrayProperty(StringProperty())
    collection = StringProperty(required=True)
    metadata = JSONProperty(ensure_ascii=False)
    scope__type = StringProperty(required=True)
    scope__name = StringProperty()
    within__type = StringProperty()
    within__name = StringProperty()
    by_user = BooleanProperty()
    external_id = StringProperty()
    origins = JSONProperty(ensure_ascii=False)
    salt = StringProperty()

    # A sensitive memory's title, content, metadata and salt are only in `sealed`.
    sensitive = BooleanProperty()
    sealed = StringProperty()

    base_confidence = FloatProperty(required=True)
    evidence_at = MomentProperty(required=True)
    occurred_at = MomentProperty()
    valid_from = MomentProperty()
    valid_until = MomentProperty()

    created_at = MomentProperty(required=True)
    created_by__id = StringProperty(required=True)
    created_by__name = StringProperty(required=True)
    created_by__kind = StringProperty(required=True)
    on_behalf_of__id = StringProperty()
    on_behalf_of__name = StringProperty()
    on_behalf_of__kind = StringProperty()
    updated_at = MomentProperty(required=True)
    updated_by__id = StringProperty(required=True)
    updated_by__name = StringProperty(required=True)
    updated_by__kind = StringProperty(required=True)
    idempotency_key = StringProperty()

    proposal__action = StringProperty()
    proposal__reason = StringProperty()
    proposal__target_id = StringProperty()
    proposal__target_version = IntegerProperty()
    rejection_reason = StringProperty()
    supersedes_id = StringProperty()
    replaced_by_id = StringProperty()

    concept = StringProperty()
    relation_type = StringProperty()
    session = StringProperty()
    speaker = StringProperty()
    turn_index = IntegerProperty()
    derived_from = ArrayProperty(StringProperty())
    slot = StringProperty()
    distinction = StringProperty()

    access_count = IntegerProperty()
    last_accessed_at = MomentProperty()
    citation_count = IntegerProperty()
    citation_score = FloatProperty()
    violation_count = IntegerProperty()

    # Neo4j Browser takes `name` for a caption.
    name = StringProperty()
    fingerprint = StringProperty()
    scope_key = StringProperty(required=True)
    audience = StringProperty(required=True)
    dated_at = MomentProperty(required=True)
    origin_sources = ArrayProperty(StringProperty())
    metadata_pairs = ArrayProperty(StringProperty())
    embedding = ArrayProperty(FloatProperty())
    terms = StringProperty()
    context_terms = StringProperty()
    workspace_token = StringProperty()


class AgentMemory(_MemoryVersion):
    about = RelationshipTo("Entity", "ABOUT", model=EntityLink)
    mentions = RelationshipTo("Entity", "MENTIONS", model=EntityLink)
    has_object = RelationshipTo("Entity", "HAS_OBJECT", model=EntityLink)
    of_concept = RelationshipTo("Concept", "OF_CONCEPT")

    supersedes = RelationshipTo("AgentMemory", "SUPERSEDES")
    next_turn = RelationshipTo("AgentMemory", "NEXT")
    near = RelationshipTo("AgentMemory", "NEAR", model=NearPair)

    revisions = RelationshipTo("MemoryRevision", "HAS_REVISION")
    promotions = RelationshipTo("PromotionEvent", "HAS_PROMOTION")
    evidence = RelationshipTo("EvidenceEvent", "HAS_EVIDENCE")
    citations = RelationshipTo("CitationEvent", "HAS_CITATION")


class MemoryRevision(_MemoryVersion):
    """A memory as it was from `updated_at` until `replaced_at`."""

    replaced_at = MomentProperty(required=True)
    entity_ids = ArrayProperty(StringProperty())
    entity_links = ArrayProperty(StringProperty())  # For each id: its edge's type, or INFERRED.


class EventNode(TenantNode):
    __abstract_node__ = True

    uid = id_property()
    name = StringProperty(required=True)
    memory_id = StringProperty(required=True)
    at = MomentProperty(required=True)
    by__id = StringProperty(required=True)
    by__name = StringProperty(required=True)
    by__kind = StringProperty(required=True)
    on_behalf_of__id = StringProperty()
    on_behalf_of__name = StringProperty()
    on_behalf_of__kind = StringProperty()
    user = StringProperty()


class PromotionEvent(EventNode):
    from_class = StringProperty(required=True)
    to_class = StringProperty(required=True)
    enforcement = IntegerProperty()
    reason = StringProperty()


class EvidenceEvent(EventNode):
    supports = BooleanProperty(required=True)
    confidence_before = FloatProperty(required=True)
    confidence_after = FloatProperty(required=True)
    undone_at = MomentProperty()
    note = StringProperty()


class CitationEvent(EventNode):
    influence = StringProperty(required=True)
    adherence = StringProperty(required=True)
    is_violation = BooleanProperty(required=True)
    note = StringProperty()


# Knowledge


class _Ownable(TenantNode):
    """It is the team's, or one end user's."""

    __abstract_node__ = True

    user = StringProperty()
    audience = StringProperty(required=True)


class Entity(_Ownable):
    uid = id_property()
    version = IntegerProperty(required=True)
    name = StringProperty(required=True)
    type = StringProperty(required=True)
    name_key = StringProperty(required=True)
    phrase = StringProperty(required=True)
    external_id = StringProperty()
    properties = JSONProperty(ensure_ascii=False)
    description = StringProperty()
    priority = IntegerProperty()
    implicit = BooleanProperty()
    created_at = MomentProperty(required=True)
    updated_at = MomentProperty(required=True)
    salt = StringProperty(required=True)  # Blinds the audit chain's digest of this version.

    # A relation of any other type is drawn as RELATED_TO.
    related_to = RelationshipTo("Entity", "RELATED_TO", model=Relation)
    works_at = RelationshipTo("Entity", "WORKS_AT", model=Relation)
    knows_about = RelationshipTo("Entity", "KNOWS_ABOUT", model=Relation)
    depends_on = RelationshipTo("Entity", "DEPENDS_ON", model=Relation)
    owned_by = RelationshipTo("Entity", "OWNED_BY", model=Relation)
    created_by = RelationshipTo("Entity", "CREATED_BY", model=Relation)
    located_in = RelationshipTo("Entity", "LOCATED_IN", model=Relation)
    part_of = RelationshipTo("Entity", "PART_OF", model=Relation)
    uses = RelationshipTo("Entity", "USES", model=Relation)
    produces = RelationshipTo("Entity", "PRODUCES", model=Relation)


class EntityAlias(TenantNode):
    name = StringProperty(required=True)
    name_key = StringProperty(required=True)
    phrase = StringProperty(required=True)
    type = StringProperty()
    former_id = StringProperty()
    external_id = StringProperty()

    alias_of = RelationshipTo("Entity", "ALIAS_OF", model=Position)


class Concept(_Ownable):
    uid = id_property()
    keyword = StringProperty(required=True)
    description = StringProperty()
    cardinality = StringProperty(required=True)
    implicit = BooleanProperty()
    created_at = MomentProperty(required=True)
    # Neo4j Browser takes `name` for a caption.
    name = StringProperty(required=True)


class StateEntry(_Ownable):
    uid = id_property()
    agent_id = StringProperty(required=True)
    key = StringProperty(required=True)
    version = IntegerProperty(required=True)
    updated_at = MomentProperty(required=True)
    # A sensitive value is only in `sealed`, and JSON's null is in neither.
    value = JSONProperty(ensure_ascii=False)
    sensitive = BooleanProperty()
    sealed = StringProperty()
