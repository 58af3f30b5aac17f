"""The tools that read and write memories. None approves, promotes or confirms."""

from typing import Annotated, Literal

from engram.client.api import Api
from engram.client.inputs import Adherence, Influence, ScopeInput, Weight
from engram.client.results import Hit, Reference
from engram.client.tools.replies import forget_call, line, outcome
from engram.client.tools.tool import Tool, ToolOptions, described
from engram.domain.errors import NotFound
from engram.domain.ids import is_short_id, short_id
from engram.domain.learning.forget_requests import to_be_forgotten
from engram.domain.recall.compact import DEGRADED

NOTHING_FOUND = "Nothing was found."
FORGET_CHOICES = 3

User = Annotated[str | None, described("The user's id, if it concerns only them.")]
Shared = Annotated[bool, described("True if it holds beyond this project.")]


class Recall(Tool):
    """Search the team's memory for a specific question. A RULE is to be followed, a FACT was
    confirmed by a person, and any other line is an unconfirmed note."""

    tool_name = "memory_recall"
    read_only = True

    query: str
    limit: int = 10
    user: Annotated[str | None, described("Leave out other users' memories.")] = None

    async def run(self, api: Api, options: ToolOptions) -> str:
        hits, degraded = await _relevant(api, self.query, self.limit, self.user, options)
        lines = [line(hit.memory, hit.possibly_outdated_by) for hit in hits]
        shown = {hit.memory.id for hit in hits}
        newer = {it.id: it for hit in hits if (it := hit.possibly_outdated_by)}
        lines += (line(memory) for id, memory in newer.items() if id not in shown)
        return "\n".join([DEGRADED, *lines] if degraded else lines) or NOTHING_FOUND


class Context(Tool):
    """Call this at the start of a task, for the rules to follow and the memories that bear on
    it."""

    tool_name = "memory_context"
    read_only = True

    query: Annotated[str, described("The task.")]
    user: Annotated[str | None, described("Adds this user's profile.")] = None
    session: Annotated[str | None, described("Adds this session's goal and plan.")] = None
    token_budget: int | None = None

    async def run(self, api: Api, options: ToolOptions) -> str:
        found = await api.context(
            self.query,
            self.token_budget,
            user=self.user,
            session=self.session,
            scopes=_scopes(None, options.product),
            format="COMPACT",
        )
        # The text counts the rules that it left out, unless there was no room even for that.
        others = found.omitted - (found.omitted_rules if found.text.endswith(")\n") else 0)
        omitted = f"({others} more did not fit.)" if others else ""
        return (found.text + omitted).strip() or "Nothing is stored about this."


class Write(Tool):
    """Save what will matter in later work, such as a decision or a bug's cause. A rule or a
    critical memory waits for review."""

    tool_name = "memory_write"
    destructive = True

    content: Annotated[str, described("One statement that stands alone.")]
    kind: Annotated[str | None, described("Such as constraint or gotcha.")] = None
    weight: Weight | None = None
    memory_class: Literal["OBSERVATION", "RULE"] | None = None
    enforcement: Annotated[int | None, described("Of a rule, 1-100. 70 or more binds.")] = None
    tags: list[str] | None = None
    supersedes: Annotated[str | None, described("The id that it replaces.")] = None
    user: User = None
    shared: Shared = False

    async def run(self, api: Api, options: ToolOptions) -> str:
        target = await _target(api, self.supersedes, "supersedes") if self.supersedes else None
        # A replacement inherits all that is not named, its scope too.
        inherits_scope = target and not (self.user or self.shared)
        return outcome(
            await api.write(
                self.content,
                kind=self.kind,
                weight=self.weight,
                memory_class=self.memory_class or ("RULE" if self.enforcement else None),
                enforcement=self.enforcement,
                tags=self.tags or None,
                supersedes=target.id if target else None,
                propose=bool(target and not target.viewer_can_manage),
                scope=None if inherits_scope else _scope(self.user, self.shared, options),
            )
        )


class Remember(Tool):
    """Save what the user asked you to remember, in their words."""

    tool_name = "memory_remember"

    text: str
    user: User = None
    shared: Shared = False

    async def run(self, api: Api, options: ToolOptions) -> str:
        if (subject := to_be_forgotten(self.text)) is None:
            scope = _scope(self.user, self.shared, options)
            return outcome(await api.remember(self.text, scope=scope))
        hits, degraded = (
            await _relevant(api, subject, FORGET_CHOICES, self.user, options)
            if subject
            else ([], False)
        )
        if options.user is not None:  # Only their own can be forgotten.
            hits = [hit for hit in hits if hit.memory.scope.type == "USER"]
        if not hits:
            nothing = "Nothing was stored, and no memory was found that this asks to forget."
            return f"{nothing} {DEGRADED}" if degraded else nothing
        choices = (
            f"{line(hit.memory)}\nTo forget it, call {forget_call(hit.memory)}" for hit in hits
        )
        return "\n".join(["Nothing was stored or forgotten yet. This may be meant:", *choices])


class Forget(Tool):
    """Retire a memory that no longer holds. A rule, or someone else's memory, waits for review."""

    tool_name = "memory_forget"
    destructive = True

    id: str

    async def run(self, api: Api, options: ToolOptions) -> str:
        target = await _target(api, self.id, "id")
        return outcome(await api.archive(target.id, propose=not target.viewer_can_manage))


class Cite(Tool):
    """After a task, report which memories you used."""

    tool_name = "memory_cite"

    ids: list[str]
    influence: Influence = "CONTRIBUTING"
    adherence: Adherence = "FOLLOWED"
    note: Annotated[str | None, described("Why, if you deviated.")] = None

    async def run(self, api: Api, options: ToolOptions) -> str:
        ids = [(await _target(api, id, "ids")).id if is_short_id(id) else id for id in self.ids]
        cited = await api.cite(
            *ids, influence=self.influence, adherence=self.adherence, note=self.note
        )
        violated = [short_id(citation.memory_id) for citation in cited if citation.is_violation]
        warning = f" Recorded as a violation of a binding rule: {', '.join(violated)}."
        return f"Cited {len(cited)}.{warning if violated else ''}"


class ProposeCorrection(Tool):
    """Propose a memory's whole corrected text, for an admin to approve."""

    tool_name = "memory_propose_correction"

    id: str
    content: str | None
    """None proposes to archive it."""

    async def run(self, api: Api, options: ToolOptions) -> str:
        id = (await _target(api, self.id, "id")).id
        if self.content is None:
            return outcome(await api.archive(id, propose=True))
        return outcome(await api.update(id, content=self.content, propose=True))


class _Target(Reference, frozen=True):
    viewer_can_manage: bool


async def _target(api: Api, id: str, field: str) -> _Target:
    """`id` may be a short one."""
    found = await api._maybe("memory(id: ID!)", _Target, id=id)
    if found is None:
        problem = f"{field}: there is no such memory. memory_recall gives each one's id."
        raise NotFound(problem, field=field)
    return found


async def _relevant(
    api: Api, query: str, limit: int, user: str | None, options: ToolOptions
) -> tuple[list[Hit], bool]:
    """The hits, and whether only keywords were matched."""
    own = _scopes(user, options.product)
    scopes: list[ScopeInput] = [{"type": "WORKSPACE"}, *own] if own else []
    found = await api.recall(query, limit, scopes=scopes)
    return [hit for hit in found if hit.relevant], found.degraded


def _scopes(user: str | None, product: str | None) -> list[ScopeInput]:
    """The narrowest first."""
    both: list[ScopeInput] = [{"type": "USER", "name": user}, {"type": "PRODUCT", "name": product}]
    return [scope for scope in both if scope["name"]]


def _scope(user: str | None, shared: bool, options: ToolOptions) -> ScopeInput | None:
    """Where a new memory goes."""
    usual: ScopeInput | None = {"type": "WORKSPACE"} if shared else None
    return next(iter(_scopes(user, None if shared else options.product)), usual)


FOR_CODING = (Recall, Context, Write, Forget, Cite)
TOOLS = (Recall, Context, Write, Remember, Forget, Cite, ProposeCorrection)
