"""`engram console`."""

from typing import Annotated

import typer

from engram.cli.options import DataDir, Key, Url, connection, open_client
from engram.credentials import Credentials, default_data_dir
from engram.domain.errors import SetupError


def console(
    demo: Annotated[bool, typer.Option("--demo", help="Sign in to the demo workspace.")] = False,
    url: Url = None,
    key: Key = None,
    data_dir: DataDir = None,
) -> None:
    """Print a link that signs you in to the web console. It works once, within an hour."""
    if demo:
        local = Credentials.read(data_dir or default_data_dir())
        if local is None or local.demo_key is None:
            raise SetupError("There is no demo workspace. Create it with `engram serve --demo`.")
        url, key = local.url, local.demo_key
    server = connection(url, key, data_dir)
    with open_client(server) as engram:
        answer = engram.graphql("mutation { signInLinkCreate { path } }")
    typer.echo(server.url + answer["signInLinkCreate"]["path"])
