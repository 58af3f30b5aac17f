"""`engram import`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from engram.cli.options import AsJson, DataDir, Key, Url, connection, printing_answer
from engram.cli.output import Answer, cell, lines
from engram.cli.portability import passphrase_for
from engram.domain.errors import InvalidInput
from engram.formats.choices import DateOrder, Format

if TYPE_CHECKING:
    from engram.formats.report import Outcome, Report
    from engram.formats.requests import ImportOptions

_MEMORIES = "What the memories become"
_READING = "Reading the files"


def import_(
    path: Annotated[Path, typer.Argument(exists=True, help="A file, or a folder of files.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the texts and changes, and store nothing.")
    ] = False,
    sync: Annotated[
        bool, typer.Option("--sync", help="Also supersede changed notes, and archive deleted ones.")
    ] = False,
    source: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="What a later sync knows it by.", show_default="its absolute path"
        ),
    ] = None,
    propose: Annotated[bool, typer.Option("--propose", help="Hold memories for review.")] = False,
    restore: Annotated[
        bool | None,
        typer.Option(
            help="Restore an Engram export whole, or import only what is active in it.",
            show_default="restore if an owner imports into an empty workspace",
        ),
    ] = None,
    rules: Annotated[
        bool,
        typer.Option(
            "--rules",
            help="Make rules of the directives in files such as AGENTS.md. "
            "They wait for review unless you confirm their texts.",
            rich_help_panel=_MEMORIES,
        ),
    ] = False,
    memory_class: Annotated[
        Literal["OBSERVATION", "RULE"] | None,
        typer.Option(
            "--class",
            case_sensitive=False,
            help="For the records that name none.",
            rich_help_panel=_MEMORIES,
        ),
    ] = None,
    enforcement: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=100,
            help="Of those rules. From 70 they are binding.",
            show_default="50",
            rich_help_panel=_MEMORIES,
        ),
    ] = None,
    yes: Annotated[
        bool,
        typer.Option(
            "--yes", "-y", help="Confirm changes to rules unasked.", rich_help_panel=_MEMORIES
        ),
    ] = False,
    scope: Annotated[
        str | None,
        typer.Option(
            help="Such as PRODUCT:billing, for the records that name none.",
            rich_help_panel=_MEMORIES,
        ),
    ] = None,
    tags: Annotated[
        list[str] | None,
        typer.Option("--tag", help="A tag to add. Repeat it for more.", rich_help_panel=_MEMORIES),
    ] = None,
    format: Annotated[
        Format | None,
        typer.Option(case_sensitive=False, show_default="recognised", rich_help_panel=_READING),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(help="Such as cp1252.", show_default="UTF-8", rich_help_panel=_READING),
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="For 01/02/2026.", rich_help_panel=_READING)
    ] = None,
    content_column: Annotated[
        str | None,
        typer.Option(
            help="The column that holds the text.", show_default="content", rich_help_panel=_READING
        ),
    ] = None,
    koog_key_file: Annotated[
        typer.FileText | None,
        typer.Option(
            encoding="utf-8-sig",
            errors="replace",
            help="Holds Koog's key, in Base64.",
            rich_help_panel=_READING,
        ),
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
    data_dir: DataDir = None,
) -> None:
    """Bring in a team's documents and tables, another system's memories, or an export."""
    from engram.cli.transfer import open_transfer
    from engram.formats import reading
    from engram.formats.records import Item
    from engram.formats.requests import ImportOptions
    from engram.formats.rows import scope_of
    from engram.formats.source import ReadOptions

    def run() -> Answer:
        options = ImportOptions.parse(
            {
                "propose": propose,
                "dryRun": dry_run,
                "memoryClass": memory_class,
                "scope": scope_of(scope) if scope else None,
                "tags": tags or (),
                "rules": rules,
                "enforcement": enforcement,
                "confirmed": yes,
            }
        )
        how = ReadOptions(
            encoding=encoding,
            content_column=content_column,
            date_order=date_order,
            koog_key=koog_key_file.read() if koog_key_file else None,
            passphrase=passphrase_for(path),
        )
        survey = reading.survey(path, how, format, source)
        export = survey.export if options.allows_restore and not sync else None
        if restore and export is None:
            raise InvalidInput(
                "--restore takes one Engram export, and not --propose or --sync, "
                "nor a class, scope or tag."
            )
        items: Iterable[Item] = survey.items()

        def send(chosen: ImportOptions) -> "Report":
            with open_transfer(connection(url, key, data_dir)) as transfer:
                if export and restore is not False:
                    insist = bool(restore)
                    if report := transfer.restore(export, dry_run=dry_run, insist=insist):
                        return report
                return (transfer.sync if sync else transfer.import_all)(survey, items, chosen)

        may_ask = sys.stdin.isatty() and not (yes or propose or dry_run)
        if may_ask and (rules or sync or memory_class == "RULE"):
            items = list(items)  # What is stored must be what was shown.
            options = _after_asking(options, send)
        report = send(options)
        text = "\n".join(_lines_of(report, options))
        return Answer(report.model_dump(mode="json", by_alias=True), text, not report.errors)

    printing_answer(run, as_json)


def _after_asking(
    options: "ImportOptions", send: Callable[["ImportOptions"], "Report"]
) -> "ImportOptions":
    trial = send(options.replace(dry_run=True))
    if not (listed := [outcome for outcome in trial.outcomes if outcome.needs_confirmation]):
        return options
    typer.echo("\n".join(map(_described, listed)), err=True)
    question = "This changes what agents obey. Confirm it? If not, it waits for review."
    return options.replace(confirmed=typer.confirm(question, err=True))


def _lines_of(report: "Report", options: "ImportOptions") -> Iterator[str]:
    yield from map(_described, report.outcomes)
    yield from map(cell, [*report.errors, *report.notes])
    if report.directives:
        yield (
            f"Notes that read as instructions: {report.directives:,}. They are observations, "
            "which agents don't obey. To make rules of them, run this again with --rules."
        )
    if options.rules and not any(it.memory_class == "RULE" for it in report.outcomes):
        yield (
            "No new directives were found. --rules looks in agents' instruction files, "
            "such as AGENTS.md. --class RULE makes a rule of every note."
        )
    if not report.dry_run and any(outcome.needs_confirmation for outcome in report.outcomes):
        yield "The changes to rules were not confirmed, so an admin decides: `engram review`."
    yield report.summary()


def _described(outcome: "Outcome") -> str:
    heading = f"{outcome.action.capitalize()} ({cell('; '.join(outcome.labels))})"
    details = (outcome.text, outcome.previous and f"Was: {outcome.previous}", outcome.reason)
    return "\n".join([heading, *(indent(lines(text), "    ") for text in details if text)])
