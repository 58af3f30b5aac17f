"""The `engram` command. Commands import server code only when they run, to keep the rest quick."""

import typer

from engram.cli import maintenance, serve
from engram.domain.errors import EngramError, SetupError

app = typer.Typer(
    help="Memory for AI agents that a team can trust.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
app.command()(maintenance.doctor)
app.command()(maintenance.browser)
app.command()(maintenance.backup)
app.command()(maintenance.restore)
app.command()(maintenance.reembed)
app.add_typer(maintenance.encryption, name="encryption")


@app.callback()
def options() -> None:
    pass


def main() -> None:
    try:
        app()
    except (SetupError, EngramError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise SystemExit(1) from None
