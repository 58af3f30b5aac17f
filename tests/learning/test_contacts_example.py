import re
import runpy
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.support.language import finds, names, relations, statements

EXAMPLE = Path(__file__).parents[2] / "examples/contacts.py"
SUBJECT = "about renewing the analytics contract"
MEETING = f"Meeting with Sarah Chen {SUBJECT}"
FINDINGS = {
    "Statements": statements(
        "Sarah Chen is head of engineering at Acme",
        "Sarah Chen joined Acme last month",
        f"{MEETING} tomorrow",
    ),
    "Names": names(
        {"name": "Sarah Chen", "type": "person"},
        {"name": "Acme", "type": "organization"},
        times={"last month": None, "tomorrow": None},
    ),
    "Relations": relations(("Sarah Chen", "works_at", "Acme")),
}


@pytest.mark.parametrize("workspace", ["team", "learners"], ids=["tools", "model"])
def test_a_later_conversation_knows_what_was_told(request, workspace, model, monkeypatch, capsys):
    agent = request.getfixturevalue(workspace).agent
    finds(model, **FINDINGS)
    monkeypatch.setenv("ENGRAM_URL", agent.url)
    monkeypatch.setenv("ENGRAM_KEY", agent.key)
    today = datetime.now().astimezone()

    runpy.run_path(str(EXAMPLE), run_name="__main__")

    notices, sarah, staff, meeting = f"\n{capsys.readouterr().out}".split("\n\n")
    assert ("entity tools" in notices) == (workspace == "team")
    assert "ead of engineering at Acme\n  Works at Acme" in sarah
    assert re.search(rf"01 {today.replace(day=1) - timedelta(days=1):%b %Y}: .*oined Acme", sarah)
    assert re.search(rf"{today + timedelta(days=1):%d %b %Y}: Meeting .*{SUBJECT}", sarah)
    assert staff.endswith("\n  Sarah Chen")
    assert SUBJECT in meeting
