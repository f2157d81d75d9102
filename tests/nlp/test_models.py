import pytest
import spacy

from nlp.downloads import ResourceError
from nlp.models import DEFAULT_PARSER, load_parser
from personfacts.locations import cache_folder


def test_the_default_model_parses():
    doc = load_parser(DEFAULT_PARSER, cache_folder())("Jo Marsh co-founded a bank.")
    assert [word.text for word in doc if word.dep_ == "ROOT"] == ["co-founded"]


def test_remembered_token_rules_give_what_spacy_gives():
    ours = load_parser(DEFAULT_PARSER, cache_folder())
    theirs = spacy.load(ours.path)
    texts = ["There's nothin' that we're gonna do, so let's  go.", "Y'all ain't the one who has been paid.", "na"]
    for text in texts * 2:
        read = [[(t.lemma_, t.pos_, t.tag_, str(t.morph)) for t in parser(text)] for parser in (ours, theirs)]
        assert read[0] == read[1]


def test_a_model_can_be_a_folder(tmp_path):
    spacy.blank("en").to_disk(tmp_path / "mine")
    assert len(load_parser(str(tmp_path / "mine"), tmp_path)("Two words")) == 2


def test_an_unknown_model_is_refused_with_the_choices(tmp_path):
    with pytest.raises(ResourceError, match=r"'en_core_web_xl'.*en_core_web_sm"):
        load_parser("en_core_web_xl", tmp_path)
