"""`engram hook`. It runs before each of a user's prompts, so it does without Typer's start-up."""

import argparse
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

from engram.client.apps import events, hook
from engram.client.apps.events import Event, Moment
from engram.client.apps.session import Sessions
from engram.client.transport.locating import Server, find_server, key_in
from engram.credentials import default_data_dir
from engram.domain.errors import EngramError, SetupError

# An app started from the desktop has neither a shell's PATH nor its environment.
ENGRAM = (sys.executable, "-P", "-m", "engram")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The usual exit code, 2, would make an app refuse the user's prompt."""
        self.exit(1, f"{self.prog}: {message}\n")


def main(arguments: Sequence[str]) -> None:
    options, payload = _parser().parse_args(arguments), sys.stdin.buffer.read()
    try:
        event = events.read(options.app, payload)
    except EngramError as error:
        print(f"engram hook: {error}", file=sys.stderr)
        return
    options.data_dir = data_dir = options.data_dir or default_data_dir()
    if event.moment is not Moment.END:
        if reply := hook.answer(event, partial(_connect, options), options.product, data_dir):
            print(reply)
    elif options.learn and event.transcript:
        if options.wait:
            _learn(event, options)
        else:
            _in_background(arguments, payload)


def _parser() -> _Parser:
    parser = _Parser(
        "engram hook",
        description="Answer the app's event on standard input.",
        formatter_class=partial(argparse.HelpFormatter, width=100),  # Measuring it takes imports.
    )
    add, product = parser.add_argument, os.environ.get("ENGRAM_PRODUCT")
    add("app", choices=events.EVENTS)
    add("--learn", action="store_true", help="learn from a session when it ends")
    add("--wait", action="store_true", help="learn now, and not in the background")
    add("--product", default=product, help="by default, the repository's name")
    add("--url", help="the server")
    add("--key-file", type=Path, help="a file that holds the key")
    add("--data-dir", type=Path, help="the data folder")
    return parser


def _connect(options: argparse.Namespace) -> Server:
    return find_server(options.url, key_in(options.key_file), options.data_dir)


def _in_background(arguments: Sequence[str], payload: bytes) -> None:
    """A model takes longer than an app waits for a hook."""
    import subprocess

    learner = subprocess.Popen(
        [*ENGRAM, "hook", *arguments, "--wait"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    assert learner.stdin
    with learner.stdin:
        learner.stdin.write(payload)


def _learn(event: Event, options: argparse.Namespace) -> None:
    from engram.client.apps.learning import learn
    from engram.client.clients import Unpooled

    sessions = Sessions(options.data_dir)
    try:
        found = _connect(options)
        learn(Unpooled(found.url, found.key), event, options.product, sessions)
    except (EngramError, SetupError, OSError) as error:
        notice = f"Engram did not learn from an earlier session. {error}"
        sessions.leave_notice(notice)
        print(notice, file=sys.stderr)
