import pytest

from nlp.layout import read_layout
from nlp.lexicon import Lexicon
from nlp.subjects import NameIndex, subject_of

LEXICON = Lexicon(
    {
        "female-name": ["Nora", "Inés"],
        "male-name": ["Tobias"],
        "honorific": ["Dr", "Professor"],
        "occupation": ["cellist", "professor"],
        "school": ["University"],
    }
)


@pytest.mark.parametrize(
    ("html", "subject"),
    [
        ("<title>Nora Halvick - Home Page</title><p>With Tobias Wrenfield.", "Nora Halvick"),
        ("<p>Nora K. Halvick was born in Duluth.", "Nora Halvick"),
        ("<title>Larkmoor University</title><h1>Professor Nora Halvick</h1>", "Nora Halvick"),
        ("<title>Nora Halvick Speaks Out</title><p>We met Nora Halvick.", "Nora Halvick"),
        ("<h1>HALVICK, Nora</h1>", "Nora Halvick"),
        ("<h1>Inés de la Torre-Calder's pages</h1>", "Inés de la Torre-Calder"),
        ("<h1>Oyelaran Tiwatope</h1><p>Principal cellist", "Oyelaran Tiwatope"),
        ('<p>Tobias "Toby" Wrenfield (1931-2011) built bridges.', "Tobias Wrenfield"),
        ("<title>Members Login</title><p>I forgot my password.", ""),
        ("<title>Minutes</title><p>Present were Nora Halvick and Tobias Wrenfield.", ""),
    ],
)
def test_whom_a_page_is_about(html, subject):
    assert subject_of(read_layout(html, is_html=True), LEXICON) == subject


def test_a_list_is_narrowed_to_surnames_with_the_right_initial_nearby():
    index = NameIndex(["Nora Halvick", "Zed Halvick", "Calderbrook, Inés", "Cher", "Ana Torre-Calder", "Bo Absent"])
    found = index.found_in("N. HALVICK, Ines Calderbrook, Cher; then Torre-Calder, Ana")
    assert found["Nora Halvick"] == [3]
    assert list(found) == ["Ana Torre-Calder", "Calderbrook, Inés", "Cher", "Nora Halvick"]
