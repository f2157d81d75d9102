from nlp.layout import read_layout
from nlp.names import PersonName
from nlp.reading.selection import select_passages

FILLER = (
    "<p>" + "The harbour was rebuilt with stone from the hills, and the work went on for a good many years more. " * 30
)


def chosen(markup):
    layout = read_layout(markup, is_html=True)
    return {
        layout.text[start:end]: parse for start, end, parse in select_passages(layout, PersonName.parse("Nora Halvick"))
    }


def test_a_page_that_never_names_them_is_not_read():
    assert chosen("<p>Peter Halvick is a chemist. He was born in Bergen.") == {}


def test_sentences_are_parsed_and_lines_only_split():
    assert chosen("<p>Nora Halvick won the Harbour Medal.<p>Room 4") == {
        "Nora Halvick won the Harbour Medal.": True,
        "Room 4": False,
    }


def test_distant_text_is_read_only_on_their_own_page():
    distant = "She taught at Fjord University."
    assert distant in chosen(f"<h1>Nora Halvick</h1>{FILLER}<p>{distant}")
    assert distant not in chosen(f"{FILLER}<p>We thank Nora Halvick.{FILLER}<p>{distant}")


def test_the_work_on_one_page_is_bounded():
    passages = chosen("".join(f"<p>Nora Halvick visited the Harbour in {n}." for n in range(5000)))
    assert 100 < len(passages) < 500


def test_the_events_of_a_life_are_parsed_to_the_end_of_a_long_biography():
    visits = "".join(f"<p>Nora Halvick visited the Harbour in {n}." for n in range(1000))
    assert chosen(f"{visits}<p>She married Jonas Brack in 1990.")["She married Jonas Brack in 1990."]
