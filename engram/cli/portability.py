"""`engram export` and `engram import`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from engram.cli.options import AsJson, DataDir, Key, Url, connection, printing_answer
from engram.cli.output import Answer, cell
from engram.domain.errors import InvalidInput
from engram.formats.choices import DateOrder, ExportFormat, Format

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


def import_(
    path: Annotated[Path, typer.Argument(exists=True, help="A file, or a folder of files.")],
    format: Annotated[
        Format | None, typer.Option(case_sensitive=False, show_default="recognised")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and store nothing.")] = False,
    propose: Annotated[bool, typer.Option("--propose", help="Hold memories for review.")] = False,
    restore: Annotated[
        bool | None,
        typer.Option(
            help="Restore an Engram export whole, or import only what is active in it.",
            show_default="restore if an owner imports into an empty workspace",
        ),
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Of text.", show_default="UTF-8")] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="For 01/02/2026.")] = None,
    content_column: Annotated[
        str | None, typer.Option(help="The column that holds the text.", show_default="content")
    ] = None,
    koog_key_file: Annotated[
        typer.FileText | None,
        typer.Option(encoding="utf-8-sig", errors="replace", help="Holds Koog's key, in Base64."),
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
    data_dir: DataDir = None,
) -> None:
    """Bring in an export, another system's memories, or a team's tables and notes."""
    from engram.cli.transfer import open_transfer
    from engram.formats import reading
    from engram.formats.source import ReadOptions

    def run() -> Answer:
        options = ReadOptions(
            encoding=encoding,
            content_column=content_column,
            date_order=date_order,
            koog_key=koog_key_file.read() if koog_key_file else None,
            passphrase=passphrase_for(path),
        )
        survey = reading.survey(path, options, format)
        if restore and (propose or survey.export is None):
            raise InvalidInput("--restore takes one Engram export, and not --propose.")
        with open_transfer(connection(url, key, data_dir)) as transfer:
            report = None
            if survey.export and restore is not False and not propose:
                report = transfer.restore(survey.export, dry_run=dry_run, insist=bool(restore))
            report = report or transfer.import_all(survey, propose=propose, dry_run=dry_run)

        lines = [*map(cell, [*report.errors, *report.notes]), report.summary()]
        data = report.model_dump(mode="json", by_alias=True)
        return Answer(data, "\n".join(lines), succeeded=not report.errors)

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
