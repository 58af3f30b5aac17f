"""What waits for a person, and whether the memory is used."""

from datetime import date, datetime

from strawberry import ID

from engram.api.graphql.declarations import (
    Payload,
    doc,
    enums,
    field,
    mutation,
    object_type,
    present,
    represents,
    result,
)
from engram.api.graphql.request_context import Info
from engram.domain.access.permissions import Principal
from engram.domain.memories.memory import Memory
from engram.domain.overview.figures import (
    Activity,
    DayActivity,
    MemberActivity,
    Overview,
    OverviewList,
)
from engram.domain.overview.usage import UnansweredQuestion
from engram.domain.pages import PageEnd
from engram.service.overview import figures, questions
from engram.service.overview.figures import Listed

enums(OverviewList)

_RECALLS = "How many recalls and contexts were asked for."
_UNANSWERED = "How many of the recalls found nothing relevant."
_WRITES = "How many memories were written, proposals included. Erased ones don't count."


@represents(DayActivity)
class DayActivityType:
    """What was recalled and written on one day."""

    day: date = doc("In UTC.")
    recalls: int = doc(_RECALLS)
    unanswered: int = doc(_UNANSWERED)
    writes: int = doc(_WRITES)


@represents(Activity)
class ActivityType:
    """What was recalled and written in the last 30 days. A recall shows within seconds."""

    recalls: int = doc(_RECALLS)
    unanswered: int = doc(_UNANSWERED)
    unanswered_share: float | None = doc("Their share, from 0 to 1. Null without any recall.")
    writes: int = doc(_WRITES)
    days: list[DayActivity] = doc("Each of the days, ending with today.")


@represents(MemberActivity)
class MemberActivityType:
    """What one agent or person recalled and wrote."""

    principal: Principal = doc("Who it was.")
    activity: Activity = doc("What they did.")


@represents(Overview)
class OverviewType:
    """What waits for a person, and whether the memory is used."""

    proposals: int = doc("How many wait for review.")
    oldest_proposal_at: datetime | None = doc("When the oldest of them was written.")
    conflicts: int = doc("How many pairs of `nearMatches` seem to conflict.")
    disputed_rules: int = doc("How many rules and facts are in such a pair.")
    conflicts_up_to_date: bool = doc("False if some writes have yet to be compared.")
    promotion_candidates: int = doc("How many memories the query of that name has.")
    rules_deviated_from: int = doc("How many rules were cited as DEVIATED in the last 30 days.")
    activity: Activity = doc("Of everyone together.")
    by_member: list[MemberActivity] = doc("Of each who did anything, the busiest first.")
    used: int = doc("How many active memories were ever recalled.")
    never_used: int = doc("How many were not, leaving out turns and sensitive values.")
    fading: int = doc(
        "How many were recalled in the last 30 days, and have a confidence of less than the "
        "policy's `fadedBelow` plus 30."
    )


@represents(Listed, "OverviewEntry")
class ListedType:
    """A memory in one of the overview's lists."""

    memory: Memory = doc("The memory.")
    deviations: int | None = doc("How many in the last 30 days. Null except in DEVIATED_FROM.")


@object_type
class OverviewEntryConnection:
    """A page of one of the overview's lists."""

    nodes: list[Listed] = doc("The entries on this page.")
    page_info: PageEnd = doc("Where the page ends.")


@represents(UnansweredQuestion)
class UnansweredQuestionType:
    """A question to which a recall or a context found nothing relevant."""

    id: ID = doc("Its id.")
    text: str = doc("Its first 300 characters, without credentials.")
    times: int = doc("How often it found nothing.")
    asked_at: datetime = doc("When it last did.")


@object_type
class QuestionsDismissPayload(Payload):
    """The result of dismissing questions."""

    dismissed_count: int | None = result("How many were deleted. Unknown ids don't count.")


@object_type
class Query:
    @field
    async def overview(self, info: Info) -> Overview:
        """The figures of the console's first page. For admins."""
        return await figures.overview(info.context.caller)

    @field
    async def overview_list(
        self, info: Info, list: OverviewList, first: int | None = None, after: str | None = None
    ) -> OverviewEntryConnection:
        """The memories behind a figure: 50 by default, and at most 500. The first is the most used,
        the oldest unused, the last recalled or the most deviated from. For admins."""
        page = await figures.page(info.context.caller, list, **present(first=first, after=after))
        return OverviewEntryConnection(nodes=page.items, page_info=page.end)

    @field
    async def unanswered_questions(self, info: Info) -> list[UnansweredQuestion]:
        """The latest 200 of the last 14 days, the most asked first. There are none unless the
        policy has `keepUnansweredQuestions`. For admins."""
        return await questions.unanswered(info.context.caller)


@object_type
class Mutation:
    @mutation
    async def unanswered_questions_dismiss(
        self, info: Info, ids: list[ID]
    ) -> QuestionsDismissPayload:
        """Delete questions. One comes back if it finds nothing again. For admins."""
        count = await questions.dismiss(info.context.caller, ids)
        return QuestionsDismissPayload(dismissed_count=count)
