"""The recent questions that found nothing, for someone to answer."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from engram.domain.access.permissions import Capability
from engram.domain.overview.usage import QUESTION_LIFETIME, QUESTIONS_KEPT, UnansweredQuestion
from engram.domain.values import Id
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.store.overview import usage


@operation("question.list", Capability.INSPECT)
async def unanswered(caller: Caller) -> list[UnansweredQuestion]:
    """The most asked first."""
    return await usage.questions(caller.graph, caller.now() - QUESTION_LIFETIME)


@transaction("question.dismiss", Capability.MANAGE)
async def dismiss(
    change: Change, ids: Annotated[Sequence[Id], Field(max_length=QUESTIONS_KEPT)]
) -> int:
    """Delete them, and return how many were still there."""
    if deleted := await usage.delete_questions(change.graph, ids):
        change.audit(None, details={"questions": deleted})
    return deleted
