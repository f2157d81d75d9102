import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.names import PersonName, fold


@pytest.mark.parametrize(
    ("text", "given_names", "surname"),
    [
        ("Nora Halvick", ("nora",), "halvick"),
        ("Halvick, Nora J.", ("nora", "j"), "halvick"),
        ("Dr. Nora Halvick, Ph.D.", ("nora",), "halvick"),
        ("Tobias Wrenfield, Jr.", ("tobias",), "wrenfield"),
        ("N.J. Halvick-Øst", ("n", "j"), "halvick-ost"),
        ("Inés van der Quill", ("ines", "van", "der"), "quill"),
        ("Marisol", (), "marisol"),
    ],
)
def test_parts(text, given_names, surname):
    name = PersonName.parse(text)
    assert (name.given, name.surname) == (given_names, surname)


def test_the_surname_is_found_only_as_a_whole_word():
    pattern = PersonName.parse("Nora Hal-Vick").surname_pattern
    assert pattern.findall(fold("Hal Vick, HAL-VICK's, Hal-Vickers, Shal-Vick")) == ["hal vick", "hal-vick"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text())
def test_folding_keeps_offsets(text):
    assert len(fold(text)) == len(text)
