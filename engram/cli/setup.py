"""`engram setup`."""

import hashlib
import os
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from platformdirs import user_config_path

from engram.cli import hook as hook_command
from engram.cli.hook import ENGRAM
from engram.cli.options import DataDir, Key, Url
from engram.cli.shell import command_line
from engram.client.apps import locations
from engram.client.apps.events import EVENTS, Moment
from engram.client.apps.locations import App, Locations
from engram.client.apps.settings import names_a_server, with_hooks, with_server
from engram.client.apps.settings_file import SettingsFile
from engram.client.connection import Connection, locate
from engram.credentials import Credentials, default_data_dir, write_secret_file
from engram.domain.errors import InvalidInput, SetupError


def setup(
    app: Annotated[App, typer.Argument(help="The app to connect.")],
    project: Annotated[
        bool, typer.Option("--project", help="For the current folder only, and not for the user.")
    ] = False,
    product: Annotated[
        str | None,
        typer.Option(help="The scope to read and write.", show_default="each repository's name"),
    ] = None,
    learn: Annotated[
        bool, typer.Option("--learn", help="Send finished sessions to the server, to learn from.")
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take Engram out again.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")] = False,
    url: Url = None,
    key: Key = None,
    data_dir: DataDir = None,
) -> None:
    """Give an app Engram's tools, and hooks that bring it memory unasked."""
    if learn and Moment.END not in EVENTS.get(app, {}).values():
        raise InvalidInput(f"--learn: {app} has no hook for the end of a session.")
    if product is not None and not product.strip():
        raise InvalidInput("--product: must not be empty.")
    where = locations.of_project(app, Path.cwd()) if project else locations.of_user(app)
    key_file = _key_file(where)
    remote = None if remove else _remote(url, key, data_dir)
    shared = [f"--data-dir={(data_dir or default_data_dir()).resolve()}"]
    shared += [f"--product={product}"] if product else []
    if remote:
        shared += [f"--url={remote.url}", f"--key-file={key_file}"]

    try:
        if not (remove or remote or url or data_dir):
            _require_local(app, where, key_file)
        changed = _changed_files(app, where, None if remove else shared, learn)
        for file in changed:
            typer.echo("\n".join([typer.style(str(file.path), bold=True), *file.difference(), ""]))
        if dry_run:
            typer.echo("This was a dry run. Nothing was changed.")
            return
        if remote:
            write_secret_file(key_file, remote.key)
        for file in changed:
            file.save()
        if not remote:
            key_file.unlink(missing_ok=True)
    except OSError as error:
        raise SetupError(f"{error.filename}: {error.strerror}") from None

    if remove:
        typer.echo("Removed." if changed else f"Engram was not set up in {where.servers}.")
        return
    typer.echo(f"Done. Restart {app} to use it." if changed else "It was set up already.")
    if remote:
        typer.echo(f"The key is in {key_file}, which only you can read.")
    elif not Credentials.read(data_dir or default_data_dir()):
        typer.echo("No server has run here yet. Start one with `engram serve`.")
    if changed and project:
        typer.echo("These files hold no key, but their paths work only on this machine.")
    if changed and app == "codex":
        typer.echo("Codex runs a new hook only after you have trusted it, with /hooks.")


def hook(arguments: Annotated[list[str], typer.Argument(metavar="APP")]) -> None:
    """Answer an app's event with memory. `setup` makes the app run this."""
    hook_command.main(arguments)


def _remote(url: str | None, key: str | None, data_dir: Path | None) -> Connection | None:
    """None for the local server, whose key stays in its data folder."""
    has_key = key or os.environ.get("ENGRAM_KEY")
    if not (has_key or url or os.environ.get("ENGRAM_URL")):
        return None
    found = locate(url, key, data_dir)
    return found if has_key else None


def _require_local(app: App, where: Locations, key_file: Path) -> None:
    """To run it again for another option must neither change the server nor delete the key."""
    if SettingsFile(where.servers).parsed(partial(names_a_server, app)):
        key_is = f" Its key is in {key_file}." if key_file.exists() else ""
        raise SetupError(
            f"{where.servers} names a server or a key for Engram, so nothing was changed.{key_is} "
            "Give --url and --key again or, to use the local server, run this with --remove first."
        )


def _key_file(where: Locations) -> Path:
    """Each set-up has its own, so that removing one breaks no other."""
    name = hashlib.sha256(os.fsencode(where.servers)).hexdigest()[:16]
    return user_config_path("engram", appauthor=False) / "keys" / name


def _changed_files(
    app: App, where: Locations, options: list[str] | None, learn: bool
) -> list[SettingsFile]:
    """With no options, Engram is taken out."""
    files = {path: SettingsFile(path) for path in where if path}
    server = [*ENGRAM, "mcp", *_for_coding(app), *options] if options else None
    files[where.servers].change(partial(with_server, app, command=server))
    if where.hooks:
        words = [*ENGRAM, "hook", app, *(options or ()), *(["--learn"] if learn else ())]
        command = command_line(words) if options else None
        files[where.hooks].change(partial(with_hooks, app, command=command, learn=learn))
    return [file for file in files.values() if file.is_changed]


def _for_coding(app: App) -> list[str]:
    if app == "claude-desktop":
        return []
    # The others start a server in the project's folder.
    folder = "${workspaceFolder}" if app == "cursor" else "."
    return ["--tools=coding", f"--repository={folder}"]
