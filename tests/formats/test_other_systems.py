import json
import shutil
import sqlite3
from base64 import b64encode
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from engram.domain.errors import InvalidInput
from engram.domain.knowledge.entities import EntityRef
from engram.domain.memories.memory import Scope
from engram.formats import reading
from engram.formats.choices import Format
from engram.formats.source import ReadOptions


def single(value, timestamp):
    return {"type": "SingleFact", "concept": {}, "timestamp": timestamp, "value": value}


def test_koog_facts_keep_scope_and_subject_and_skip_placeholders(read, samples):
    facts = read(samples / "koog/plain").records
    assert [(f.scope.key, f.subject, f.concept, f.value) for f in facts] == [
        ("AGENT:harbour-bot", "machine", "chart-colours", "high contrast"),
        ("AGENT:harbour-bot", "machine", "log-folder", 'C:\\logs\\"tug"\nsecond line'),
        ("AGENT:harbour-bot", "user", "chart-colours", "day"),
        ("AGENT:harbour-bot", "user", "chart-colours", "night"),
        ("AGENT:harbour-bot", "user", "languages", "Portuguese"),
        ("AGENT:harbour-bot", "user", "languages", "Galician"),
        ("AGENT:harbour-bot", "user", "languages", "Galician"),
        ("AGENT:harbour-bot", "user", "languages", "日本語"),
        ("FEATURE:berth-planner", "user", "home-berth", "Dock 4"),
        ("WORKSPACE:", None, "time-zone", "Europe/Lisbon"),
        ("PRODUCT:tidewater", "project", "sensors", "tide gauge"),
        ("PRODUCT:tidewater", "project", "sensors", "anemometer"),
    ]
    assert {fact.concept for fact in facts if fact.multiple} == {"languages", "sensors"}


def test_koogs_encrypted_folder_reads_like_the_plain_one(read, samples):
    key = (samples / "koog/encrypted/SAMPLE_KEY.txt").read_text()
    assert read(samples / "koog/encrypted", koog_key=key) == read(samples / "koog/plain")


@pytest.mark.parametrize(
    ("key", "cause"),
    [(None, "is encrypted"), ("abc", "32 bytes"), (b64encode(bytes(32)).decode(), "key is wrong")],
)
def test_a_bad_koog_key_is_named(read, samples, key, cause):
    result = read(samples / "koog/encrypted", koog_key=key)
    assert result.records == []
    assert [cause in message for _, message in result.problems] == [True] * 5


def test_koog_facts_come_oldest_first_and_a_bad_one_has_its_line(read_text):
    facts = [single("new", 2), single("undated", None), single("old", 1)]
    text = '{"berth": [\n' + ",\n".join(map(json.dumps, facts)) + "]}"
    result = read_text("agent/bot/subject/user/facts.json", text)
    assert [(fact.subject, fact.value) for fact in result.records] == [
        ("user", "old"),
        ("user", "new"),
    ]
    assert result.problems == [(3, "timestamp: must be a number of epoch milliseconds")]


def test_koog_timestamps_in_seconds_are_read_and_ordered_as_such(read_text):
    facts = [single("new", 1_769_904_000), single("old", 1_769_817_600_000)]
    result = read_text("agent/bot/subject/user", json.dumps({"berth": facts}))
    assert [(fact.value, fact.created_at) for fact in result.records] == [
        ("old", datetime(2026, 1, 31, tzinfo=UTC)),
        ("new", datetime(2026, 2, 1, tzinfo=UTC)),
    ]


def test_openfang(read, samples):
    result = read(samples / "openfang/openfang.db")
    assert result.problems == []
    tide, charts = result.of("memory")
    assert (tide.source, tide.collection, tide.confidence) == ("CONVERSATION", "episodic", 81)
    assert tide.external_id == "9a1d6f30-2c4b-4e8a-8f15-6b7c0d9e2a31"
    assert tide.created_at == datetime(2026, 10, 2, 8, 15, 30, 123456, tzinfo=UTC)
    assert charts.metadata == {"importance": 7, "tags": ["charts"]}
    petrel = result.of("entity")[-1]
    assert (petrel.name, petrel.type, petrel.properties) == ("Petrel", "vessel", {"length_m": 18.5})
    assert [
        (r.source.name, r.type, r.target.name, r.confidence) for r in result.of("relation")
    ] == [
        ("Ines Varga", "works_at", "Tidewater Labs", 95),
        ("Ines Varga", "skippers", "Petrel", 100),
        ("Petrel", "located_in", "Dock 4", 100),
        ("Ines Varga", "works_at", "Tidewater Labs", 95),
    ]
    assert {entry.key: entry.value for entry in result.of("state")}["trips"] == 12


def test_openfang_is_read_while_in_use_and_left_as_it_was(read, samples, tmp_path):
    path = tmp_path / "open fang?.db"
    shutil.copyfile(samples / "openfang/openfang.db", path)
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("UPDATE memories SET metadata = '{' WHERE rowid = 1")
        database.execute("UPDATE memories SET content = 'In the log' WHERE rowid = 2")
        result = read(path)
    assert result.contents == ["In the log"]
    assert [line for line, _ in result.problems] == [1]

    before = path.read_bytes()
    assert read(path) == result
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_a_damaged_database_is_a_problem(read_text, samples):
    result = read_text("a.db", (samples / "openfang/openfang.db").read_bytes()[:5000])
    assert "can't be read as OpenFang's" in result.problems[0][1]


def test_mem0(read, samples):
    permit, *_, tug = read(samples / "mem0/get_all.oss-2.2.1.json").records
    assert permit.valid_until == datetime(2099, 1, 31, 23, 59, 59, 999999, tzinfo=UTC)
    assert permit.external_id == "379f9962-9a82-4c74-979b-eb4cbdfa7c24"
    assert tug.scope == Scope(type="USER", name="ines")
    assert tug.metadata.items() >= {"priority": 2, "run_id": "run-17", "role": "user"}.items()


def test_mem0_relations_and_pages(read, samples):
    memory, relation = read(samples / "mem0/get_all.oss-1.0-graph.json").records
    assert memory.created_at == datetime(2026, 1, 12, 9, 30, 11, 204518, tzinfo=UTC)
    assert (relation.source.name, relation.type) == ("ines", "works_at")
    assert read(samples / "mem0/get_all.platform.json").contents == ["Books the Tuesday ferry"]
    assert read(samples / "mem0").problems == []


@pytest.mark.parametrize(
    ("page", "cause"), [({"count": 250}, "1 of 250 memories"), ({"next": "?page=2"}, "one page")]
)
def test_one_page_of_mem0_is_not_taken_for_the_whole_store(read_text, page, cause):
    result = read_text("all.json", json.dumps({**page, "results": [{"memory": "a"}]}))
    [(_, message)] = result.problems
    assert (result.contents, cause in message) == (["a"], True)


def test_a_bad_mem0_record_has_its_line(read_text):
    text = '[\n{"memory": "a {\\"", "metadata": {\n}},\n{"id": 1},\n{"memory": "b", "id": 2}]'
    result = read_text("all.json", text)
    assert result.contents == ['a {"', "b"]
    assert result.problems == [(4, "content: must not be empty")]


def test_mcp_observations_are_about_their_entity(read, samples):
    result = read(samples / "mcp-memory/memory.jsonl")
    assert result.problems == []
    assert [len(result.of(kind)) for kind in ("entity", "memory", "relation")] == [7, 10, 4]
    assert result.of("memory")[0].subject == EntityRef(name="Ines Varga", type="person")
    assert len({memory.fingerprint for memory in result.of("memory")}) == 9


def test_a_bad_mcp_line_or_observation_spares_the_rest(read_text):
    entity = {"type": "Entity", "name": "Dock", "entityType": "", "observations": [4, "Deep"]}
    result = read_text("memory.jsonl", '{"type":\n' + json.dumps(entity) + "\n[]")
    assert result.contents == ["Deep"]
    assert [line for line, _ in result.problems] == [1, 2, 3]


def test_an_mcp_graph_in_one_object_and_a_marker_line_are_read(read_text):
    ana = {"name": "Ana", "entityType": "person", "observations": ["Runs the harbour"]}
    graph = read_text("a.json", json.dumps({"entities": [ana], "relations": []}))
    marked = read_text("a.jsonl", '{"type": "_aim"}\n' + json.dumps({"type": "entity", **ana}))
    assert graph.records == marked.records
    assert (marked.contents, marked.problems, graph.problems) == (["Runs the harbour"], [], [])


def test_a_folder_is_surveyed_file_by_file(samples):
    survey = reading.survey(samples, ReadOptions())
    formats = {"knl", "koog", "openfang", "mem0", "mcp", "csv", "jsonl", "markdown"}
    assert {format for _, format in survey.files} == formats
    assert "Left out: knl/entries.json. It is in no format that Engram recognises." in survey.notes
    assert len(reading.survey(samples, ReadOptions(), Format.KNL).files) == 3


def test_whatever_a_folders_import_leaves_out_is_noted_with_its_cause(tmp_path):
    (tmp_path / ".cursor").mkdir()
    (tmp_path / ".cursor/r.mdc").write_text("Hidden.")
    (tmp_path / "a.md").write_text("Seen.")
    (tmp_path / "b.key").write_text("Unknown.")
    (tmp_path / "loop").symlink_to(tmp_path)

    survey = reading.survey(tmp_path, ReadOptions())

    assert [source.name for source, _ in survey.files] == ["a.md"]
    assert survey.notes == [
        "Left out: .cursor. It is hidden, and imported only if you name it.",
        "Left out: b.key. It is in no format that Engram recognises.",
        "Left out: loop. It is not a file, and links to folders are not followed.",
    ]
    assert len(reading.survey(tmp_path / ".cursor", ReadOptions()).files) == 1
    with pytest.raises(InvalidInput, match=r"no jsonl files.*Its format is markdown"):
        reading.survey(tmp_path, ReadOptions(), Format.JSONL)


def test_a_picture_does_not_stop_a_folder_in_another_encoding(tmp_path):
    (tmp_path / "b.jsonl").write_text('{"content": "B"}', encoding="utf-16")
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\r\n\x1a\n\xff")
    survey = reading.survey(tmp_path, ReadOptions(encoding="utf-16"))
    assert [item.record.content for item in survey.items()] == ["B"]
    assert survey.notes == ["Left out: logo.png. It is in no format that Engram recognises."]


@pytest.mark.parametrize(("method", "name"), [("open", "locked/b.md"), ("iterdir", "locked")])
def test_what_cannot_be_read_is_explained(tmp_path, monkeypatch, method, name):
    (tmp_path / "locked").mkdir()
    for file in ("a.md", "locked/b.md"):
        (tmp_path / file).write_text("A note.")
    allowed = getattr(Path, method)

    def denying(path, *args, **kwargs):  # No file mode stops root, as whom CI may run.
        if path == tmp_path / name:
            raise PermissionError("Permission denied")
        return allowed(path, *args, **kwargs)

    monkeypatch.setattr(Path, method, denying)
    survey = reading.survey(tmp_path, ReadOptions())
    assert survey.notes == [f"Left out: {name}. It can't be read: Permission denied."]
    with pytest.raises(InvalidInput, match="Permission denied"):
        reading.survey(tmp_path / name, ReadOptions())


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ('[{"content": "a", "metadata": {"memory": "4GB"}}]', Format.JSONL),
        ('[{"metadata": {"entityType": "x"}, "Content": "a"}]', Format.JSONL),
        ('{"count": 3, "content": "a"}\n{"content": "b"}', Format.JSONL),
        ('{"content": "a", "metadata": {"format": "engram-export"}}', Format.JSONL),
        ('{"id": 1}\n{"content": "b"}', Format.JSONL),
        ('[{"metadata": {"content": "x"}, "memory": "a"}]', Format.MEM0),
        ('{"relations": [' + '{"source": "a"},' * 9_000 + '{}], "results": []}', Format.MEM0),
        ('{"type": "relation", "from": "a", "to": "b", "relationType": "c"}', Format.MCP),
    ],
    ids=lambda value: value[:30],
)
def test_json_is_recognised_by_its_first_records_own_keys(tmp_path, text, format):
    (tmp_path / "a.json").write_text(text)
    [(_, recognised)] = reading.survey(tmp_path / "a.json", ReadOptions()).files
    assert recognised is format


@pytest.mark.parametrize(("text", "cause"), [("", "is empty"), ("Dear all,", "--format")])
def test_an_unknown_file_is_refused(read_text, text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_text("notes", text)


@pytest.mark.parametrize("format", sorted(set(Format) - {Format.ENGRAM}))
def test_no_reader_raises_on_another_formats_file(read_text, samples, format):
    for sample in ("openfang/openfang.db", "mem0/get_all.platform.json", "team/AGENTS.md"):
        data = (samples / sample).read_bytes()
        assert read_text("organization/subject/user", data, format).items
