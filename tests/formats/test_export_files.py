from pathlib import Path

import pytest

from engram.domain.errors import InvalidInput
from engram.formats import reading
from engram.formats.export.verification import verify_export
from engram.formats.records import parse_record
from engram.formats.source import ReadOptions
from tests.support.cli import run

EXPORT = Path(__file__).parents[1] / "data" / "export-v1.jsonl"


def test_an_ordinary_import_says_that_it_leaves_out_turns_profiles_and_contexts(read):
    result = read(EXPORT)
    assert result.problems == []
    assert {memory.kind for memory in result.of("memory")} == {"note"}
    assert [fact.value for fact in result.of("fact")] == ["night"]
    [note] = reading.survey(EXPORT, ReadOptions()).notes
    assert "turns, profiles and session contexts are left out" in note


@pytest.mark.parametrize("distinction", ["profile:language", "chat-1#2"])
def test_an_imported_memory_cannot_pose_as_a_profiles_field_or_a_turn(distinction):
    with pytest.raises(InvalidInput, match="distinction"):
        parse_record({"record": "memory", "content": "a", "distinction": distinction})


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-16", "\n"), ("utf-8", "\r")])
def test_an_export_that_was_saved_anew_is_not_blamed_on_its_version(
    read, tmp_path, encoding, line_end
):
    saved = tmp_path / "saved.jsonl"
    saved.write_text(EXPORT.read_text("utf-8"), encoding, newline=line_end)
    assert "unchanged UTF-8 file" in verify_export(saved).problem
    assert "unchanged UTF-8 file" in read(saved, encoding=encoding).problems[0][1]


@pytest.mark.parametrize("name", ["notes.md", "notes.knl"])
def test_only_engrams_format_is_encrypted(tmp_path, name):
    code, _, err = run("export", tmp_path / name, "--encrypt")
    assert (code, list(tmp_path.iterdir())) == (1, [])
    assert "Only the engram format takes a passphrase" in err
