"""The options of every command that talks to a server."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from engram.cli.output import Answer, show, show_as_json
from engram.client.clients import Engram, Unpooled
from engram.client.connection import Connection, locate
from engram.domain.errors import EngramError

_PANEL = "Connection"

Url = Annotated[
    str | None,
    typer.Option(
        help="The server.", show_default="ENGRAM_URL, or the local one", rich_help_panel=_PANEL
    ),
]
Key = Annotated[
    str | None,
    typer.Option(
        help="Your key.", show_default="ENGRAM_KEY, or the local one", rich_help_panel=_PANEL
    ),
]
DataDir = Annotated[
    Path | None,
    typer.Option(
        help="The local server's data folder.",
        show_default="ENGRAM_DATA_DIR, or the user's",
        rich_help_panel=_PANEL,
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Answer in JSON, for programs.")]


def connection(url: str | None, key: str | None, data_dir: Path | None) -> Connection:
    """A person types the command, so the local key is the owner's."""
    return locate(url, key, data_dir, as_owner=True)


def open_client(found: Connection) -> Engram:
    return Unpooled(found.url, found.key, retries=1)


def printing_answer(work: Callable[[], Answer], as_json: bool) -> None:
    """Print the answer. A program that asks for JSON also gets an error as JSON."""
    try:
        answer = work()
    except EngramError as error:
        if not as_json:
            raise
        problem = {"code": error.code, "message": error.message, "field": error.field}
        show_as_json({"error": problem}, err=True)
        raise typer.Exit(1) from None
    show(answer, as_json)


def remote(command: Callable[..., Answer]) -> Callable[..., None]:
    """Give a command the connection options and `--json`, and a client as its first argument."""

    def run(
        *,
        as_json: AsJson = False,
        url: Url = None,
        key: Key = None,
        data_dir: DataDir = None,
        **arguments: Any,
    ) -> None:
        def ask() -> Answer:
            with open_client(connection(url, key, data_dir)) as engram:
                return command(engram, **arguments)

        printing_answer(ask, as_json)

    _, *own = inspect.signature(command).parameters.values()
    *shared, _ = inspect.signature(run).parameters.values()
    signature = inspect.Signature([*own, *shared])
    run.__dict__["__signature__"] = signature
    run.__annotations__ = command.__annotations__ | run.__annotations__
    return wraps(command, assigned=("__name__", "__doc__"))(run)
