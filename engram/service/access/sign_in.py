"""Signs people in to the console. A browser never holds the key itself."""

import secrets
from datetime import datetime, timedelta

from engram.domain.access.permissions import Capability
from engram.domain.errors import Unauthenticated
from engram.service.change import Change
from engram.service.gate import Caller, transaction
from engram.service.runtime import Runtime
from engram.store.access import sign_ins
from engram.store.access.sign_ins import SignInKind

LIFETIMES = {SignInKind.LINK: timedelta(hours=1), SignInKind.COOKIE: timedelta(hours=12)}
_ENDED = {
    SignInKind.LINK: "This link has been used or has expired. Run `engram console` for a new one.",
    SignInKind.COOKIE: "Your sign-in has ended. Sign in again.",
}


@transaction("sign_in.create", Capability.SIGN_IN)
async def create(change: Change, kind: SignInKind) -> str:
    return await _issue(change, kind)


async def new_cookie(caller: Caller) -> str:
    return await create(caller, SignInKind.COOKIE)


async def new_link(caller: Caller) -> str:
    """A path on the server that signs its first visitor in as the caller."""
    return f"/login?link={await create(caller, SignInKind.LINK)}"


async def holder_of_link(runtime: Runtime, link: str) -> Caller:
    return await _holder_of(runtime, link, SignInKind.LINK)


async def trade_link(caller: Caller, link: str) -> str:
    """Trade a link for a cookie, under the workspace's lock so that only one visitor can."""

    async def trade(change: Change) -> str:
        if not await sign_ins.delete(change.graph, link):
            raise Unauthenticated(_ENDED[SignInKind.LINK])
        return await _issue(change, SignInKind.COOKIE)

    return await caller.transact_as("sign_in.follow_link", trade)


async def resume(runtime: Runtime, cookie: str) -> Caller:
    """Asks the database every time, so a revoked key or a changed role takes effect at once."""
    return await _holder_of(runtime, cookie, SignInKind.COOKIE)


async def end(caller: Caller, cookie: str) -> datetime | None:
    """Returns when it would have ended, unless it has already."""

    async def forget(change: Change) -> datetime | None:
        change.audit(change.actor.key_id)
        return await sign_ins.delete(change.graph, cookie)

    return await caller.transact_as("sign_in.end", forget)


async def move(caller: Caller, cookie: str, there: Caller) -> str:
    """The new cookie ends when the old one would have, so nobody stays in by switching."""
    if not (expires_at := await end(caller, cookie)):
        raise Unauthenticated(_ENDED[SignInKind.COOKIE])
    return await there.transact_as(
        "sign_in.create", lambda change: _issue(change, SignInKind.COOKIE, expires_at)
    )


async def _issue(change: Change, kind: SignInKind, expires_at: datetime | None = None) -> str:
    secret, expires_at = secrets.token_hex(24), expires_at or change.now + LIFETIMES[kind]
    await sign_ins.delete_expired(change.graph, change.now)
    await sign_ins.create(change.graph, secret, kind, change.actor.key_id, expires_at)
    change.audit(change.actor.key_id)
    return secret


async def _holder_of(runtime: Runtime, secret: str, kind: SignInKind) -> Caller:
    if actor := await sign_ins.actor(runtime.database, secret, kind, runtime.clock()):
        return Caller(runtime, actor)
    raise Unauthenticated(_ENDED[kind])
