"""The nodes with which Engram runs a workspace. What a workspace holds is in `store.nodes`."""

from neomodel import (
    ArrayProperty,
    BooleanProperty,
    IntegerProperty,
    JSONProperty,
    RelationshipTo,
    StringProperty,
)

from engram.store.mapping import MomentProperty, Node, TenantNode, id_property

# Access and audit


class EngramOrganization(Node):
    """Not `Organization`, which labels the entities of that type."""

    uid = id_property()
    name = StringProperty(required=True)


class Workspace(Node):
    """It holds the heads of the audit chain and the change log, and is what a writer locks."""

    uid = id_property()
    name = StringProperty(required=True)
    organization_id = StringProperty(required=True)
    created_at = MomentProperty(required=True)
    created_from = StringProperty()
    deleted_at = MomentProperty()
    policy = JSONProperty()
    audit__length = IntegerProperty(required=True)
    audit__hash = StringProperty(required=True)
    log_position = IntegerProperty()
    is_restoring = BooleanProperty()

    organization = RelationshipTo("EngramOrganization", "IN_ORGANIZATION")


class Principal(TenantNode):
    """It outlives its membership, because audit records name it."""

    uid = id_property()
    name = StringProperty(required=True)
    kind = StringProperty(required=True)
    role = StringProperty(required=True)
    created_at = MomentProperty(required=True)
    removed_at = MomentProperty()
    denials = IntegerProperty()
    denial_hour = IntegerProperty()


class ApiKey(TenantNode):
    uid = id_property()
    name = StringProperty()
    secret_hash = StringProperty(required=True)
    principal__id = StringProperty(required=True)
    principal__name = StringProperty(required=True)
    principal__kind = StringProperty(required=True)
    on_behalf_of__id = StringProperty()
    on_behalf_of__name = StringProperty()
    on_behalf_of__kind = StringProperty()
    user = StringProperty()
    data_rights = BooleanProperty()
    email = StringProperty()
    identity__issuer = StringProperty()
    identity__subject = StringProperty()
    invitation_id = StringProperty()
    created_at = MomentProperty(required=True)
    expires_at = MomentProperty()
    revoked_at = MomentProperty()


class SignIn(TenantNode):
    """It stands for a key, and so ends with it."""

    secret_hash = StringProperty(required=True)
    carrier = StringProperty(required=True)
    key_id = StringProperty(required=True)
    expires_at = MomentProperty(required=True)


class AuditRecord(TenantNode):
    """`body` is what was hashed. The other properties repeat it, to search by."""

    sequence = IntegerProperty(required=True)
    body = StringProperty(required=True)
    hash = StringProperty(required=True)
    at = MomentProperty(required=True)
    action = StringProperty(required=True)
    outcome = StringProperty(required=True)
    actor_id = StringProperty(required=True)
    on_behalf_of_id = StringProperty()
    key_id = StringProperty()
    target_id = StringProperty()
    commitment = StringProperty()
    format_version = IntegerProperty()
    narrowed = BooleanProperty()
    details = JSONProperty()
    states = JSONProperty()


class ChangeLogEntry(TenantNode):
    """Those without a `touch` only stand for a cursor that release 0.1.0 may have given out."""

    position = IntegerProperty(required=True)
    previous = IntegerProperty(required=True)
    target_id = StringProperty()
    touch = StringProperty()
    at = MomentProperty(required=True)


# Usage


class DailyRecalls(TenantNode):
    day = StringProperty(required=True)
    principal_id = StringProperty(required=True)
    recalls = IntegerProperty(required=True)
    unanswered = IntegerProperty(required=True)


class UnansweredQuestion(TenantNode):
    uid = id_property()
    text = StringProperty(required=True)
    fingerprint = StringProperty(required=True)
    times = IntegerProperty(required=True)
    asked_at = MomentProperty(required=True)


# Webhooks


class Webhook(TenantNode):
    """`store.leases` adds `leaseHolder` and `leaseUntil`, as to each node of background work."""

    uid = id_property()
    sealed = StringProperty()  # Its address and its secret.
    events = ArrayProperty(StringProperty(), required=True)
    format = StringProperty(required=True)
    include_text = BooleanProperty(required=True)
    paused = BooleanProperty(required=True)
    created_at = MomentProperty(required=True)
    created_by__id = StringProperty(required=True)
    created_by__name = StringProperty(required=True)
    created_by__kind = StringProperty(required=True)
    position = IntegerProperty(required=True)


class WebhookDelivery(TenantNode):
    uid = id_property()
    webhook_id = StringProperty(required=True)
    events = JSONProperty(ensure_ascii=False)
    counts = JSONProperty()
    created_at = MomentProperty(required=True)
    attempts = IntegerProperty(required=True)
    attempted_at = MomentProperty()
    next_attempt_at = MomentProperty()
    response_status = IntegerProperty()
    problem = StringProperty()


# Progress of long-running work


class Consolidation(TenantNode):
    """How far a workspace's audit chain has been compared, and when the schedule last began."""

    compared_through = IntegerProperty()
    judged_through = IntegerProperty()
    started_at = MomentProperty()


class LearningJob(TenantNode):
    uid = id_property()
    status = StringProperty(required=True)
    session = StringProperty(required=True)
    options = JSONProperty(ensure_ascii=False)
    turn_ids = ArrayProperty(StringProperty(), required=True)
    utc_offsets = ArrayProperty(IntegerProperty(), required=True)
    key_id = StringProperty()
    user = StringProperty()
    users = ArrayProperty(StringProperty(), required=True)
    created_at = MomentProperty(required=True)
    attempts = IntegerProperty(required=True)
    finished_at = MomentProperty()
    memory_ids = ArrayProperty(StringProperty(), required=True)
    not_extracted = JSONProperty(ensure_ascii=False)


class Restoration(TenantNode):
    export_sha256 = StringProperty(required=True)
    done = IntegerProperty(required=True)
    total = IntegerProperty(required=True)
    had_memories = BooleanProperty(required=True)


class EngramStore(Node):
    uid = id_property()
    name = StringProperty()
    migrations = ArrayProperty(IntegerProperty())
    embedding_model = StringProperty()
    dimensions = IntegerProperty()
    reembedded_to = ArrayProperty(StringProperty())
