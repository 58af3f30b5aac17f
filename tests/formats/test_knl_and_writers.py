import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from engram.domain.memories.memory import Memory, Scope
from engram.formats import knl, markdown
from engram.formats.source import RECORD_CHARS

quick = settings(derandomize=True, max_examples=150, deadline=None)
NOW = datetime(2026, 3, 1, 9, 30, tzinfo=UTC)
SYNTAX = ['"', "\\", "\n", "\r\n", "\r", "<<<\n", "\n>>>\n", '"]:::', "TAGS[a]:::", "]", "# ", "- "]
pieces = st.sampled_from(SYNTAX) | st.text(
    st.characters(codec="utf-8", min_codepoint=1), max_size=8
)
texts = st.lists(pieces, min_size=1, max_size=8).map("".join).filter(str.strip)
names = texts.map(lambda text: " ".join(text.split()))


def memory(content, **fields):
    author = {"id": "prn_1", "name": "Ines", "kind": "USER"}
    defaults = {
        **dict.fromkeys(["evidence_at", "created_at", "updated_at"], NOW),
        **dict.fromkeys(["created_by", "updated_by"], author),
        **{"id": "mem_1", "status": "ACTIVE", "memory_class": "OBSERVATION", "kind": "note"},
        **{"weight": "LOW", "source": "DOCUMENT", "collection": "semantic", "metadata": {}},
        **{"scope": Scope(), "base_confidence": 50, "salt": "salt"},
    }
    return Memory(content=content, **defaults | fields)


def test_every_stored_entry_is_recovered(read, samples):
    for agent in json.loads((samples / "knl/entries.json").read_bytes()):
        stored = [entry["stored"] for entry in agent["entries"] if entry["stored"]["content"]]
        records = read(samples / "knl" / agent["file"]).records
        assert [(r.title or "", r.content) for r in records] == [
            (entry["label"], entry["content"]) for entry in stored
        ]


def test_a_block_keeps_its_agent_namespace_time_and_id(read, samples):
    first = read(samples / "knl/assistant.memory.knl").records[0]
    assert first.scope == Scope(type="AGENT", name="assistant")
    assert (first.collection, first.tags) == ("easa.memory", ("travel", "preference"))
    assert first.created_at == datetime(2026, 12, 25, 8, 51, 4, 916000, tzinfo=UTC)
    assert first.external_id == "knl:data:easa.memory:assistant:1798188664916:v1.0"


def test_awkward_tags_and_an_empty_entry(read, samples):
    reading = read(samples / "knl/awkward.memory.knl")
    tags = {record.title: record.tags for record in reading.records}
    assert tags["Types"] == ("list[str]", "python")
    assert tags["Tag noise"] == ("padded", 'say "hi"')
    assert tags["Syntax note"] == ()
    assert reading.problems == [(133, "content: must not be empty")]


def test_blocks_that_share_an_id_stay_apart(read_text):
    one, two = read_text("a.knl", knl.block_of(memory("a")) + knl.block_of(memory("b"))).records
    assert one.external_id == two.external_id
    assert one.fingerprint != two.fingerprint


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_that_an_editor_changed_are_changed_back(read_text, line_end):
    block = knl.block_of(memory("Lock the gate.\nGo home.")).replace("\n", line_end)
    assert read_text("a.knl", "\ufeff" + block).contents == ["Lock the gate.\nGo home."]


def test_a_block_that_is_cut_anywhere_spoils_only_itself(read_text):
    before, cut, after = (knl.block_of(memory(text, tags=["t"])) for text in ("a", 'b "c"', "d"))
    for length in range(1, len(cut) - 1):
        reading = read_text("a.knl", before + cut[:length] + "\n" + after)
        assert reading.contents == ["a", "d"]
        assert [line for line, _ in reading.problems] == [9]


def test_a_file_longer_than_the_window_is_read_whole(read_text):
    contents = [f"{number} " + "x" * 15_000 for number in range(3 * RECORD_CHARS // 15_000)]
    reading = read_text("a.knl", "".join(knl.block_of(memory(text)) for text in contents))
    assert reading.contents == contents
    assert reading.items[-1].place.line == 7 * (len(contents) - 1) + 1


def test_the_writer_spells_a_block_as_the_original_does(samples):
    territory = memory(
        "The north coast belongs to Tomas.",
        title="Territory",
        tags=["sales"],
        collection="easa.memory",
        scope=Scope(type="AGENT", name="Sales Bot/v2 é🙂"),
        created_at=datetime(2026, 12, 25, 8, 51, 4, 956000, tzinfo=UTC),
    )
    original = samples / "knl" / knl.file_name_of(territory)
    assert knl.block_of(territory) == original.read_text()


@quick
@given(
    st.lists(
        st.tuples(texts, texts, st.sets(names.filter(lambda tag: "," not in tag)), names),
        min_size=1,
        max_size=4,
    ),
    st.datetimes(timezones=st.just(UTC)).map(lambda time: time.replace(microsecond=0)),
)
def test_what_is_written_is_read_back(read_text, entries, time):
    written = [
        memory(content, title=title, tags=sorted(tags), collection=collection, created_at=time)
        for content, title, tags, collection in entries
    ]
    reading = read_text("a.knl", "".join(map(knl.block_of, written)))
    fields = {"content", "title", "tags", "collection", "created_at", "scope"}
    assert reading.problems == []
    assert [record.model_dump(include=fields) for record in reading.records] == [
        each.model_dump(include=fields) for each in written
    ]


@quick
@given(st.data())
def test_damage_never_raises_and_spares_the_blocks_around_it(read_text, data):
    first, damaged, last = (knl.block_of(memory(text)) for text in ("a", 'b\\"\n', "c"))
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(damaged)))
        noise = data.draw(pieces)
        damaged = damaged[:start] + noise + damaged[start + data.draw(st.integers(0, 20)) :]
    contents = read_text("a.knl", first + damaged + "\n" + last).contents
    assert (contents[0], contents[-1]) == ("a", "c")


def test_markdown_shows_a_memory_and_its_standing():
    rule = memory("No deploys on Friday.", title="Deploys", memory_class="RULE", enforcement=80)
    page = MarkdownIt().render(markdown.heading_of("Harbour") + markdown.section_of(rule))
    assert "<h1>Memories of Harbour</h1>\n<h2>Deploys</h2>" in page
    assert "<p>No deploys on Friday.</p>" in page
    assert "<li>Standing: RULE, note, low weight, enforcement 80</li>" in page


@quick
@given(st.lists(pieces | st.sampled_from(["<b>", "![a](b)", "1. ", "===", "```", "*a*", "&lt;"])))
def test_no_text_becomes_markup_in_markdown(parts):
    def structure(text):
        tokens = MarkdownIt().parse(markdown.section_of(memory(text, title=text, tags=[text])))
        return {part.type for token in tokens for part in [token, *(token.children or [])]}

    assert structure("".join(parts) + "x") <= structure("two\nlines")


@quick
@given(texts, st.none() | names, st.lists(names, max_size=2, unique=True))
def test_the_markdown_export_imports_as_the_same_memories(read_text, content, title, tags):
    scope = Scope(type="PRODUCT", name="Tide, Inc.")
    fields = {"tags": tuple(tags), "scope": scope, "metadata": {"a_b": [1]}, "occurred_at": NOW}
    rule = memory(content, title=title, memory_class="RULE", enforcement=80, **fields)
    page = markdown.heading_of("Harbour") + markdown.section_of(rule)

    first, second = read_text("a.md", page + markdown.section_of(memory("Next."))).records

    assert (first.content, first.memory_class, first.enforcement) == (content, "RULE", 80)
    assert {name: getattr(first, name) for name in fields} == fields
    assert knl.label_of(first).split() == knl.label_of(rule).split()
    assert (second.title, second.content) == (None, "Next.")
