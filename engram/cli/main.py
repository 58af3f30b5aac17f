"""The `engram` command. Only the command that is asked for is imported, to keep it quick."""

import sys
from importlib import import_module

import typer

from engram.cli.output import write_utf8_to_pipes
from engram.domain.errors import EngramError, SetupError

COMMANDS = {
    "Memories": {
        "remember": "memories.remember",
        "write": "memories.write",
        "recall": "memories.recall",
        "context": "memories.context",
        "list": "memories.list_memories",
        "show": "memories.show",
        "archive": "memories.archive",
        "erase": "memories.erase",
    },
    "Apps": {
        "setup": "setup.setup",
        "mcp": "mcp.mcp",
        "hook": "setup.hook",
    },
    "Review": {
        "console": "console.console",
        "review": "review.review",
        "promote": "review.promote",
        "demote": "review.demote",
        "consolidate": "review.consolidate",
        "audit": "audit.audit",
    },
    "Files": {
        "export": "portability.export",
        "import": "importing.import_",
        "abandon-restore": "portability.abandon_restore",
    },
    "Access": {
        "whoami": "access.whoami",
        "members": "access.members",
        "keys": "access.keys",
        "users": "end_users.users",
        "workspaces": "access.workspaces",
        "organizations": "access.organizations",
    },
    "Server": {
        "serve": "serve.serve",
        "doctor": "maintenance.doctor",
        "browser": "maintenance.browser",
        "backup": "maintenance.backup",
        "restore": "maintenance.restore",
        "reembed": "maintenance.reembed",
        "encryption": "maintenance.encryption",
    },
}
"""By their heading in the help. Each is a function or a `Typer` in a module of this package."""


def create_app(wanted: str | None = None) -> typer.Typer:
    """With only the `wanted` command or, if there is no such command, with all."""
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback(help="Memory for AI agents that a team can trust.")(lambda: None)
    every = [(*entry, heading) for heading, group in COMMANDS.items() for entry in group.items()]
    for name, path, heading in [entry for entry in every if entry[0] == wanted] or every:
        module, attribute = path.split(".")
        command = getattr(import_module(f"engram.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=heading)
        else:
            app.command(name, rich_help_panel=heading)(command)
    return app


def main() -> None:
    write_utf8_to_pipes()
    try:
        create_app(*sys.argv[1:2])(prog_name="engram")
    except (SetupError, EngramError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise SystemExit(1) from None
