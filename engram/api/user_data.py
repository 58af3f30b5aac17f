"""All that is held for an end user, as a file to hand to them."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from engram.api.authentication import caller_of
from engram.service.access import end_users

FILE_NAME = "user-data.json"


async def download(request: Request) -> Response:
    caller = await caller_of(request)
    user = request.query_params.get("user", caller.actor.user or "")
    headers = {
        "Content-Disposition": f'attachment; filename="{FILE_NAME}"',
        "Cache-Control": "no-store",
    }
    document = await end_users.download(caller, user)
    return Response(document, headers=headers, media_type="application/json")


routes = [Route("/api/user-data", download)]
