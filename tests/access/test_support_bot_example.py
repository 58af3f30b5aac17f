import runpy
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/support_bot.py"


@pytest.mark.parametrize(
    ("data_rights", "ending"),
    [(True, "Handed over 6 memories, and erased 6."), (False, "--data-rights")],
)
def test_each_customers_prompt_holds_only_their_own(team, monkeypatch, capsys, data_rights, ending):
    monkeypatch.setenv("ENGRAM_URL", team.agent.url)
    monkeypatch.setenv("ENGRAM_KEY", team.key_of(team.agent, dataRights=data_rights).key)

    runpy.run_path(str(EXAMPLE), run_name="__main__")

    annas, bobs, closing = capsys.readouterr().out.split("\n\n")
    private = ["Lindenweg", "Never call me", "divorce"]
    assert [word for word in [*private, "20 euros"] if word not in annas] == []
    assert [word for word in [*private, "20 euros"] if word in bobs] == ["20 euros"]
    assert "Always refund me" in bobs.partition("## The user's wishes")[2]
    assert ending in closing
