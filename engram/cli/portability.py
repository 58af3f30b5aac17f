"""`engram export`, and the passphrase of an encrypted export."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from engram.cli.options import AsJson, DataDir, Key, Url, connection, printing_answer
from engram.cli.output import Answer
from engram.domain.errors import InvalidInput
from engram.formats.choices import ExportFormat

PASSPHRASE_VARIABLE = "ENGRAM_PASSPHRASE"
_IN_PLAIN_TEXT = "Warning: the file holds sensitive values in plain text. --encrypt protects them."


def export(
    file: Annotated[Path, typer.Argument(help="For KNL also a folder, to get a file per agent.")],
    format: Annotated[
        ExportFormat | None,
        typer.Option(case_sensitive=False, show_default="by the suffix .knl or .md, else engram"),
    ] = None,
    encrypt: Annotated[
        bool, typer.Option("--encrypt", help=f"Use {PASSPHRASE_VARIABLE}, or ask for a passphrase.")
    ] = False,
    vectors: Annotated[bool, typer.Option(help="They make a restore faster.")] = True,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
    data_dir: DataDir = None,
) -> None:
    """Write the whole workspace to a file."""
    from engram.cli.transfer import open_transfer
    from engram.formats.export.conversion import format_by_suffix, require_encryptable
    from engram.formats.report import described

    def run() -> Answer:
        chosen = format or format_by_suffix(file.suffix)
        if encrypt:
            require_encryptable(chosen)
        if file.is_dir() and chosen is not ExportFormat.KNL:
            raise InvalidInput(f"{file} is a folder. Name a file.")
        passphrase = _passphrase(confirm=True) if encrypt else None
        with open_transfer(connection(url, key, data_dir)) as transfer:
            inventory = transfer.export(file, chosen, passphrase, vectors=vectors)

        if chosen is not ExportFormat.ENGRAM:
            text = f"Exported {inventory.shown:,} active, non-sensitive memories to {file}."
            return Answer({"memories": inventory.shown}, text)
        if inventory.sensitive and not encrypt:
            typer.echo(_IN_PLAIN_TEXT, err=True)
        counts = inventory.counts
        return Answer(
            counts.model_dump(by_alias=True, include={*counts.STORED}),
            f"Exported {described(counts)} to {file}.",
        )

    printing_answer(run, as_json)


def abandon_restore(
    as_json: AsJson = False, url: Url = None, key: Key = None, data_dir: DataDir = None
) -> None:
    """Erase what an unfinished restore of an export has stored, and let writers in again."""
    from engram.cli.transfer import open_transfer

    def run() -> Answer:
        with open_transfer(connection(url, key, data_dir)) as transfer:
            erased = transfer.abandon_restore()
        counts = "Memories erased: {memories:,}. Entities erased: {entities:,}.".format(**erased)
        return Answer(erased, f"The restore was abandoned. {counts}")

    printing_answer(run, as_json)


def passphrase_for(path: Path) -> str | None:
    """None unless the file is an encrypted export."""
    from engram.formats.export.passphrase import is_encrypted

    return _passphrase(confirm=False) if path.is_file() and is_encrypted(path) else None


def _passphrase(*, confirm: bool) -> str:
    """Never a flag, which other users of the machine could read."""
    if given := os.environ.get(PASSPHRASE_VARIABLE):
        return given
    if not sys.stdin.isatty():
        raise InvalidInput(f"A passphrase is needed. Set {PASSPHRASE_VARIABLE}.")
    return str(typer.prompt("Passphrase", hide_input=True, confirmation_prompt=confirm, err=True))
