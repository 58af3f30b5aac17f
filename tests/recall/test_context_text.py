import json

from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.quoting import quoted
from engram.domain.recall.context import Line, Section, assemble

seeded = settings(derandomize=True, deadline=None)


@seeded
@given(st.text(st.sampled_from('a"\\\n\r\x0b\x1c\x85\u2028\u2029\u202e\U000e0041é')))
def test_quoted_text_is_one_line_and_loses_nothing(text):
    [line] = quoted(text).splitlines()
    assert json.loads(line) == text
    assert line.isprintable()


@seeded
@given(
    st.lists(st.builds(Line, st.sampled_from(Section), st.text().map(quoted))), st.integers(0, 99)
)
def test_each_line_is_within_the_budget_or_counted(lines, budget):
    found = assemble(lines, budget, low_confidence=False)
    shown = [line for line in found.text.splitlines() if not line.startswith(("## ", "("))]
    assert found.tokens <= budget
    assert len(shown) + found.omitted == len(lines)
