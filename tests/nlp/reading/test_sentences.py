import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.reading.fragments import is_prose
from nlp.reading.sentences import pieces, split_sentences


def sentences(text):
    return [text[a:b] for start, end in pieces(text, 0, len(text)) for a, b in split_sentences(text, start, end)]


def test_initials_and_abbreviations_end_no_sentence():
    first = "Nora J. Halvick, b. Bergen, taught at the Univ. Hospital until 1990."
    assert sentences(f'{first} "She left," he said.') == [first, '"She left," he said.']


@pytest.mark.parametrize(
    "odd", ["[101, 102, 103, 104, 105, 106, 107, 108, 109, 110] and more", " The spa ♨ and ∯ closed.", "\x1c1. Next"]
)
def test_text_that_trips_pysbd_is_kept(odd):
    text = f"It was a long and rather hard contest. In the end he won.{odd}"
    assert " ".join(sentences(text)) == text


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(["He", "won.", "Dr.", "(a)", "1.", "?", '"Yes!"', "é", "[2]", "x" * 700]), min_size=1))
def test_no_text_is_lost(words):
    assert " ".join(sentences(" ".join(words))) == " ".join(words)


def test_prose_is_told_from_structured_text():
    assert is_prose("She has taught chemistry there since 1998.")
    assert not is_prose("Phone: (202) 555-0142")
