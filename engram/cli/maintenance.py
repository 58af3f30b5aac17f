"""Commands for whoever runs the server. They work on its data folder, and need no key."""

import json
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engram.cli.options import AsJson
from engram.cli.serve import OwnDataDir, load_settings
from engram.credentials import Credentials

if TYPE_CHECKING:
    from engram.maintenance.doctor import Finding

encryption = typer.Typer(help="Manage the keys of sensitive values.", no_args_is_help=True)


def backup(
    file: Annotated[Path, typer.Argument(help="The ZIP file to write.")],
    data_dir: OwnDataDir = None,
) -> None:
    """Copy a stopped server's database, credentials and encryption keys into one file."""
    from engram.maintenance import backups

    backups.back_up(load_settings(data_dir=data_dir), file)
    typer.echo(f"Wrote {file}. It holds every memory and your keys, so keep it private.")


def restore(
    file: Annotated[
        Path, typer.Argument(help="A file from `engram backup`.", exists=True, dir_okay=False)
    ],
    data_dir: OwnDataDir = None,
) -> None:
    """Fill an empty data folder from a backup."""
    from engram.maintenance import backups

    settings = load_settings(data_dir=data_dir)
    backups.restore(settings, file)
    typer.echo(f"Restored into {settings.server.data_dir}. Start `engram serve` on that folder.")


def browser(
    query: Annotated[
        str, typer.Argument(help="The starter query: rules, entity, history or backlog.")
    ] = "rules",
    open_page: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the link in a web browser.")
    ] = True,
    data_dir: OwnDataDir = None,
) -> None:
    """Open Neo4j Browser on a starter query, and give its user and password."""
    import webbrowser

    from engram.maintenance.browser import FOLDER, browser_link, starter_query, usual_address

    settings = load_settings(data_dir=data_dir)
    text = starter_query(query, Credentials.read(settings.server.data_dir))
    if uri := settings.database.uri:
        typer.echo(f"Neo4j     {uri}")
        typer.echo(f"Browser   {usual_address(uri)} (its usual place; your server's may differ)")
        typer.echo(f"User      {settings.database.username}, with the password in NEO4J_PASSWORD")
        typer.echo(f"Style     Drop {FOLDER / 'style.grass'} on the page.\n\n{text}")
    else:
        link = browser_link(settings, text)
        typer.echo(f"{link.url}\n\nUser      {link.username}\nPassword  {link.password}")
        if open_page:
            webbrowser.open(link.url)
    typer.echo("\nThe database shows every workspace, and bypasses Engram's roles and audit log.")


def doctor(
    data_dir: OwnDataDir = None,
    as_json: AsJson = False,
) -> None:
    """Check the settings, Java, Neo4j, indexes, keys and models, and say how to mend each."""
    import asyncio

    from engram.maintenance.doctor import Doctor

    findings: list[Finding] = []

    def report(finding: "Finding") -> None:
        findings.append(finding)
        if not as_json:
            mark = typer.style("ok  ", "green") if finding.ok else typer.style("FAIL", "red")
            detail = textwrap.indent(finding.detail, " " * 23).lstrip()
            typer.echo(f"{mark}  {finding.check:17}{detail}")

    asyncio.run(Doctor(report).run(lambda: load_settings(data_dir=data_dir)))
    if as_json:
        typer.echo(json.dumps([asdict(finding) for finding in findings], indent=2))
    if not all(finding.ok for finding in findings):
        raise typer.Exit(1)


def reembed(data_dir: OwnDataDir = None) -> None:
    """Move a stopped server's store to the embedding model that the settings name."""
    import asyncio

    from engram.maintenance import reembedding
    from engram.maintenance.connection import reach_database

    with reach_database(load_settings(data_dir=data_dir)) as settings:
        typer.echo(asyncio.run(reembedding.reembed(settings)))


@encryption.command()
def rotate(data_dir: OwnDataDir = None) -> None:
    """Encrypt every sensitive value under a new key. Servers may go on running."""
    import asyncio

    from engram.maintenance import rotation
    from engram.maintenance.connection import reach_database

    with reach_database(load_settings(data_dir=data_dir)) as settings:
        count = asyncio.run(rotation.rotate(settings))
    typer.echo(
        f"Values moved to the newest key: {count}. Older keys are kept: remove them once no copy "
        "of the database needs them."
    )
