"""`engram audit`."""

import re
from itertools import islice
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from engram.cli.memories import Limit
from engram.cli.options import (
    AsJson,
    DataDir,
    Key,
    Url,
    connection,
    open_client,
    printing_answer,
    remote,
)
from engram.cli.output import Answer, cell, table
from engram.client.clients import Engram
from engram.client.results import Checkpoint, Verification

audit = typer.Typer(help="Read and verify the audit log.", no_args_is_help=True)


@audit.command("list")
@remote
def records(
    engram: Engram,
    actor: Annotated[str | None, typer.Option(help="The id of who acted.")] = None,
    action: Annotated[str | None, typer.Option(help="Such as memory.write.")] = None,
    target: Annotated[str | None, typer.Option(help="The id of what it was done to.")] = None,
    limit: Limit = 50,
) -> Answer:
    """List the latest audit records."""
    found = list(islice(engram.audit_records(actor=actor, action=action, target=target), limit))
    rows = [
        (r.sequence, r.at, r.action, r.outcome, r.target_id, r.actor and r.actor.name)
        for r in found
    ]
    return Answer(found, table(("number", "time", "action", "outcome", "target", "actor"), rows))


def _checkpoint(text: str) -> Checkpoint:
    if not (parts := re.fullmatch(r"(\d{1,9}):([0-9a-f]{64})", text.strip())):
        raise typer.BadParameter("it must be LENGTH:HASH, as an earlier run printed it")
    return Checkpoint(int(parts[1]), parts[2])


@audit.command()
def verify(
    file: Annotated[
        Path | None,
        typer.Argument(help="An export to verify, with no server.", exists=True, dir_okay=False),
    ] = None,
    checkpoint: Annotated[
        Checkpoint | None,
        typer.Option(parser=_checkpoint, metavar="LENGTH:HASH", help="From an earlier run."),
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
    data_dir: DataDir = None,
) -> None:
    """Verify the audit chain, and every memory against it. Exits with 1 if it is broken."""

    def check() -> Answer:
        if file:
            return _verdict(_verify_file(file, checkpoint))
        with open_client(connection(url, key, data_dir)) as engram:
            return _verdict(engram.verify_audit(checkpoint))

    printing_answer(check, as_json)


def _verify_file(file: Path, checkpoint: Checkpoint | None) -> Verification:
    from engram.cli.portability import passphrase_for
    from engram.domain.audit import chain
    from engram.formats.export.verification import verify_export

    expected = chain.Checkpoint.parse(msgspec.to_builtins(checkpoint)) if checkpoint else None
    result = verify_export(file, expected, passphrase_for(file))
    return msgspec.convert(result, Verification, from_attributes=True)


def _verdict(result: Verification) -> Answer:
    if not result.intact:
        return Answer(result, f"Broken. {cell(result.problem)}", succeeded=False)
    end = result.checkpoint
    return Answer(result, f"Intact: {result.checked} records.\nCheckpoint: {end.length}:{end.hash}")
