import pytest

from nlp.senses import Use, WordNet, choice, choose_senses, link
from personfacts.locations import cache_folder

WORDNET = WordNet(cache_folder())


@pytest.mark.parametrize(
    ("word", "classes"),
    [
        ("Chemist", ("occupation",)),
        ("prime minister", ("occupation",)),
        ("wife", ("kin",)),
        ("uncle", ("distant-kin",)),
        ("medal", ("award",)),
        ("doctorate", ("degree",)),
        ("physics", ("major",)),
        ("Einstein", ()),
    ],
)
def test_classes(word, classes):
    assert WORDNET.senses(word, "NOUN")[0].classes == classes


def test_the_sentence_decides_the_class():
    uses = [
        Use("The pitcher threw a fastball in the ninth inning.", "pitcher", "pitcher", "NOUN"),
        Use("She poured water from a glass pitcher with a handle.", "pitcher", "pitcher", "NOUN"),
    ]
    assert [sense.classes for sense in choose_senses(WORDNET, uses)] == [("occupation",), ()]


def test_the_sentence_decides_the_synonyms():
    uses = [
        Use("She established the company in 1990.", "established", "establish", "VERB"),
        Use("The experiment established the validity of the theory.", "established", "establish", "VERB"),
    ]
    assert ["found" in sense.synonyms for sense in choose_senses(WORDNET, uses, {"found"})] == [True, False]


def test_nothing_is_embedded_where_the_sense_does_not_matter(monkeypatch):
    monkeypatch.setattr(choice, "_vector", lambda *_: pytest.fail("embedded"))
    uses = [Use("A chemist.", "chemist", "chemist", "NOUN"), Use("A blorf.", "blorf", "blorf", "NOUN")]
    chemist, unknown = choose_senses(WORDNET, uses)
    assert (chemist.name, unknown) == ("chemist.n.01", None)


@pytest.mark.parametrize(
    ("value", "kind", "name"),
    [
        ("Paris, France", "place", "paris.n.01"),
        ("Paris, Texas", "place", "paris.n.04"),
        ("Paris", "place", None),
        ("Dayton, Kentucky", "place", None),
        ("the Netherlands", "place", "netherlands.n.01"),
        ("Attorney", "occupation", "lawyer.n.01"),
        ("London", "occupation", None),
    ],
)
def test_only_sure_links_are_made(value, kind, name):
    sense = link(WORDNET, value, kind)
    assert (sense and sense.name) == name
