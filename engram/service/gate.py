"""The one way in. Every transport runs declared operations, as a caller that a key stands for.

An operation authorizes and validates before its body runs, so a refused caller spends nothing on
models. A body that writes calls `Caller.transact`, which locks the workspace and authorizes again.
"""

import inspect
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, get_type_hints

from engram import logs, metrics
from engram.domain.access.end_users import OPEN_OPERATIONS
from engram.domain.access.key_cache import KEY_CACHE_TTL
from engram.domain.access.permissions import ENGRAM, REQUIREMENTS, Actor, Capability, Role
from engram.domain.audit.denials import KEY_USE, Denial, denials_among, target_among
from engram.domain.errors import (
    EngramError,
    ErrorCode,
    Forbidden,
    NotFound,
    Unauthenticated,
    WorkspaceBusy,
)
from engram.domain.review.policy import Policy
from engram.domain.values import parser_for
from engram.service import disk, transactions
from engram.service.audit.denials import audit
from engram.service.change import Change
from engram.service.runtime import Runtime
from engram.store.access import members, workspaces
from engram.store.database import Graph

T = TypeVar("T")
P = ParamSpec("P")

URGENT_OPERATIONS = frozenset({"key.revoke", "member.remove", "sign_in.create"})
"""They end someone's access, or let someone in to look. A low disk doesn't stop them."""
_EXPORTS = frozenset({"workspace.export", "user.download"})
_WRITES_TEXT = (Capability.WRITE, Capability.REVIEW)


@dataclass(frozen=True)
class Operation:
    name: str
    capability: Capability

    @property
    def is_ordinary_write(self) -> bool:
        return REQUIREMENTS[self.capability].writes and self.name not in URGENT_OPERATIONS

    @property
    def is_audited(self) -> bool:
        return REQUIREMENTS[self.capability].writes or self.name in _EXPORTS

    def authorize(self, actor: Actor) -> None:
        if actor.user is not None and self.name not in OPEN_OPERATIONS:
            raise Forbidden(f"{self.name} is closed to a caller that acts for one user.")
        actor.require(self.capability)


OPERATIONS: dict[str, Operation] = {}


@dataclass(frozen=True)
class Caller:
    runtime: Runtime
    actor: Actor
    operation: Operation | None = None
    token_expires_at: datetime | None = None
    """Of the access token that it came with, which its key knows nothing of."""

    @property
    def graph(self) -> Graph:
        """For reads, which take no lock."""
        return self.runtime.graph(self.actor.workspace.id, user=self.actor.user)

    def narrowed_to(self, user: str) -> "Caller":
        return replace(self, actor=self.actor.narrowed_to(user))

    def now(self) -> datetime:
        return self.runtime.clock()

    async def transact(self, work: Callable[[Change], Awaitable[T]]) -> T:
        """Commit `work` with its audit records, or nothing. `work` may be run more than once."""

        async def as_prepared(change: Change) -> T:
            self.require_still_allowed(change.actor)
            return await work(change)

        return await self.transact_as(self.writing_operation().name, as_prepared)

    def writing_operation(self) -> Operation:
        """The operation that is about to write, unless the disk is too full for it."""
        if self.operation is None:
            raise RuntimeError("Only a declared operation may write.")
        if self.operation.is_ordinary_write:
            disk.require_room(self.runtime.settings)
        return self.operation

    def require_still_allowed(self, current: Actor) -> None:
        """`current` is what its key stands for under the workspace's lock."""
        if self.operation:
            self.operation.authorize(current)
            if self.operation.capability in _WRITES_TEXT:
                _require_same_screening(self.actor, current.policy)

    async def _transact(self, work: Callable[[Change], Awaitable[T]]) -> T:
        """For work of which nothing was prepared before the lock."""
        operation = self.writing_operation()

        async def authorized(change: Change) -> T:
            operation.authorize(change.actor)
            return await work(change)

        return await self.transact_as(operation.name, authorized)

    async def transact_as(self, action: str, work: Callable[[Change], Awaitable[T]]) -> T:
        """For Engram's own bookkeeping: no capability is checked."""
        return await transactions.commit(self.runtime, self.actor, action, work)

    async def refreshed(self) -> "Caller":
        """For work that outlasts a request: the key may have been revoked, or its role changed."""
        if self.actor.key_id is None:
            return self
        graph = self.runtime.graph(self.actor.workspace.id, self.runtime.database.run_on_leader)
        if actor := await members.actor_by_key(graph, self.actor.key_id, self.now()):
            return replace(self, actor=actor.narrowed_to(self.actor.user))
        raise Unauthenticated(transactions.BAD_KEY)

    async def audit_denials(self, action: str, denials: Sequence[Denial]) -> None:
        await audit(self.runtime, self.actor, action, denials)


def _require_same_screening(preparer: Actor, policy: Policy) -> None:
    """Texts are redacted, and an agent's are compared with the rules, before the lock is taken."""
    used = preparer.policy
    is_wider = not preparer.is_human and policy.resemblance_threshold < used.resemblance_threshold
    if is_wider or (policy.redact_secrets and not used.redact_secrets):
        raise WorkspaceBusy("The policy became stricter while this was prepared. Send it again.")


async def authenticate(runtime: Runtime, secret: str | None) -> Caller:
    if not secret:
        raise Unauthenticated("Send a key, in the header `Authorization: Bearer KEY`.")
    now = runtime.clock()
    if actor := runtime.key_cache.get(secret, now):
        return Caller(runtime, actor)
    # Judged at the cache entry's end, so that none outlasts its key's expiry.
    if not (actor := await members.actor_by_secret(runtime.database, secret, now + KEY_CACHE_TTL)):
        await _audit_ended_key(runtime, secret)
        raise Unauthenticated(transactions.BAD_KEY)
    if not runtime.settings.database.is_routed:  # In a cluster, that query keeps reads current.
        runtime.key_cache.put(secret, actor, now)
    return Caller(runtime, actor)


async def _audit_ended_key(runtime: Runtime, secret: str) -> None:
    """An unknown key belongs to no workspace, and so has no log to appear in."""
    if holder := await members.holder_of_secret(runtime.database, secret):
        denial = Denial(ErrorCode.UNAUTHENTICATED, holder.key_id)
        await audit(runtime, holder.replace(key_id=None), KEY_USE, [denial])


async def engram_itself(runtime: Runtime, workspace_id: str) -> Caller:
    """The caller of scheduled work. It is an agent, so it can't review or confirm."""
    state = await workspaces.get(runtime.graph(workspace_id, runtime.database.run_on_leader))
    if state is None:
        raise NotFound("There is no such workspace.", field="workspace")
    actor = Actor(
        key_id=None,
        workspace=state.workspace,
        policy=state.policy,
        principal=ENGRAM,
        own_role=Role.OWNER,
    )
    return Caller(runtime, actor)


def operation(
    name: str, capability: Capability
) -> Callable[
    [Callable[Concatenate[Caller, P], Awaitable[T]]],
    Callable[Concatenate[Caller, P], Coroutine[Any, Any, T]],
]:
    """Declare an operation. Its arguments are validated against their annotations."""
    return partial(_declare, Operation(name, capability), in_transaction=False)


def transaction(
    name: str, capability: Capability
) -> Callable[
    [Callable[Concatenate[Change, P], Awaitable[T]]],
    Callable[Concatenate[Caller, P], Coroutine[Any, Any, T]],
]:
    """Declare an operation whose whole body is one `Caller.transact`."""
    return partial(_declare, Operation(name, capability), in_transaction=True)


def _declare(
    declared: Operation, body: Callable[..., Awaitable[Any]], *, in_transaction: bool
) -> Any:
    OPERATIONS[declared.name] = declared
    signature = inspect.signature(body)
    annotations = get_type_hints(body, include_extras=True)
    parsers = {name: parser_for(name, annotations[name]) for name in list(signature.parameters)[1:]}

    @wraps(body)
    async def run(outer: Caller, /, *positional: Any, **named: Any) -> Any:
        caller = replace(outer, operation=declared)
        _, *given = signature.bind(caller, *positional, **named).arguments.items()
        try:
            with _observed(declared.name):
                declared.authorize(caller.actor)
                arguments = {name: parsers[name](value) for name, value in given}
                if in_transaction:
                    return await caller._transact(partial(body, **arguments))
                return await body(caller, **arguments)
        except EngramError as error:
            # When one operation runs another, the denial is recorded once, for the outer.
            if declared.is_audited and outer.operation is None:
                denials = denials_among([error], target_among(dict(given)))
                await caller.audit_denials(declared.name, denials)
            raise

    return run


@contextmanager
def _observed(name: str) -> Iterator[None]:
    logs.request_info().operations.add(name)
    try:
        with metrics.OPERATION_SECONDS.labels(name).time():
            yield
    except Exception as error:
        code = error.code if isinstance(error, EngramError) else EngramError.code
        metrics.OPERATION_ERRORS.labels(name, code).inc()
        logs.request_info().error = code
        raise
