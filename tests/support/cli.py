"""Runs the `engram` command in the test's own process."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import pytest

from engram.cli.main import main
from tests.support.api import Refused


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


def run(*arguments, stdin=None):
    out, err = io.StringIO(), io.StringIO()
    argv = ["engram", *map(str, arguments)]
    with (
        patch.multiple(sys, argv=argv, stdin=stdin or io.StringIO()),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return Outcome(ended.value.code, out.getvalue(), err.getvalue())


class Cli:
    """The command, with one key."""

    def __init__(self, api):
        self._connection = ["--url", api.url, "--key", api.key]

    def __call__(self, *arguments, **options):
        return run(*arguments, *self._connection, **options)

    def json(self, *arguments):
        code, out, err = self(*arguments, "--json")
        if code:
            raise Refused(**json.loads(err)["error"])
        return json.loads(out)
