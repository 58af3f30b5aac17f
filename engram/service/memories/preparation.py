"""The slow half of a write, which runs before the workspace is locked."""

import asyncio
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import partial

from engram.domain import limits
from engram.domain.access.end_users import PREFERENCE_KIND, owned_by
from engram.domain.memories.drafts import Claim, MemoryDraft
from engram.domain.memories.memory import searchable_text
from engram.domain.memories.redaction import Redactor
from engram.domain.values import canonical_json
from engram.long_texts import work_on
from engram.providers.embeddings import Vector
from engram.service.change import Change
from engram.service.gate import Caller
from engram.service.recall.search_indexes import current_index
from engram.service.review.resemblance import resembled

REDACTED_FIELDS = ("content", "title", "metadata", "tags")
_ENTITY_CHARS = 250
_PLAIN_CLAIM = Claim.model_construct(content="")


@dataclass(frozen=True)
class Embedded:
    vector: Vector | None = None
    resembles: str | None = None
    """The RULE or FACT that an agent's text is close to."""


@dataclass(frozen=True)
class Prepared:
    claim: Claim
    embedded: Embedded
    redacted: list[str]
    named: Set[str]
    """The fields that its author gave. A replacement takes the others from its target."""


async def prepare(
    caller: Caller, drafts: Sequence[MemoryDraft], *, embed: bool = True
) -> list[Prepared]:
    """Redact and embed. A sensitive text is shown to no model, and a dry run's need not be."""
    redactors = [redactor_for(caller, sensitive=draft.sensitive) for draft in drafts]
    claims: list[Claim] = []
    for part in limits.in_parts(zip(drafts, redactors, strict=True), lambda it: size_of(it[0])):
        raw = (text for draft, _ in part for text in (draft.content, _metadata_of(draft)))
        claims += await work_on(raw, partial(_all_cleaned, part))
    if user := caller.actor.user:
        claims = [owned_by(user, claim) for claim in claims]
    texts = [(searchable_text(c.title, c.content), c.scope.user) for c in claims if not c.sensitive]
    found = iter(await embed_and_compare(caller, texts) if embed else [Embedded()] * len(texts))
    return [
        Prepared(
            claim,
            Embedded() if claim.sensitive else next(found),
            redactor.kinds,
            _named(draft, claim),
        )
        for draft, claim, redactor in zip(drafts, claims, redactors, strict=True)
    ]


def in_parts(items: Sequence[Prepared]) -> list[list[Prepared]]:
    """Each fits one transaction. There is always one, so that an empty batch is authorized too."""
    return list(limits.in_parts(items, lambda item: size_of(item.claim))) or [[]]


def size_of(draft: MemoryDraft) -> int:
    """In Latin characters, or what takes as long to store. A Chinese one has three bytes."""
    text = draft.content + _metadata_of(draft)
    return len(text.encode()) + _ENTITY_CHARS * len(draft.entities)


def redactor_for(caller: Caller | Change, *, sensitive: bool = False) -> Redactor:
    """Marking a value sensitive is how a secret is kept on purpose."""
    return Redactor(enabled=caller.actor.policy.redact_secrets and not sensitive)


async def embed_and_compare(
    caller: Caller, whose_texts: Sequence[tuple[str, str | None]]
) -> list[Embedded]:
    """Each text comes with the end user whose it is."""
    if not whose_texts:
        return []
    texts, users = zip(*whose_texts, strict=True)
    embedding = caller.runtime.embedder.embed_documents(list(texts))
    if caller.actor.is_human:
        return [Embedded(vector) for vector in await embedding]
    if len(texts) == 1:
        vectors, index = await asyncio.gather(embedding, current_index(caller))
    else:  # A batch takes long enough for a rule to be written meanwhile.
        vectors, index = await embedding, await current_index(caller)
    alike = await resembled(caller, index, texts, vectors, users)
    return [Embedded(vector, alike.get(position)) for position, vector in enumerate(vectors)]


def _named(draft: MemoryDraft, claim: Claim) -> set[str]:
    named = {name for name in draft.model_fields_set if getattr(draft, name) is not None}
    return named | {"kind"} if claim.kind == PREFERENCE_KIND else named


def _metadata_of(draft: MemoryDraft) -> str:
    return canonical_json(draft.metadata) if draft.metadata else ""


def _all_cleaned(drafts: Sequence[tuple[MemoryDraft, Redactor]]) -> list[Claim]:
    return [_cleaned(draft, redactor) for draft, redactor in drafts]


def _cleaned(draft: MemoryDraft, redactor: Redactor) -> Claim:
    claim = _PLAIN_CLAIM.replace(**vars(draft))
    names = (*REDACTED_FIELDS, "search_context")
    return claim.replace(**{name: redactor.clean(getattr(claim, name)) for name in names})
