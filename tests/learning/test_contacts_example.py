import runpy
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.support.model_server import says

EXAMPLE = Path(__file__).parents[2] / "examples/contacts.py"
SARAH = {"name": "Sarah Chen", "type": "person"}
ACME = {"name": "Acme", "type": "organization"}
MEETING = "Meeting about renewing the analytics contract"
FINDINGS = {
    "entity_facts": [{"turn": 1, "entity": SARAH, "content": "Head of engineering at Acme"}],
    "relations": [{"turn": 1, "source": SARAH, "type": "works_at", "target": ACME}],
    "events": [
        {"turn": 1, "entity": SARAH, "content": "Joined Acme", "when": "last month"},
        {"turn": 2, "entity": SARAH, "content": MEETING, "when": "tomorrow"},
    ],
}


@pytest.mark.parametrize("workspace", ["team", "learners"], ids=["tools", "model"])
def test_a_later_conversation_knows_what_was_told(request, workspace, model, monkeypatch, capsys):
    agent = request.getfixturevalue(workspace).agent
    model.script(says(FINDINGS))
    monkeypatch.setenv("ENGRAM_URL", agent.url)
    monkeypatch.setenv("ENGRAM_KEY", agent.key)
    today = datetime.now().astimezone()

    runpy.run_path(str(EXAMPLE), run_name="__main__")

    notices, sarah, staff, meeting = f"\n{capsys.readouterr().out}".split("\n\n")
    assert ("entity tools" in notices) == (workspace == "team")
    assert "Head of engineering at Acme\n  Works at Acme" in sarah
    assert f"01 {today.replace(day=1) - timedelta(days=1):%b %Y}: Joined Acme" in sarah
    assert f"{today + timedelta(days=1):%d %b %Y}: {MEETING}" in sarah
    assert staff.endswith("\n  Sarah Chen")
    assert MEETING in meeting
