"""`engram serve`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engram.cli.shell import set_variable
from engram.credentials import FILE_NAME, default_data_dir

if TYPE_CHECKING:
    from engram.server.startup import Server
    from engram.service.settings import Settings

OwnDataDir = Annotated[
    Path | None,
    typer.Option(
        help="Where data and credentials are kept.", show_default="the user's data folder"
    ),
]


def serve(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[int | None, typer.Option(help="The port.", show_default="8765")] = None,
    workers: Annotated[
        int | None, typer.Option(help="How many processes serve requests.", show_default="1")
    ] = None,
    data_dir: OwnDataDir = None,
    demo: Annotated[
        bool | None, typer.Option("--demo", help="Add a workspace of made-up memories to look at.")
    ] = None,
) -> None:
    """Run the server, with a private Neo4j unless NEO4J_URI names another."""
    try:
        from engram.server import launch

        settings = load_settings(
            host=host, port=port, workers=workers, data_dir=data_dir, demo=demo
        )
        typer.echo("Starting Engram...")
        launch.run(settings, announce=_welcome)
    except KeyboardInterrupt:
        typer.echo("Engram has stopped.")


def load_settings(**flags: Any) -> "Settings":
    """The environment's settings, overridden by the flags that were given."""
    from engram.service.settings import read_settings

    return read_settings(**{name: value for name, value in flags.items() if value is not None})


def _welcome(server: "Server", console_path: str) -> None:
    data_dir = server.runtime.settings.server.data_dir
    if server.is_beyond_loopback:
        typer.echo(
            "Warning: other machines can reach this server, and it speaks plain HTTP. Put a proxy "
            "with TLS in front of it, or keys and memories can be read on the network.",
            err=True,
        )
    typer.echo(f"Engram is ready at {server.url}")
    typer.echo(f"  GraphQL   {server.url}/graphql")
    typer.echo(f"  MCP       {server.url}/mcp")
    typer.echo(f"  Console   {server.url}{console_path}")
    if server.credentials:
        typer.echo(f"  Keys      {data_dir / FILE_NAME}")
        _suggest(data_dir)


def _suggest(data_dir: Path) -> None:
    typer.echo("\nTry this in another terminal:")
    if data_dir != default_data_dir() or "ENGRAM_DATA_DIR" in os.environ:
        typer.echo(f"  {set_variable('ENGRAM_DATA_DIR', str(data_dir.resolve()))}")
    typer.echo('  engram remember "Deploys are frozen on Fridays."')
    typer.echo('  engram recall "When must we not ship?"\n')
