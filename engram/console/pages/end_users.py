"""End users: the list, and all that is held for one."""

from starlette.responses import Response

from engram.api.user_data import FILE_NAME
from engram.console.page_request import NO_ITEMS, PageRequest, download, page
from engram.console.template_filters import counted
from engram.domain.access.permissions import Capability
from engram.service.access import end_users


async def browse(request: PageRequest) -> Response:
    found, search = NO_ITEMS, request.query["search"].strip() or None
    with request.showing_errors():
        found = await end_users.page(request.caller, search, after=request.after)
    return await request.show("end_users.html", page=found)


async def show(request: PageRequest) -> Response:
    caller, user = request.caller, request.query["id"]
    return await request.show(
        "end_user.html",
        data=await end_users.data(caller, user),
        memories=await end_users.memories_of(caller, user, after=request.after),
    )


async def download_data(request: PageRequest) -> Response:
    document = await end_users.download(request.caller, request.query["id"])
    return download([document], FILE_NAME, "application/json")


async def erase(request: PageRequest) -> Response:
    erased = (await end_users.erase(request.caller, request.query["id"])).erased
    memories = counted(erased.memories, "memory", "memories")
    entities = counted(erased.entities, "entity", "entities")
    return request.done(f"Erased the user's data, with {memories} and {entities}.", "/users")


# The id is in the query, because it may hold a slash or be "..".
routes = [
    page("/users", browse, Capability.READ_USER),
    page("/user", show, Capability.READ_USER, download=download_data, erase=erase),
]
