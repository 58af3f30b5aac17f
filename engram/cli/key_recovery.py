"""`engram keys recover`."""

from typing import Annotated

import typer

from engram.cli.options import AsJson, printing_answer
from engram.cli.output import SHOWN_ONCE, Answer, details
from engram.cli.serve import OwnDataDir, load_settings


def recover(
    workspace: Annotated[
        str | None,
        typer.Option(help="The workspace's name or id.", show_default="the credentials' own"),
    ] = None,
    as_json: AsJson = False,
    data_dir: OwnDataDir = None,
) -> None:
    """Issue a new owner key from the data folder, with no key. The server may be running."""
    from engram.maintenance.key_recovery import recover_owner_key

    def issue() -> Answer:
        found, key = recover_owner_key(load_settings(data_dir=data_dir), workspace)
        fields = details({"workspace": f"{found.name} ({found.id})", "owner key": key})
        advice = "The lost key works until you end it with `engram keys revoke`."
        return Answer(
            {"workspaceId": found.id, "ownerKey": key}, f"{fields}\n{SHOWN_ONCE}\n{advice}"
        )

    printing_answer(issue, as_json)
