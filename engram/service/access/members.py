"""Members and their keys."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from engram.domain.access.end_users import UserId
from engram.domain.access.permissions import (
    ENGRAM,
    Capability,
    Key,
    Member,
    Principal,
    PrincipalKind,
    Role,
    new_secret,
)
from engram.domain.audit.chain import changed
from engram.domain.errors import InvalidInput, InvalidState, NotFound
from engram.domain.ids import new_id
from engram.domain.pages import DEFAULT_PAGE_SIZE, Cursor, Page, PageSize, page_of, read_cursor
from engram.domain.values import Id, Input, Moment, Name
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.store.access import members

_POSITION: TypeAdapter[str] = TypeAdapter(Id)


class MemberDraft(Input):
    name: Name
    kind: PrincipalKind = PrincipalKind.USER
    role: Role = Role.MEMBER


class KeyDraft(Input):
    principal: Id
    on_behalf_of: Id | None = None
    user: UserId | None = None
    data_rights: bool = False
    name: Name | None = None
    expires_at: Moment | None = None


class IssuedKey(NamedTuple):
    key: Key
    secret: str


@operation("member.list", Capability.INSPECT)
async def list_members(caller: Caller, with_removed: bool = False) -> list[Member]:
    return await members.list_members(caller.graph, with_removed=with_removed)


@operation("principal.get", Capability.READ)
async def principals(caller: Caller, ids: Sequence[Id]) -> dict[str, Principal]:
    found = await members.principals(caller.graph, ids)
    return {ENGRAM.id: ENGRAM} | {id: member.principal for id, member in found.items()}


@operation("memory.authors", Capability.READ)
async def authors(caller: Caller) -> list[Principal]:
    """All who wrote a memory of any status, whether or not they are still members."""
    return await members.authors(caller.graph)


@transaction("member.add", Capability.ADMINISTER)
async def add(change: Change, draft: MemberDraft) -> Member:
    change.actor.require_rank_of(draft.role)
    return await add_member(change, Principal(id=new_id("prn"), **dict(draft)), draft.role)


@transaction("member.set_role", Capability.ADMINISTER)
async def set_role(change: Change, id: Id, role: Role) -> Member:
    change.actor.require_rank_of(role)
    member = await manageable(change, id, "id")
    return await _save(change, member, member.replace(role=role))


@transaction("member.remove", Capability.ADMINISTER)
async def remove(change: Change, id: Id) -> Member:
    """Their keys end, and so do those of agents that act for them. Their memories stay."""
    member = await manageable(change, id, "id")
    await members.revoke_keys(change.graph, id, change.now)
    return await _save(change, member, member.replace(removed_at=change.now))


@operation("key.list", Capability.INSPECT)
async def keys(
    caller: Caller,
    first: PageSize = DEFAULT_PAGE_SIZE,
    after: Cursor | None = None,
    newest_first: bool = False,
    with_revoked: bool = True,
) -> Page[Key]:
    read_page = members.newest_keys if newest_first else members.oldest_keys
    position = read_cursor(after, _POSITION)
    found = await read_page(caller.graph, position, first + 1, with_revoked=with_revoked)
    return page_of(found, first, lambda key: key.id)


@operation("key.list", Capability.INSPECT)
async def keys_by_id(caller: Caller, ids: Sequence[Id]) -> dict[str, Key]:
    return {key.id: key for key in await members.keys(caller.graph, *ids)} if ids else {}


@operation("key.count", Capability.INSPECT)
async def count_keys(caller: Caller) -> int:
    return await members.count_keys(caller.graph)


@transaction("key.create", Capability.ADMINISTER)
async def create_key(change: Change, draft: KeyDraft) -> IssuedKey:
    holder = (await manageable(change, draft.principal, "principal")).principal
    human = None
    if draft.on_behalf_of:
        human = (await manageable(change, draft.on_behalf_of, "onBehalfOf")).principal
        if (holder.kind, human.kind) != (PrincipalKind.AGENT, PrincipalKind.USER):
            raise InvalidInput("onBehalfOf: only an agent acts for a human", field="onBehalfOf")
    if draft.expires_at and draft.expires_at <= change.now:
        raise InvalidInput("expiresAt: must be in the future", field="expiresAt")
    terms = draft.model_dump(include={"user", "data_rights", "name", "expires_at"})
    return await issue_key(change, holder, human, **terms)


@transaction("key.revoke", Capability.ADMINISTER)
async def revoke_key(change: Change, id: Id) -> Key:
    found = await members.keys(change.graph, id)
    if not found:
        raise NotFound("id: there is no such key", field="id")
    [key] = found
    change.alters_access = True
    if key.revoked_at:
        return key
    holder = await manageable(change, key.principal.id, "id")
    await members.revoke_keys(change.graph, id, change.now)
    if is_owner(holder):
        await _require_owner_with_key(change, "Create another key for an owner first.")
    change.audit(id)
    return key.replace(revoked_at=change.now)


async def add_member(change: Change, principal: Principal, role: Role) -> Member:
    member = Member(principal=principal, role=role, created_at=change.now)
    await members.save_member(change.graph, member)
    change.audit(principal.id, action="member.add", details={"role": role.value})
    return member


async def issue_key(
    change: Change,
    holder: Principal,
    on_behalf_of: Principal | None = None,
    **terms: Any,
) -> IssuedKey:
    """`terms` are further fields of the `Key`."""
    key = Key(
        id=new_id("key"),
        principal=holder,
        on_behalf_of=on_behalf_of,
        created_at=change.now,
        **terms,
    )
    secret = new_secret()
    await members.create_key(change.graph, key, secret)
    flags = {"boundToUser": key.user is not None, "dataRights": key.data_rights}
    change.audit(
        key.id,
        action="key.create",
        details={name: True for name, is_set in flags.items() if is_set},
    )
    return IssuedKey(key, secret)


def is_owner(member: Member) -> bool:
    return member.role is Role.OWNER and member.principal.kind is PrincipalKind.USER


async def manageable(change: Change, id: str, field: str) -> Member:
    member = (await members.principals(change.graph, [id])).get(id)
    if member is None or member.removed_at:
        raise NotFound(f"{field}: there is no such member", field=field)
    change.actor.require_rank_of(member.role)
    return member


async def _save(change: Change, before: Member, member: Member) -> Member:
    change.alters_access = True
    await members.save_member(change.graph, member)
    if is_owner(before):
        await _require_owner_with_key(change, "Add another owner, and give them a key, first.")
    change.audit(member.principal.id, details=changed({"role": before.role}, {"role": member.role}))
    return member


async def _require_owner_with_key(change: Change, advice: str) -> None:
    if not await members.has_owner_with_key(change.graph, change.now):
        raise InvalidState(f"That would leave no owner who can get in. {advice}", field="id")
