"""GraphiQL, served from this machine alone."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

PAGE_FILES = Path(__file__).with_name("static")
_LIBRARIES = ("graphene_django_graphiql_static", "static/graphene_django_graphiql_static")
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


async def page(request: Request) -> FileResponse:
    return FileResponse(PAGE_FILES / "index.html", headers={"Content-Security-Policy": _POLICY})


routes: list[BaseRoute] = [
    Route("/graphql", page),
    Mount("/graphiql", StaticFiles(directory=PAGE_FILES, packages=[_LIBRARIES])),
]
