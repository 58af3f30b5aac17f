"""Writes a memory from free text, and infers what sort of memory it is."""

from dataclasses import replace

from engram.domain.access.permissions import Capability
from engram.domain.errors import InvalidInput, ModelUnavailable
from engram.domain.learning.forget_requests import to_be_forgotten
from engram.domain.learning.labelling import Inferrer, LabelledText, label
from engram.domain.memories.drafts import MemoryDraft, MemoryFilter
from engram.domain.memories.memory import MemoryClass, Scope, Written
from engram.domain.quoting import quoted
from engram.domain.values import Content, Id
from engram.providers.language import LanguageModel
from engram.service.gate import Caller, operation
from engram.service.learning.reading import labels_of
from engram.service.memories.preparation import redactor_for
from engram.service.memories.writing import write_one
from engram.service.recall.search import RecallRequest, best_matches


class Remembered(Written):
    inferred_by: Inferrer


@operation("memory.remember", Capability.WRITE)
async def remember(
    caller: Caller,
    text: Content,
    scope: Scope | None = None,
    propose: bool = False,
    idempotency_key: Id | None = None,
) -> Remembered:
    """A model only labels the text. The words that are kept are the caller's own."""
    if (subject := to_be_forgotten(text)) is not None:
        meant = await _meant(caller, subject, scope or Scope()) if subject else ""
        raise InvalidInput(
            f"text: this asks to forget, so nothing was stored.{meant}", field="text"
        )
    labelled, inferrer, warning = label(text), Inferrer.LOCAL, None
    if not labelled.content:
        raise InvalidInput("text: says nothing to remember after its lead-in", field="text")
    if model := caller.runtime.language_model:
        try:
            labelled = await _relabelled(model, labelled, redactor_for(caller).clean(text))
            inferrer = Inferrer.MODEL
        except ModelUnavailable as error:
            warning = error.message
    draft = MemoryDraft(
        **vars(labelled), scope=scope or Scope(), propose=propose, idempotency_key=idempotency_key
    )
    written = await write_one(caller, draft)
    return Remembered(**dict(written.replace(warning=warning)), inferred_by=inferrer)


async def _meant(caller: Caller, subject: str, scope: Scope) -> str:
    wanted = RecallRequest(query=subject, limit=1, filter=MemoryFilter(scopes=(scope, Scope())))
    hits = (await best_matches(caller, wanted)).hits
    if not hits or not hits[0].relevant:
        return " No memory was found that it means."
    return f" To forget {quoted(hits[0].memory.text)}, archive {hits[0].memory.id}."


async def _relabelled(model: LanguageModel, labelled: LabelledText, text: str) -> LabelledText:
    labels = await labels_of(model, text)
    memory_class = MemoryClass(labels.memory_class)
    return replace(labelled, kind=labels.kind, weight=labels.weight, memory_class=memory_class)
