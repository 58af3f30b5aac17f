"""All of the console's routes."""

from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from engram.console.pages import (
    audit,
    end_users,
    entities,
    memories,
    memory,
    overview,
    recall,
    review,
    settings,
    sign_in,
    single_sign_on,
    transfer,
    undo,
    webhooks,
)

# `memories` comes before `memory`, so that /memories/new is not taken for an id.
_SUBJECTS = (
    sign_in,
    single_sign_on,
    overview,
    review,
    memories,
    memory,
    entities,
    end_users,
    recall,
    audit,
    undo,
    transfer,
    settings,
    webhooks,
)

routes: list[BaseRoute] = [
    *(route for subject in _SUBJECTS for route in subject.routes),
    Mount("/assets", StaticFiles(packages=[("engram.console", "static")])),
]
