from pathlib import Path

import pytest

from nlp.downloads import ResourceError
from nlp.lexicon import Lexicon

GAZETTEERS = Path(__file__).parents[2] / "gazetteers"
SMALL = Lexicon(
    {
        "degree": ["Ph.D.", "MA", "bachelor's degree"],
        "job": ["president", "vice president", "co-founder", "Gen."],
        "place": ["São Paulo", "Trinidad and Tobago"],
        "nickname": ["william: bill will"],
    }
)


def test_overlapping_matches_are_all_given():
    assert SMALL.match(["Vice", "-", "President", "-", "Jo"]) == [(0, 3, "job"), (2, 3, "job")]


@pytest.mark.parametrize(
    "tokens",
    [
        "Ph.D.",
        "Ph . D.",
        "Ph . D",
        "Ph. D.",
        "PhD",
        "PHD",
        "MA",
        "Bachelor ’s Degree",
        "cofounder",
        "Co - Founder",
        "Gen .",
        "GEN.",
        "Sao Paulo",
        "Trinidad & Tobago",
    ],
)
def test_spelling_and_splitting_do_not_matter(tokens):
    words = tokens.split()
    assert (0, len(words)) in [match[:2] for match in SMALL.match(words)]


@pytest.mark.parametrize("words", [["ma"], ["Ma"], ["gen."], ["Gen"], ["presidents"], ["pre", "sident"], ["bill"], []])
def test_near_misses(words):
    assert SMALL.match(words) == []


def test_a_match_stops_at_a_line_break():
    assert SMALL.match(["vice", "\n", "president"]) == [(2, 3, "job")]


def test_lower_cased_text():
    assert SMALL.lists_of("são paulo") == set()
    assert SMALL.lists_of("são paulo", any_case=True) == {"place"}


def test_nicknames_go_both_ways():
    assert SMALL.nicknames("William") == {"bill", "will"}
    assert SMALL.nicknames("Bill") == {"william"}
    assert SMALL.nicknames("Jo") == set()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_file_is_a_list_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "tool.txt").write_bytes("# tools\r\n\r\n  C#  # sharp\r\népée\r\n".encode(encoding))
    lexicon = Lexicon.load(tmp_path)
    assert lexicon.lists == {"mine/tool": ("C#", "épée")}
    assert lexicon.digest == Lexicon({"mine/tool": ["C#", "épée"]}).digest != Lexicon({"mine/tool": ["C#"]}).digest


def test_an_unknown_encoding_is_named_as_the_cause(tmp_path):
    (tmp_path / "tool.txt").write_bytes("épée".encode("cp1252"))
    with pytest.raises(ResourceError, match=r"tool\.txt.*UTF-8"):
        Lexicon.load(tmp_path)


def test_the_shipped_lists():
    lexicon = Lexicon.load(GAZETTEERS)
    assert lexicon.lists_of("BSc") == {"degree"}
    assert lexicon.lists_of("Taxi Driver") == {"occupation"}
    assert lexicon.lists_of("sister-in-law") == {"distant-kin"}
    assert not set(lexicon.lists["male-name"]) & set(lexicon.lists["female-name"])
    assert not any(lexicon.lists_of(word) for word in ["the", "in", "or", "me", "us", "as", "may", "In", "He"])
