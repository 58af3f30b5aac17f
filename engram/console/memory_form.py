"""A memory as the fields of a form, and back."""

import csv
from typing import Any

from starlette.responses import Response

from engram.console.page_request import PageRequest
from engram.domain.errors import InvalidInput, NotFound
from engram.domain.ids import is_id
from engram.domain.knowledge.entities import EntityRef, is_named
from engram.domain.knowledge.entity_resolver import only
from engram.domain.memories.drafts import MemoryDraft, MemoryEdit
from engram.domain.memories.memory import Memory, Written
from engram.domain.values import normalise
from engram.service.knowledge import entities
from engram.service.memories import reading

_EDITABLE = ("title", "content", "kind", "weight", "enforcement", "validUntil", "tags", "entities")


def draft_from(request: PageRequest) -> MemoryDraft:
    fields = request.posted.filled(*_EDITABLE, "memoryClass", "sensitive", "propose")
    return MemoryDraft.parse({"content": ""} | _with_lists(fields, {}))


async def edit_from(request: PageRequest, id: str) -> MemoryEdit:
    """Only what the person changed, because a form can't hold every value exactly."""
    memory, posted = await memory_for(request, id), request.posted
    changed = {
        name: posted[name] or ("" if name in ("content", "kind", "tags", "entities") else None)
        for name in _EDITABLE
        if name in posted.sent and not posted.is_as_shown(name)
    }
    attached = {entity.name: entity.id for entity in memory.listed_entities}
    edit = MemoryEdit.parse(_with_lists(changed, attached))
    for end in memory.ends:
        if edit.entities is not None and not is_named(end, edit.entities):
            what = "one end of this relation" if memory.relation_type else "this fact’s subject"
            problem = f"{end.name} is {what}, and must stay. If that is wrong, archive the memory."
            raise InvalidInput(f"entities: {problem}", field="entities")
    return edit


async def memory_for(request: PageRequest, id: str) -> Memory:
    if memory := await reading.get(request.caller, id):
        return memory
    raise NotFound("There is no such memory. It may have been erased.")


def report(request: PageRequest, written: Written, success: str, then: str = "") -> Response:
    """Say `success`, and whatever went otherwise than the person may expect."""
    memory = written.memory
    cautions = [written.warning or ""]
    if memory.proposal:
        success = f"It waits for an admin's review. {memory.proposal.reason}"
    elif not memory.is_valid_at(request.caller.now()):
        reason = "has expired" if memory.is_expired(request.caller.now()) else "is not valid yet"
        cautions.append(f"It {reason}, so agents don’t get it.")
    if written.redacted:
        cautions.append(f"Secrets were taken out: {', '.join(written.redacted)}.")
    return request.done(success, then, caution=" ".join(filter(None, cautions)))


async def entity_id(
    request: PageRequest, name_or_id: str, field: str, *, whole: bool = False
) -> str:
    """With `whole`, a part of a name is not enough."""
    if is_id(typed := name_or_id.strip()):
        return typed
    found = (await entities.find(request.caller, EntityRef.parse({"name": typed}))).candidates
    named = [entity for entity in found if normalise(typed) in map(normalise, entity.names)]
    if entity := only(named or found, field):
        if named or not whole:
            return entity.id
        raise NotFound(f"{field}: none has this name. Do you mean {entity.name}?", field=field)
    raise NotFound(f"{field}: none has this name", field=field)


def _entity_reference(name_or_id: str) -> dict[str, str]:
    return {"id" if is_id(name_or_id) else "name": name_or_id}


def _with_lists(fields: dict[str, Any], entity_ids: dict[str, str]) -> dict[str, Any]:
    lists: dict[str, list[Any]] = {
        name: _items(fields[name], name) for name in fields.keys() & {"tags", "entities"}
    }
    if names := lists.get("entities"):
        lists["entities"] = [_entity_reference(entity_ids.get(name, name)) for name in names]
    return fields | lists


def _items(text: str, field: str) -> list[str]:
    """The reverse of `template_filters.listed`."""
    try:
        [items] = csv.reader([text.strip()], skipinitialspace=True, strict=True)
    except csv.Error:
        problem = 'put quotes around a whole name, with the comma right after: "Acme, Inc.", Oslo'
        raise InvalidInput(f"{field}: {problem}", field=field) from None
    return [item.strip() for item in items if item.strip()]
