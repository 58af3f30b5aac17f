"""The tools that read and write memories. None approves, promotes or confirms."""

from typing import Annotated, Literal

from engram.client.api import Api
from engram.client.formatting import line, outcome
from engram.client.inputs import Adherence, Influence, ScopeInput, Weight
from engram.client.tools.tool import Tool, described

User = Annotated[str | None, described("The user's id, if it concerns only that user.")]


def _scope_of(user: str | None) -> ScopeInput | None:
    return {"type": "USER", "name": user} if user else None


class Recall(Tool):
    """Search the team's long-term memory. Use it to answer a specific question about past
    decisions, conventions, people or problems. Each line has an id, a class and a confidence: a
    FACT was confirmed by a person, a RULE is to be followed, an OBSERVATION is unconfirmed.
    A line that is for one user, session or product says so, and holds for no other."""

    tool_name = "memory_recall"
    read_only = True

    query: Annotated[str, described("A question, keywords or an exact identifier.")]
    limit: Annotated[int, described("The most memories to return.")] = 10
    user: Annotated[
        str | None,
        described("The user's id, to search only their memories and the whole workspace's."),
    ] = None

    async def run(self, api: Api) -> str:
        own = _scope_of(self.user)
        scopes: list[ScopeInput] = [{"type": "WORKSPACE"}, own] if own else []
        found = await api.recall(self.query, self.limit, scopes=scopes)
        if not found.hits:
            return "Nothing was found."
        doubt = ["Nothing stored looks relevant. The closest are:"] if found.low_confidence else []
        return "\n".join([*doubt, *(line(hit.memory) for hit in found)])


class Context(Tool):
    """Call this once at the start of a task. It returns the rules that you must follow, the
    user's profile, the session's goal and plan, and the memories that bear on the task."""

    tool_name = "memory_context"
    read_only = True

    query: Annotated[str, described("The task at hand.")]
    user: Annotated[str | None, described("The user's id, to include their profile.")] = None
    session: Annotated[str | None, described("The session's id, to include its context.")] = None
    token_budget: Annotated[int | None, described("The most tokens to return.")] = None

    async def run(self, api: Api) -> str:
        found = await api.context(
            self.query, self.token_budget, user=self.user, session=self.session
        )
        omitted = f"\n{found.omitted} more did not fit." if found.omitted else ""
        return (found.text + omitted).strip() or "Nothing is stored about this."


class Write(Tool):
    """Save something that you found out and that will matter in later work, such as a decision,
    a constraint, a bug's cause or a gotcha. A rule or a critical memory waits for an admin's
    review. If the user told you to remember it, use memory_remember."""

    tool_name = "memory_write"

    content: Annotated[str, described("One statement that makes sense on its own.")]
    kind: Annotated[
        str | None,
        described("Such as constraint, gotcha, bug-root-cause or convention-deviation."),
    ] = None
    weight: Annotated[Weight, described("How much it matters.")] = "LOW"
    memory_class: Annotated[
        Literal["OBSERVATION", "RULE"], described("RULE if others must follow it.")
    ] = "OBSERVATION"
    tags: Annotated[list[str] | None, described("Labels to filter by.")] = None
    supersedes: Annotated[str | None, described("The id of your memory that it replaces.")] = None
    user: User = None

    async def run(self, api: Api) -> str:
        return outcome(
            await api.write(
                self.content,
                kind=self.kind,
                weight=self.weight,
                memory_class=self.memory_class,
                tags=self.tags or (),
                supersedes=self.supersedes,
                scope=_scope_of(self.user),
            )
        )


class Remember(Tool):
    """Save what the user asked you to remember, in their own words, such as "Remember that we
    bill through Stripe" or "Add a rule: ...". Its kind, weight and class are inferred."""

    tool_name = "memory_remember"

    text: Annotated[str, described("What the user said.")]
    user: User = None

    async def run(self, api: Api) -> str:
        return outcome(await api.remember(self.text, scope=_scope_of(self.user)))


class Cite(Tool):
    """After a task, report which memories you used, and whether you followed them. Admins
    promote the memories that prove useful."""

    tool_name = "memory_cite"

    ids: Annotated[list[str], described("The memories' ids.")]
    influence: Annotated[Influence, described("How much they shaped the work.")] = "CONTRIBUTING"
    adherence: Annotated[Adherence, described("Whether you did as they say.")] = "FOLLOWED"
    note: Annotated[str | None, described("What they were used for, or why you deviated.")] = None

    async def run(self, api: Api) -> str:
        cited = await api.cite(
            *self.ids, influence=self.influence, adherence=self.adherence, note=self.note
        )
        violated = [citation.memory_id for citation in cited if citation.is_violation]
        warning = f" Recorded as a violation of a binding rule: {', '.join(violated)}."
        return f"Cited {len(cited)}.{warning if violated else ''}"


class ProposeCorrection(Tool):
    """Propose to correct or retire a memory that is wrong or out of date. It stays as it is
    until an admin approves."""

    tool_name = "memory_propose_correction"

    id: Annotated[str, described("The memory's id.")]
    content: Annotated[str | None, described("Its whole corrected text, or null to retire it.")]

    async def run(self, api: Api) -> str:
        if self.content is None:
            return outcome(await api.archive(self.id, propose=True))
        return outcome(await api.update(self.id, content=self.content, propose=True))


TOOLS = (Recall, Context, Write, Remember, Cite, ProposeCorrection)
