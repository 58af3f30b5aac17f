"""Runs the samples of each page in order, in a workspace of the page's own.

`python` blocks share their variables, and run as an agent. `graphql` blocks and the
`$ ` lines of `console` blocks run as the owner. Other fences, such as `sh`, are not run.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import graphql
import pytest
from markdown_it import MarkdownIt

from engram.api.graphql.schema import schema
from engram.client.api import Api
from engram.client.tools import TOOLS
from engram.credentials import Credentials

ROOT = Path(__file__).parents[1]
DEFAULT_SERVER = re.compile(r"http://(?:127\.0\.0\.1|localhost):8765")
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.MULTILINE)


class Reader:
    """Someone who follows a page. Each public method runs the fences of its name."""

    def __init__(self, owner):
        self._owner = owner
        self._variables = {"__name__": "__main__"}

    def python(self, code):
        exec(code, self._variables)

    def console(self, text):
        commands = COMMAND.findall(text)
        assert commands, "A console block marks its commands with `$ `."
        env = os.environ | {
            "ENGRAM_KEY": self._owner.key,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        script = ["bash", "-e", "-o", "pipefail", "-c", "\n".join(commands)]
        subprocess.run(script, env=env, stdin=subprocess.DEVNULL, check=True)

    def graphql(self, text):
        for operation in graphql.separate_operations(graphql.parse(text)).values():
            assert graphql.validate(schema._schema, operation) == []
            # A subscription would never end, so it is only validated.
            if graphql.get_operation_ast(operation).operation.value != "subscription":
                answer = self._owner.post(graphql.print_ast(operation)).json()
                assert "errors" not in answer
                payloads = [it for it in answer["data"].values() if isinstance(it, dict)]
                assert not [error for it in payloads for error in it.get("userErrors", ())]


def samples(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [token for token in tokens if token.type == "fence" and hasattr(Reader, token.info)]


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if samples(page)]


@pytest.mark.filterwarnings("ignore:Stored, but not all was learned")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_samples_run(page, team, tmp_path, monkeypatch):
    owner = team.owner
    Credentials(owner.url, owner.workspace_id, owner.key, team.agent.key).write(tmp_path / "data")
    monkeypatch.setenv("ENGRAM_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("ENGRAM_URL", owner.url)
    monkeypatch.setenv("ENGRAM_KEY", team.agent.key)
    monkeypatch.chdir(tmp_path)
    reader = Reader(owner)

    for sample in samples(page):
        print(f"{page.name}, line {sample.map[0] + 1}")
        getattr(reader, sample.info)(DEFAULT_SERVER.sub(owner.url, sample.content))


def test_every_call_and_tool_is_documented():
    page = (ROOT / "docs/integrations.md").read_text(encoding="utf-8")
    calls = [name for name in dir(Api) if not name.startswith("_")]

    assert [name for name in [*calls, *TOOLS] if f"`{name}`" not in page] == []
