import json
import threading
from itertools import count
from pathlib import Path

import jsonschema
import pytest

from engram.formats.export import file_format
from engram.formats.export.verification import verify_export
from engram.service.portability import exporting
from tests.support.cli import Cli, run

SCHEMA = json.loads((Path(__file__).parents[2] / "schema/export-v2.schema.json").read_bytes())


def records(path, kind):
    lines = map(json.loads, path.read_bytes().splitlines())
    return [line["data"] for line in lines if line["record"] == kind]


def resealed(path, target, change):
    """Change an export's lines as a forger would, who also mends its checksum."""
    lines = change(path.read_bytes().splitlines(keepends=True)[:-1])
    target.write_bytes(b"".join(file_format.with_footer(("any", line) for line in lines)))
    return target


def test_every_kind_of_record_is_exported_and_fits_the_schema(lived_in):
    lines = [json.loads(line) for line in lived_in.path.read_bytes().splitlines()]
    validator = jsonschema.Draft202012Validator(SCHEMA)
    for line in lines:
        validator.validate(line)
    assert {line["record"] for line in lines} == set(file_format.NAMES.values())


def test_an_export_is_private_and_holds_no_key_and_nothing_erased(lived_in):
    text = lived_in.path.read_text()
    assert lived_in.path.stat().st_mode & 0o077 == 0
    assert "sensitive values in plain text" in lived_in.outcome.err
    for absent in (lived_in.team.owner.key, "secretHash", "plum-otter"):
        assert absent not in text
    assert lived_in.team.owner.audit(action="workspace.export")


def test_an_export_verifies_offline_and_against_a_checkpoint(lived_in):
    length, hash = lived_in.checkpoint.values()
    verify = ("audit", "verify", lived_in.path, "--checkpoint")
    assert run(*verify, f"{length}:{hash}").code == 0
    assert "doesn't match the checkpoint" in run(*verify, f"{length - 1}:{hash}").out
    assert "chain ends" in run(*verify, f"{length + 2}:{hash}").out


def test_line_ends_and_a_bom_that_an_editor_added_do_no_harm(lived_in, tmp_path):
    saved = b"\xef\xbb\xbf" + lived_in.path.read_bytes().replace(b"\n", b"\r\n\r\n")
    (tmp_path / "saved").write_bytes(saved)
    assert verify_export(tmp_path / "saved").intact


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: data[: data.rindex(b"\n", 0, -1) + 1], "truncated"),
        (lambda data: data.replace(b'"desk":4', b'"desk":5'), "checksum"),
        (lambda data: data + data, "out of place"),
    ],
)
def test_damage_is_detected(lived_in, tmp_path, damage, cause):
    (tmp_path / "damaged").write_bytes(damage(lived_in.path.read_bytes()))
    assert cause in verify_export(tmp_path / "damaged").problem


@pytest.mark.parametrize(
    ("forgery", "cause"),
    [
        (lambda lines: [line.replace(b"16:00", b"19:00") for line in lines], "is not as"),
        (lambda lines: [line for line in lines if b"Never sail" not in line], "is missing"),
        (lambda lines: lines[:3] + lines[4:], "Record 3 is missing"),
    ],
)
def test_a_forgery_with_a_good_checksum_is_detected(lived_in, tmp_path, forgery, cause):
    assert cause in verify_export(resealed(lived_in.path, tmp_path / "forged", forgery)).problem


@pytest.mark.parametrize("erases", [False, True])
def test_an_export_is_consistent_while_others_write(team, tmp_path, monkeypatch, erases):
    monkeypatch.setattr(exporting, "_PAGE", 2)
    written = team.owner.write_many([{"content": f"Berth {n} is free."} for n in range(40)])
    stop, started = threading.Event(), threading.Event()

    def keep_writing():
        for n in count():
            team.owner.update(written[n % 3]["memory"], content=f"Berth {n} is taken.")
            note = team.owner.write(f"Boat {n} came in.", entities=[{"name": f"Boat {n}"}])
            if erases:
                team.owner.mutate("memoryErase", id=note["id"])
            started.set()
            if stop.is_set():
                return

    writer = threading.Thread(target=keep_writing)
    writer.start()
    started.wait(30)
    outcome = Cli(team.owner)("export", tmp_path / "busy")
    stop.set()
    writer.join()

    assert (outcome.code, verify_export(tmp_path / "busy").problem) == (0, None)
    actions = [json.loads(link["body"])["action"] for link in records(tmp_path / "busy", "audit")]
    assert "memory.update" in actions[actions.index("workspace.export") :]
    assert len(records(tmp_path / "busy", "revision")) == actions.count("memory.update")


@pytest.mark.parametrize("name", ["notes.knl", "notes.md"])
def test_knl_and_markdown_hold_only_what_is_active_and_not_sensitive(lived_in, tmp_path, name):
    assert Cli(lived_in.team.owner)("export", tmp_path / name).code == 0
    text = (tmp_path / name).read_text()
    assert "moored at dock 4" in text
    assert not any(word in text for word in ("dock 3", "safe", "Never sail"))


def test_knl_files_come_back_as_they_went_in(team, imported, data, tmp_path):
    original = data / "samples/knl/Sales_Bot_v2____.memory.knl"
    imported(team.owner, original)
    assert Cli(team.owner).json("export", tmp_path, "--format", "knl") == {"memories": 1}
    assert [path.name for path in tmp_path.iterdir()] == [original.name]
    assert (tmp_path / original.name).read_bytes() == original.read_bytes()


def test_a_refused_export_leaves_an_earlier_file_alone(team, tmp_path):
    (tmp_path / "kept").write_text("earlier")
    assert "ADMIN" in Cli(team.member)("export", tmp_path / "kept").err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
