"""An import's records as claims, and the tally of what becomes of them."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from engram.domain.access.end_users import said_by
from engram.domain.access.permissions import Actor
from engram.domain.errors import Forbidden, InvalidInput, UserError
from engram.domain.knowledge.facts import fact_slot
from engram.domain.knowledge.statements import must_propose_with
from engram.domain.memories.drafts import Claim, MemoryDraft
from engram.domain.memories.keyring import Keyring
from engram.domain.memories.memory import Memory, MemoryClass
from engram.domain.memories.origin import Origin, Place
from engram.domain.review.policy import EntityTool
from engram.domain.values import canonical_json
from engram.formats.own_fields import changes_on_saving
from engram.formats.records import ImportedFact, ImportedMemory, ImportedRelation
from engram.formats.report import Action, BatchResult, Counts, Outcome, RecordError
from engram.formats.requests import ImportBatch, ImportOptions, RecordOrigin
from engram.service.change import Change
from engram.service.gate import Caller

KEY_PREFIX = "import:"

ClaimRecord = ImportedMemory | ImportedRelation | ImportedFact
_PLAIN = Claim.model_construct(content="")
_FOLLOWED = (
    *("content", "title", "memory_class", "kind", "weight", "enforcement", "confidence", "source"),
    *("tags", "collection", "metadata", "occurred_at", "valid_from", "valid_until"),
)


@dataclass(frozen=True)
class Entry:
    """A record that becomes a memory, with the import's options applied."""

    record: ClaimRecord
    claim: Claim
    key: str
    digests: dict[str, str]
    origin: Origin | None
    earlier_keys: list[str]
    is_directive: bool
    made_rule: bool
    """By an option, and not by its file."""
    needs_confirmation: bool = False

    @property
    def place(self) -> Place | None:
        return self.origin.place if self.origin else None

    def with_claim(self, **changes: Any) -> "Entry":
        return replace(self, claim=self.claim.replace(**changes))

    def touching_a_rule(self, actor: Actor, options: ImportOptions) -> "Entry":
        if self.claim.propose or not needs_confirmation(actor, options):
            return self
        return replace(self.with_claim(propose=True), needs_confirmation=True)


def needs_confirmation(actor: Actor, options: ImportOptions) -> bool:
    """The key may be an owner's while an agent wrote the file, so a person must read a rule."""
    return actor.is_human and not (options.confirmed or options.propose)


def entry_of(caller: Caller, record: ClaimRecord, origin: object, options: ImportOptions) -> Entry:
    keyring, given = caller.runtime.keyring, record.model_fields_set
    read = None if origin is None else RecordOrigin.parse(origin)
    if options.scope and "scope" not in given:
        record = record.replace(scope=options.scope)
    claim = _claim_of(record)
    propose = options.propose or claim.propose
    if isinstance(record, ImportedRelation):
        propose |= must_propose_with(caller.actor, EntityTool.ADD_RELATIONSHIP)
    key = KEY_PREFIX + keyring.digest(record.fingerprint, blind=claim.sensitive)[:32]
    digests = digests_of(claim, keyring)
    own = Origin(place=read.place, source=read.source, digests=digests) if read else None
    claim = claim.replace(
        created_at=record.created_at or record.dated,
        external_id=record.external_id,
        propose=propose,
        idempotency_key=key,
        origins=(own,) if own else (),
    )
    if options.tags:
        tagged = MemoryDraft.parse({"content": "-", "tags": (*claim.tags, *options.tags)})
        claim = claim.replace(tags=tagged.tags)
    is_directive = bool(read and read.is_directive)
    wants_rule = options.memory_class == MemoryClass.RULE or (options.rules and is_directive)
    is_open = isinstance(record, ImportedMemory) and "memory_class" not in given
    earlier = [KEY_PREFIX + digest for digest in read.earlier] if read else []
    entry = Entry(record, claim, key, digests, own, earlier, is_directive, wants_rule and is_open)
    if not entry.made_rule:
        return entry
    rule = entry.with_claim(memory_class=MemoryClass.RULE, enforcement=options.enforcement)
    return rule.touching_a_rule(caller.actor, options)


def _claim_of(record: ClaimRecord) -> Claim:
    claim, within = record.claim(), record.within
    if not (record.by_user or within):
        return claim
    if not (record.by_user and claim.scope.user) or (within and within.user):
        problem = "byUser: needs a USER scope, and `within` needs byUser and another type of scope"
        raise InvalidInput(problem, field="byUser")
    slot = fact_slot(within, claim.concept) if within and claim.slot and claim.concept else None
    named = claim.replace(scope=within or claim.scope, within=None, slot=slot or claim.slot)
    return said_by(claim.scope.user, named)


def digests_of(subject: Claim | Memory, keyring: Keyring) -> dict[str, str]:
    """Of each field that a file can set, unless it has its default."""
    values = vars(subject) | {
        "metadata": {n: v for n, v in subject.metadata.items() if not changes_on_saving(n)},
        "confidence": subject.confidence if isinstance(subject, Claim) else subject.base_confidence,
    }
    texts = {
        name: canonical_json(value) if isinstance(value, dict | tuple) else str(value)
        for name in _FOLLOWED
        if (value := values[name]) != getattr(_PLAIN, name)
    }
    return {name: keyring.digest(text, blind=subject.sensitive)[:8] for name, text in texts.items()}


def text_of(memory: Memory) -> str:
    """As an agent reads it. A report often ends up in a log, so it hides a sensitive one."""
    if memory.sensitive:
        return "(sensitive)"
    return f"{memory.title}: {memory.content}" if memory.title else memory.content


def outcome_of(action: Action, place: Place | None, memory: Memory, **more: Any) -> Outcome:
    text = text_of(memory)
    return Outcome(action=action, place=place, text=text, memory_class=memory.memory_class, **more)


@dataclass
class Tally:
    """Errors and outcomes are kept by the index of their record."""

    counts: Counter[str] = field(default_factory=Counter)
    errors: dict[int, UserError | Forbidden] = field(default_factory=dict)
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    removals: list[Outcome] = field(default_factory=list)
    created: dict[int, Memory] = field(default_factory=dict)
    repeated: dict[int, Memory] = field(default_factory=dict)
    """The memories that already said what a new record says."""
    replaced: set[str] = field(default_factory=set)
    """Those that a record superseded, or proposes to."""

    @contextmanager
    def refusing(self, index: int) -> Iterator[None]:
        try:
            yield
        except (UserError, Forbidden) as error:
            self.errors[index] = error

    async def transact(
        self, caller: Caller, work: Callable[[Change, "Tally"], Awaitable[None]], *, dry_run: bool
    ) -> None:
        """`work` may be run more than once, so each run gets a tally of its own."""

        async def run(change: Change) -> Tally:
            await work(change, own := Tally())
            if dry_run:
                raise _DryRunRollback(own)
            return own

        try:
            part = await caller.transact(run)
        except _DryRunRollback as rollback:
            part = rollback.tally
        self.counts += part.counts
        self.errors |= part.errors
        self.outcomes |= part.outcomes
        self.removals += part.removals
        self.created |= part.created
        self.repeated |= part.repeated
        self.replaced |= part.replaced

    def result(self, batch: ImportBatch) -> BatchResult:
        errors = [RecordError(index=n, message=self.errors[n].message) for n in sorted(self.errors)]
        outcomes = [self.outcomes[index] for index in sorted(self.outcomes)]
        if not (batch.dry_run or batch.sync or batch.rules or batch.memory_class):
            outcomes = [outcome for outcome in outcomes if outcome.action is not Action.ADD]
        return BatchResult(
            counts=Counts(**self.counts), errors=errors, outcomes=(*outcomes, *self.removals)
        )


@dataclass
class _DryRunRollback(Exception):
    """Undoes a dry run's transaction."""

    tally: Tally
