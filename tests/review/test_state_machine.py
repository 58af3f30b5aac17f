"""Random writes and decisions, each checked against a read of the whole workspace.

ENGRAM_TEST_SEED chooses other sequences.
"""

import os
from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from tests.support.api import Refused

SEED = int(os.environ.get("ENGRAM_TEST_SEED", "0"))
STEPS = 90
TEXTS = [
    *(f"Every refund needs {count} approvers." for count in ("two", "three", "no")),
    *(f"Logs are kept for {days} days." for days in (7, 30, 90)),
    *("Lunch is at noon.", "The build uses pnpm.", "Staging is reset on Sundays."),
]
CLASSES, WEIGHTS = ["OBSERVATION", "RULE", "FACT"], ["LOW", "HIGH", "CRITICAL"]
STATUSES = ["ACTIVE", "PROPOSED", "ARCHIVED", "SUPERSEDED", "MERGED", "REJECTED"]
LATER = (datetime.now(UTC) + timedelta(days=60)).isoformat()


def strength(memory):
    rank = CLASSES.index(memory["memoryClass"]), WEIGHTS.index(memory["weight"])
    return (*rank, memory["enforcement"] or 0)


def is_as_strong(memory, other):
    return all(mine >= theirs for mine, theirs in zip(*map(strength, (memory, other)), strict=True))


def without_confidence(memory):
    """It fades between two reads."""
    return {name: value for name, value in memory.items() if name != "confidence"}


def settled(memories):
    return {
        id: memory
        for id, memory in memories.items()
        if memory["status"] == "ACTIVE" and memory["memoryClass"] != "OBSERVATION"
    }


class NothingToPick(Exception):
    """No memory is in the state that a step needs."""


class Machine:
    """Each step does one thing as one caller, and checks what only that step promises."""

    def __init__(self, team, random):
        self.team, self.random = team, random
        self.memories, self.moments, self.done = {}, [], Counter()

    def run(self, step, api):
        before = self.memories
        self.moments.append(datetime.now(UTC).isoformat())
        try:
            step(self, api)
        except Refused:
            self.read()
            assert self.stable(self.memories) == self.stable(before), "a refusal changed something"
        except NothingToPick:
            return
        else:
            self.done[step.__name__] += 1
        if api is self.team.agent:
            assert self.stable(settled(self.memories)) == self.stable(settled(before))
            for id, rule in settled(before).items():
                assert self.memories[id]["confidence"] > rule["confidence"] - 1

    def read(self):
        self.memories = {memory["id"]: memory for memory in self.team.admin.list(statuses=STATUSES)}

    def stable(self, memories):
        return {id: without_confidence(memory) for id, memory in memories.items()}

    def reported(self, memory):
        self.read()
        assert without_confidence(self.memories[memory["id"]]) == without_confidence(memory)
        return memory

    def pick(self, *statuses):
        if fitting := [m for m in self.memories.values() if m["status"] in statuses]:
            return self.random.choice(fitting)
        raise NothingToPick

    def some_of(self, **options):
        return {name: value for name, value in options.items() if self.random.random() < 0.25}

    def write(self, api, **fields):
        choice = self.random.choice
        fields |= self.some_of(weight=choice(WEIGHTS), propose=True)
        if (memory_class := choice([None, *CLASSES])) is not None:
            fields["memoryClass"] = memory_class
        if memory_class in ("RULE", "FACT"):
            fields |= self.some_of(enforcement=choice([20, 90]))
        text = choice(TEXTS)

        memory = self.reported(api.write(text, **fields))

        assert memory["content"] == text and memory["status"] in ("ACTIVE", "PROPOSED")
        assert strength(memory)[0] >= CLASSES.index(memory_class or "OBSERVATION")

    def replace(self, api):
        limit = self.some_of(validFrom=LATER, scope={"type": "USER", "name": "u"})
        self.write(api, supersedes=self.pick("ACTIVE")["id"], **limit)

    def edit(self, api):
        text, target = self.random.choice(TEXTS), self.pick("ACTIVE", "PROPOSED")
        edited = api.update(target, content=text, **self.some_of(weight="LOW", validUntil=LATER))
        assert self.reported(edited)["content"] == text

    def doubt(self, api):
        self.reported(api.change("memoryAddEvidence", id=self.pick("ACTIVE")["id"], supports=False))

    def archive(self, api):
        target = self.pick("ACTIVE", "PROPOSED")
        is_held = self.reported(api.change("memoryArchive", id=target["id"]))["id"] != target["id"]
        assert self.memories[target["id"]]["status"] == ("ACTIVE" if is_held else "ARCHIVED")

    def restore(self, api):
        restored = api.change("memoryRestore", id=self.pick("ARCHIVED", "SUPERSEDED")["id"])
        assert self.reported(restored)["status"] in ("ACTIVE", "PROPOSED")

    def approve(self, api):
        before, proposal = self.memories, self.pick("PROPOSED")
        shown = api.query("approvalPreview", "obstacle consequences { isLoss }", id=proposal["id"])
        target = proposal["proposal"]["target"]
        seen = {"expectedTargetVersion": before[target["id"]]["version"]} if target else {}
        try:
            standing = self.reported(api.approve(proposal, **seen))
        except Refused as refusal:
            assert refusal.message == shown["obstacle"]
            raise

        assert shown["obstacle"] is None
        assert self.memories[proposal["id"]]["status"] != "PROPOSED"
        if proposal["proposal"]["action"] == "ARCHIVE":
            assert standing["status"] == "ARCHIVED"
        else:
            assert (standing["status"], standing["content"]) == ("ACTIVE", proposal["content"])
        if proposal["proposal"]["action"] in ("CREATE", "SUPERSEDE"):
            assert strength(standing)[0] >= strength(proposal)[0]
        if not any(consequence["isLoss"] for consequence in shown["consequences"]):
            self.check_nothing_is_lost(before, standing)

    def reject(self, api):
        before = self.memories
        rejected = self.reported(api.change("memoryReject", id=self.pick("PROPOSED")["id"]))
        assert rejected["status"] == "REJECTED"
        assert self.stable(settled(self.memories)) == self.stable(settled(before))

    def merge(self, api):
        before, pair = self.memories, {end: self.pick("ACTIVE")["id"] for end in ("keep", "other")}
        resolution = self.random.choice(["MERGE", "SUPERSEDE"])
        kept = self.reported(api.change("nearMatchResolve", resolution=resolution, **pair))
        self.check_nothing_is_lost(before, kept)

    def undo(self, api):
        asked = {"principal": self.team.agent.id, "since": self.random.choice(self.moments[-25:])}
        counts = "archivedCount restoredCount"
        shown = api.query("undoPreview", f"{counts} archived {{ id }} restored {{ id }}", **asked)

        done = api.mutate("principalUndo", counts, **asked)

        self.read()
        for name, statuses in (("archived", {"ARCHIVED"}), ("restored", {"ACTIVE", "PROPOSED"})):
            assert done[f"{name}Count"] == shown[f"{name}Count"] == len(shown[name])
            assert {self.memories[memory["id"]]["status"] for memory in shown[name]} <= statuses
        assert set(api.query("undoPreview", counts, **asked).values()) == {0}

    def check_nothing_is_lost(self, before, standing):
        for id, rule in settled(before).items():
            after = self.memories[id]
            heir = after if after["status"] == "ACTIVE" else standing
            assert heir["status"] == "ACTIVE" and is_as_strong(heir, rule), (rule, heir)
            assert heir["scope"] in (rule["scope"], {"type": "WORKSPACE", "name": None})


BY_BOTH = [Machine.write, Machine.replace, Machine.archive, Machine.restore]
BY_AGENT = [*BY_BOTH, Machine.write, Machine.replace, Machine.edit, Machine.edit, Machine.doubt]
BY_ADMIN = [*BY_BOTH, *[Machine.approve] * 4, Machine.reject, Machine.merge, Machine.undo]


@pytest.mark.parametrize("role", ["MEMBER", "ADMIN"])
def test_no_agent_weakens_a_rule_and_every_outcome_is_as_reported(team, role):
    team.agent = team.add(role, "AGENT")
    random = Random(f"{SEED} {role}")
    machine = Machine(team, random)
    moves = [*((s, team.agent) for s in BY_AGENT), *((s, team.admin) for s in BY_ADMIN)]

    for step, api in random.choices(moves, k=STEPS):
        machine.run(step, api)

    assert machine.done.total() > STEPS / 2 and machine.done["approve"]
    assert team.owner.verify()["intact"]
