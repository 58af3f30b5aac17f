"""`engram serve`."""

import asyncio
import logging
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engram.credentials import FILE_NAME

if TYPE_CHECKING:
    from engram.server import Server
    from engram.service.settings import Settings

DataDir = Annotated[
    Path | None,
    typer.Option(
        help="Where data and credentials are kept.", show_default="the user's data folder"
    ),
]


def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on.")] = None,
    port: Annotated[int | None, typer.Option(help="The port.", show_default="8765")] = None,
    data_dir: DataDir = None,
) -> None:
    """Run the server, with a private Neo4j unless NEO4J_URI names another."""
    from engram.server import with_database

    logging.basicConfig(level=logging.WARNING)
    # Unwinding, where the default would be to die, is what stops the private Neo4j.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with with_database(load_settings(host=host, port=port, data_dir=data_dir)) as settings:
            asyncio.run(_serve(settings))
    except KeyboardInterrupt:
        typer.echo("Engram has stopped.")


def load_settings(**flags: Any) -> "Settings":
    """The environment's settings, overridden by the flags that were given."""
    from engram.service.settings import ServerSettings, Settings

    given = {name: value for name, value in flags.items() if value is not None}
    return Settings(server=ServerSettings(**given))


async def _serve(settings: "Settings") -> None:
    from engram.server import open_server

    async with open_server(settings) as server:
        _welcome(server)
        await server.run()


def _welcome(server: "Server") -> None:
    data_dir = server.runtime.settings.server.data_dir
    typer.echo(f"Engram is ready at {server.url}")
    typer.echo(f"  GraphQL   {server.url}/graphql")
    if server.credentials:
        typer.echo(f"  Keys      {data_dir / FILE_NAME}")
