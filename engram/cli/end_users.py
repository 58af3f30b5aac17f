"""`engram users`: the end users whom your app serves, and their data."""

from pathlib import Path
from typing import Annotated

import typer

from engram.cli.memories import Yes
from engram.cli.options import remote
from engram.cli.output import Answer, cell, table
from engram.client.clients import Engram
from engram.client.end_users import UserErased
from engram.domain.errors import InvalidInput

User = Annotated[str, typer.Argument(help="Your app's id for the user.")]

users = typer.Typer(help="See and erase what is held for end users.", no_args_is_help=True)


@users.command("list")
@remote
def list_users(
    engram: Engram,
    search: Annotated[str | None, typer.Option(help="A part of the id.")] = None,
) -> Answer:
    """List the users for whom something is held."""
    found = list(engram.end_users(search))
    return Answer(found, table(("memories", "user"), [(it.memory_count, it.user) for it in found]))


@users.command()
@remote
def show(engram: Engram, user: User) -> Answer:
    """Show all that is held for a user."""
    data = engram.user_data(user)
    rows = [
        *((it.kind, it.id, it.status, it.text) for it in data.memories),
        *(("entity", it.id, "", _with(it.name, it.properties)) for it in data.entities),
        *(("concept", "", "", _with(it.keyword, it.description)) for it in data.concepts),
        *(("state", "", "", f"{it.key}: {it.value}") for it in data.state),
        *(("citation", it.memory_id, it.adherence, it.note) for it in data.citations),
        *(("key", it.id, "REVOKED" if it.revoked_at else "", it.name) for it in data.keys),
    ]
    nothing = "Nothing is held for this user."
    return Answer(data, table(("kind", "id", "status", "text"), rows, empty=nothing))


@users.command()
@remote
def export(
    engram: Engram, user: User, file: Annotated[Path, typer.Argument(help="The JSON file.")]
) -> Answer:
    """Write all that is held for a user to a file, with sensitive values in plain text."""
    document = engram.download_user_data(user)
    try:
        file.touch(mode=0o600)
        file.write_text(document, encoding="utf-8")
    except OSError as error:
        raise InvalidInput(f"The file can't be written: {error}") from None
    return Answer({"file": str(file)}, f"Wrote {file}.")


@users.command()
@remote
def erase(
    engram: Engram,
    user: User,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and erase nothing.")] = False,
    yes: Yes = False,
) -> Answer:
    """Erase all that is held for a user for good, and revoke the keys that are bound to them."""
    if dry_run:
        planned = engram.erase_user(user, dry_run=True)
        return Answer(planned, f"Would erase {_counts(planned)}.{_waiting(planned)}")
    if not yes:
        counts = _counts(engram.erase_user(user, dry_run=True))
        question = f'Erase all that is held for "{cell(user)}" for good, with {counts}?'
        typer.confirm(question, abort=True, err=True)
    erased = engram.erase_user(user)
    return Answer(erased, f"Erased {_counts(erased)}.{_waiting(erased)}")


def _with(name: str, details: object) -> str:
    return f"{name}: {details}" if details else name


def _counts(erased: UserErased) -> str:
    memories, entities = erased.memories_erased, erased.entities_erased
    return (
        f"{memories:,} {'memory' if memories == 1 else 'memories'} and "
        f"{entities:,} {'entity' if entities == 1 else 'entities'}"
    )


def _waiting(erased: UserErased) -> str:
    count = erased.memories_waiting
    return f" Rules and facts that stay until an admin approves: {count:,}." if count else ""
