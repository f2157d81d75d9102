import pytest

from personfacts.inputs.names import ListedPerson
from personfacts.matching import with_matches
from personfacts.model import CleanPage, Match, Profile, ProfileValue

NAME = "Nora Halvick"
RECORDS = [
    CleanPage(NAME, "4", "", "She plays with the Alder\nQuartet."),
    Profile(NAME, "a", ("1", "2", "3"), {"affiliation": (ProfileValue("University of Larkmoor", 0.9, ("1",)),)}),
    Profile(NAME, "b", ("4",), {}),
]


def matches(*rows):
    return [record for record in with_matches(RECORDS, rows) if isinstance(record, Match)]


@pytest.mark.parametrize(
    ("affiliation", "person"),
    [("Larkmoor University", "a"), ("univ. of larkmoor", "a"), ("Larkmoor", "a"), ("UL", "a"), ("Alder Quartet", "b")],
)
def test_an_affiliation_picks_its_profile(affiliation, person):
    [match] = matches(ListedPerson(NAME, "s1", affiliation))
    assert (match.id, match.person) == ("s1", person)
    assert 0.9 < match.probability < 1


@pytest.mark.parametrize("affiliation", ["Pinyon University", "University"])
def test_an_affiliation_that_tells_nothing_leaves_doubt(affiliation):
    assert matches(ListedPerson(NAME, "s1", affiliation))[0].probability < 0.5


def test_with_no_affiliation_the_largest_profile_is_likeliest():
    assert matches(ListedPerson(NAME)) == [Match("", NAME, "", "a", round(3 / 4.25, 4), ("1", "2", "3"))]


def test_an_id_that_the_pages_carry_is_certain_and_no_other_row_gets_it():
    found = matches(ListedPerson(NAME, "a"), ListedPerson(NAME, "s2"))
    assert [match.person for match in found] == ["a", "b"]
    assert found[0].probability == 1


def test_a_row_with_no_pages_is_still_listed():
    assert matches(ListedPerson("Bo Absent", "s9")) == [Match("s9", "Bo Absent", "", None, 0.0, ())]


def test_rows_with_different_ids_compete_for_profiles():
    larkmoor, pinyon = ListedPerson(NAME, "s1", "Larkmoor"), ListedPerson(NAME, "s2", "Pinyon University")
    assert matches(pinyon)[0].person == "a"
    assert [match.person for match in matches(larkmoor, pinyon)] == ["a", "b"]
    found = matches(larkmoor, pinyon, ListedPerson(NAME, "s3", "Alder Quartet"))
    assert [match.person for match in found] == ["a", None, "b"]
    assert min(found[0].probability, found[2].probability) > 0.9


def test_rows_without_ids_may_be_one_person():
    assert [m.person for m in matches(ListedPerson(NAME, "", "Larkmoor"), ListedPerson(NAME))] == ["a", "a"]
