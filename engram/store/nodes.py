"""The stored shape of memories, their history and their entities."""

from neomodel import (
    ArrayProperty,
    BooleanProperty,
    FloatProperty,
    IntegerProperty,
    JSONProperty,
    StringProperty,
)

from engram.store.mapping import MomentProperty, TenantNode, id_property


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
    external_id = StringProperty()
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
    dated_at = MomentProperty(required=True)
    metadata_pairs = ArrayProperty(StringProperty())
    embedding = ArrayProperty(FloatProperty())
    terms = StringProperty()
    context_terms = StringProperty()
    workspace_token = StringProperty()


class AgentMemory(_MemoryVersion):
    pass


class MemoryRevision(_MemoryVersion):
    """A memory as it was from `updated_at` until `replaced_at`."""

    replaced_at = MomentProperty(required=True)
    entity_ids = ArrayProperty(StringProperty())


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


class PromotionEvent(EventNode):
    from_class = StringProperty(required=True)
    to_class = StringProperty(required=True)
    enforcement = IntegerProperty()
    reason = StringProperty()


class EvidenceEvent(EventNode):
    supports = BooleanProperty(required=True)
    confidence_before = FloatProperty(required=True)
    confidence_after = FloatProperty(required=True)
    note = StringProperty()


class CitationEvent(EventNode):
    influence = StringProperty(required=True)
    adherence = StringProperty(required=True)
    is_violation = BooleanProperty(required=True)
    note = StringProperty()


class Entity(TenantNode):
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


class EntityAlias(TenantNode):
    name = StringProperty(required=True)
    name_key = StringProperty(required=True)
    phrase = StringProperty(required=True)
    type = StringProperty()
    former_id = StringProperty()
    external_id = StringProperty()
