"""Observations on text that is split into words by hand, so no model is loaded."""

import re

import pytest

from nlp.evidence import annotate, observe
from nlp.layout import read_layout
from nlp.lexicon import Lexicon
from nlp.names import PersonName
from nlp.reading.parsing import Parse
from personfacts.locations import GAZETTEERS

LEXICON = Lexicon.load(GAZETTEERS)


def document_of(markup, name="William Halvick"):
    layout = read_layout(markup, is_html=True)
    passages = []
    for block in layout.blocks:
        found = list(re.finditer(r"\S+@\S+|(?:[A-Z]|Jr)\.|\w+|\S", layout.text_of(block)))
        passages.append((block.start, Parse(tuple(m[0] for m in found), tuple(m.start() for m in found))))
    return annotate(layout, passages, PersonName.parse(name), LEXICON)


def said_of(value, predicate, markup):
    tables = observe(document_of(markup), "page", "person")
    mentions = {mention for mention, text in tables["Value"] if text == value}
    return {row[1] for row in tables[predicate] if row[0] in mentions}


@pytest.mark.parametrize(
    ("text", "how"),
    [
        ("William Halvick", "exact"),
        ("WILLIAM HALVICK", "exact"),
        ("William T. Halvick, Jr.", "variant"),
        ("Bill Halvick", "variant"),
        ("Halvick, William T.", "inverted"),
        ("W. Halvick", "initial"),
        ("Halvick", "surname"),
    ],
)
def test_ways_of_naming_the_target(text, how):
    document = document_of(f"by {text} today")
    assert [(document.text_of(mention), mention.how) for mention in document.targets()] == [(text, how)]


@pytest.mark.parametrize("text", ["Peter Halvick", "Robert W. Halvick", "Halvickson", "halvick@example.org"])
def test_others_are_not_the_target(text):
    assert list(document_of(f"by {text} today").targets()) == []


def test_a_pronoun_follows_the_latest_person_of_its_gender():
    document = document_of("<p>William Halvick sings<p>Mary Quill plays<p>he and she<p>Peter Quill dances<p>he bows")
    pronouns = [
        person.who for sentence in document.sentences[:3] for person in sentence.people if person.how == "pronoun"
    ]
    assert pronouns == ["target", "other"]
    assert document.sentences[-1].people[0].confidence <= 0.5


def test_contexts_are_described_by_classes():
    markup = "William Halvick, senior lecturer at the Institute of Marine Engines and Quill Hospital"
    assert said_of("Institute of Marine Engines", "Between", markup) == {"TARGET , JOB at _"}
    assert said_of("senior lecturer", "Form", markup) == {"JOB"}


def test_an_item_of_a_list_shares_what_is_before_the_list():
    assert "as" in said_of("novelist", "Before", "William Halvick as poet, critic and novelist")


def test_labels_come_from_colons_cells_and_headers():
    assert said_of("Bergen", "Label", "William Halvick<br>Place of birth: Bergen") == {"place", "birth"}
    assert "born" in said_of("Bergen", "Label", "William Halvick<table><tr><th>Born<td>1 May 1970<br>Bergen</table>")


def test_rows_belong_to_people_only_in_a_table_of_people():
    staff = "<table><tr><td>William Halvick<td>Librarian<tr><td>Peter Quill<td>Porter</table>"
    assert "target-row" in said_of("Librarian", "Place", staff)
    assert "other-row" in said_of("Porter", "Place", staff)
    infobox = "<table><tr><td>Name<td>William Halvick<tr><td>Post<td>Porter</table>"
    assert "other-row" not in said_of("Porter", "Place", infobox)
