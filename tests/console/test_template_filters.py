from hypothesis import given, settings
from hypothesis import strategies as st

from engram.console.template_filters import difference

TEXTS = st.text("ab c\n.é", max_size=30)


@settings(derandomize=True)
@given(TEXTS, TEXTS)
def test_a_difference_holds_both_texts_whole(before, after):
    pieces = difference(before, after)

    assert "".join(piece.removed + piece.kept for piece in pieces) == before
    assert "".join(piece.added + piece.kept for piece in pieces) == after


def test_neighbouring_words_are_one_change():
    assert difference("Ship on late Fridays.", "Ship on early Mondays.") == [
        ("", "", "Ship on "),
        ("late Fridays", "early Mondays", "."),
        ("", "", ""),
    ]
