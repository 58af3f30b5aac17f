import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.errors import InvalidInput
from engram.domain.knowledge.entities import phrase_of, phrases_in
from engram.domain.memories.drafts import MemoryDraft
from engram.domain.values import normalise

seeded = settings(derandomize=True, max_examples=200, deadline=None)
words = st.lists(st.text("abcÉß-発票", min_size=2, max_size=2), min_size=1, max_size=2)


def test_case_spacing_and_composition_do_not_count():
    assert normalise(" Cafe\u0301\tSTRASSE\n") == normalise("café Straße")
    assert normalise("25 MB") != normalise("35 MB")


@seeded
@given(words.map(" ".join).filter(lambda name: len(phrase_of(name)) > 1))
def test_a_name_is_found_in_running_text(name):
    assert phrase_of(name) in phrases_in(f"Ask ({name.upper()}), please.")


@seeded
@given(st.dictionaries(st.sampled_from(list(MemoryDraft.model_fields)), st.text() | st.floats()))
def test_any_fields_give_a_draft_or_name_a_field(fields):
    try:
        assert MemoryDraft.parse(fields).content == fields["content"]
    except InvalidInput as error:
        assert error.message.startswith(error.field)


def test_a_time_without_an_offset_is_in_utc():
    draft = MemoryDraft.parse({"content": "x", "occurredAt": "2026-03-01T09:00"})

    assert draft.occurred_at == datetime(2026, 3, 1, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    "metadata",
    [{"n": float("nan")}, {"big": "x" * 70_000}, {"deep": json.loads("[" * 30 + "]" * 30)}],
)
def test_metadata_is_bounded_json(metadata):
    with pytest.raises(InvalidInput, match="metadata"):
        MemoryDraft.parse({"content": "x", "metadata": metadata})
