"""Memories and questions with known answers."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

TEAM = Path(__file__).parents[1] / "tests" / "data" / "team"
UPDATES = TEAM.with_name("updates")
LANGUAGES = TEAM.with_name("languages")
HELD_OUT = ("held-out", "held-out-hard")
ADVERSARIAL = 5
"""LoCoMo's category of questions that have no answer."""


class Asked(NamedTuple):
    text: str
    answers: frozenset[str]


class Pair(NamedTuple):
    older: str
    newer: str
    outdates: bool
    """If not, both are true."""
    question: str


@dataclass(frozen=True)
class Team:
    memories: list[dict[str, Any]]
    """Oldest first."""
    questions: list[Asked]

    @property
    def texts(self) -> dict[str, str]:
        return {memory["id"]: memory["content"] for memory in self.memories}

    @property
    def superseded(self) -> set[str]:
        return {memory["supersedes"] for memory in self.memories if memory.get("supersedes")}


@dataclass(frozen=True)
class Conversation:
    sessions: dict[str, list[dict[str, str]]]
    """Each session's turns, as `conversationAppend` takes them."""
    questions: list[Asked]

    @property
    def texts(self) -> dict[str, str]:
        turns = (turn for session in self.sessions.values() for turn in session)
        return {turn["externalId"]: f"{turn['speaker']}: {turn['text']}" for turn in turns}


@dataclass(frozen=True)
class Language:
    """The same texts exist in each. All are model-written and model-labelled."""

    questions: dict[str, str]
    """By the memory that answers each."""
    contradictions: dict[str, str]
    """By the rule that each contradicts."""
    off_topic: list[str]


def language(code: str) -> Language:
    lines = (LANGUAGES / f"{code}.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    return Language(
        {row["memory"]: row["question"] for row in rows if "memory" in row},
        {row["rule"]: row["contradiction"] for row in rows if "rule" in row},
        [row["off_topic"] for row in rows if "off_topic" in row],
    )


def team() -> Team:
    memories, questions = (
        [json.loads(line) for line in (TEAM / name).read_text(encoding="utf-8").splitlines()]
        for name in ("memories.jsonl", "questions.jsonl")
    )
    return Team(
        sorted(memories, key=lambda memory: memory["created_at"]),
        [Asked(each["question"], frozenset(each["gold"])) for each in questions if each["gold"]],
    )


def updates(name: str) -> list[Pair]:
    """The "tuning" pairs, or those of a held-out set. All are model-written and model-labelled."""
    lines = (UPDATES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [Pair(**json.loads(line)) for line in lines]


def locomo(path: Path) -> list[Conversation]:
    """Read LoCoMo (Maharana et al., 2024), keeping the questions that name an existing turn."""
    return [_conversation(sample) for sample in json.loads(path.read_text(encoding="utf-8"))]


def _conversation(sample: dict[str, Any]) -> Conversation:
    told = sample["conversation"]
    sessions = {
        name: [_turn(turn, told[f"{name}_date_time"]) for turn in turns]
        for name, turns in told.items()
        if re.fullmatch(r"session_\d+", name)
    }
    ids = frozenset(turn["externalId"] for turns in sessions.values() for turn in turns)
    questions = [
        Asked(each["question"], answers)
        for each in sample["qa"]
        if each["category"] != ADVERSARIAL and (answers := ids.intersection(each["evidence"]))
    ]
    return Conversation(sessions, questions)


def _turn(turn: dict[str, str], time: str) -> dict[str, str]:
    caption = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return {
        "speaker": turn["speaker"],
        "text": turn["text"] + caption,
        "at": datetime.strptime(time, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC).isoformat(),
        "externalId": turn["dia_id"],
    }
