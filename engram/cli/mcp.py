"""`engram mcp`."""

import json
import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from engram.cli.hook import ENGRAM
from engram.cli.options import DataDir, Key, Url
from engram.cli.shell import command_line
from engram.client.apps.repository import product_of
from engram.client.connection import locate
from engram.client.tools.tool import ToolOptions, ToolSet
from engram.client.transport.locating import key_in
from engram.credentials import default_data_dir

Host = Literal["claude-code", "claude-desktop", "cursor"]
Tools = Annotated[ToolSet, typer.Option(help="Which tools to offer. A coding agent needs fewer.")]
Product = Annotated[
    str | None,
    typer.Option(
        envvar="ENGRAM_PRODUCT",
        help="A product, such as a repository, whose memories the tools read and write.",
    ),
]
User = Annotated[
    str | None,
    typer.Option(help="Act for this end user: read what is shared or theirs, and write as theirs."),
]

_WHERE = {
    "claude-desktop": "claude_desktop_config.json (Settings, Developer, Edit Config)",
    "cursor": "~/.cursor/mcp.json",
}

mcp = typer.Typer()


@mcp.callback(invoke_without_command=True)
def serve(
    context: typer.Context,
    tools: Tools = "all",
    product: Product = None,
    repository: Annotated[
        Path | None, typer.Option(help="Without --product, use that of this folder's repository.")
    ] = None,
    user: User = None,
    url: Url = None,
    key: Key = None,
    key_file: Annotated[Path | None, typer.Option(help="A file that holds your key.")] = None,
    data_dir: DataDir = None,
) -> None:
    """Serve MCP over stdio, as the local agent by default. `setup` makes an app run this."""
    if context.invoked_subcommand is None:
        import asyncio

        from engram.client.mcp import serve_stdio

        product = product or (product_of(repository) if repository else None)
        connection = locate(url, key or key_in(key_file), data_dir)
        asyncio.run(serve_stdio(connection, ToolOptions(tools, product, user)))
    elif user is not None:  # Ignoring it would set up an app that reads every user's memories.
        raise typer.BadParameter("must come after `config APP`", param_hint="--user")


@mcp.command()
def config(
    app: Annotated[Host, typer.Argument(help="The app to connect.")],
    tools: Tools = "all",
    product: Product = None,
    user: User = None,
    url: Url = None,
    key: Key = None,
    data_dir: DataDir = None,
) -> None:
    """Print the configuration for Claude Code, Claude Desktop or Cursor."""
    options = ToolOptions(tools, product, user)
    env = _environment(url, key, data_dir)
    command = [*ENGRAM, "mcp"]
    command += [f"--tools={tools}"] if tools != "all" else []
    command += [f"--product={options.product}"] if options.product else []
    command += [f"--user={options.user}"] if options.user else []
    if app == "claude-code":
        variables = [f"--env={name}={value}" for name, value in env.items()]
        typer.echo("Run this:", err=True)
        adding = ["claude", "mcp", "add", "engram", "--scope", "user", *variables]
        typer.echo(command_line([*adding, "--", *command]))
    else:
        server = {"command": command[0], "args": command[1:], "env": env}
        typer.echo(f"Add this to {_WHERE[app]}:", err=True)
        typer.echo(json.dumps({"mcpServers": {"engram": server}}, indent=2))


def _environment(url: str | None, key: str | None, data_dir: Path | None) -> dict[str, str]:
    """For the local server it names the data folder, so that the key is copied nowhere."""
    found = locate(url, key, data_dir)
    if key or os.environ.get("ENGRAM_KEY"):
        return {"ENGRAM_URL": found.url, "ENGRAM_KEY": found.key}
    return {"ENGRAM_DATA_DIR": str((data_dir or default_data_dir()).resolve())}
