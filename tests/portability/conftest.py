import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.cli import Cli


@pytest.fixture(scope="session")
def data():
    return Path(__file__).parents[1] / "data"


@pytest.fixture(scope="session")
def imported():
    """Run `engram import`. The report also has the exit code."""

    def imported(api, path, *flags):
        code, out, err = Cli(api)("import", path, *flags, "--json")
        return SimpleNamespace(code=code, **json.loads(out or err[err.index("{") :]))

    return imported


@pytest.fixture(scope="session")
def lived_in(server, tmp_path_factory):
    """A workspace that has one of everything, and its export."""
    team = server.new_team("Harbour")
    owner, agent = team.owner, team.agent
    ines = {"name": "Inês Varga", "type": "person"}
    team.set_policy(ruleHalfLifeDays=200)
    owner.mutate("entityCreate", input={**ines, "aliases": ["Nês"], "properties": {"desk": 4}})

    draft = agent.write("Deploys stop at 17:00.", tags=["ops"], metadata={"a": None})
    rule = owner.promote(agent.update(draft, content="Deploys stop at 16:00."), "RULE")
    agent.mutate("memoriesCite", citations=[{"memory": rule["id"], "influence": "DECISIVE"}])
    owner.write("Inês Varga runs the harbour.", memoryClass="FACT", entities=[ines])
    old = owner.write("The tug is moored at dock 3.")
    new = owner.write("The tug is moored at dock 4.", supersedes=old["id"])
    agent.mutate("memoryAddEvidence", id=new["id"], supports=True)
    agent.write("Never sail at night.", memoryClass="RULE")
    owner.change("memoryReject", id=agent.write("Sell it.", propose=True)["id"], reason="No.")
    owner.mutate("memoryErase", id=owner.write("The codename is plum-otter.")["id"])
    secret = owner.write("The safe opens with 4-8-15.", sensitive=True)
    owner.update(secret, content="The safe opens with 16-23-42.")
    one, other = (owner.write(f"Uploads may be {size} MB.")["id"] for size in (25, 35))
    owner.mutate("nearMatchResolve", keep=one, other=other, resolution="KEEP_BOTH")

    turns = [{"speaker": "Ana", "text": "Which ferry?"}, {"speaker": "Bo", "text": "Tuesday's."}]
    agent.mutate("conversationAppend", session="chat-1", turns=turns)
    owner.mutate("relationAdd", input={"source": ines, "type": "uses", "target": {"name": "Tug"}})
    for value in ("day", "night"):
        fact = {"concept": {"keyword": "charts"}, "values": [value], "subject": ines}
        owner.mutate("factSave", input=fact)
    owner.mutate("profileUpdate", input={"user": "ana", "fields": {"language": "Galician"}})
    owner.mutate("sessionContextUpdate", input={"session": "chat-1", "goal": "Book a ferry"})
    agent.mutate("stateSet", input={"key": "nothing", "value": None})
    agent.mutate("stateSet", input={"key": "pin", "value": {"pin": 9317}, "sensitive": True})
    owner.mutate("memberRemove", id=team.viewer.id)

    checkpoint = owner.verify()["checkpoint"]
    path = tmp_path_factory.mktemp("exports") / "harbour.jsonl"
    outcome = Cli(owner)("export", path)
    assert outcome.code == 0, outcome
    return SimpleNamespace(team=team, path=path, checkpoint=checkpoint, outcome=outcome)
