import pytest

from personfacts.people.similarity import MEASURES


def stated(profile, attribute):
    return {value.value: value for value in profile.attributes[attribute] if value.kind == "stated"}


@pytest.mark.parametrize(
    ("attribute", "full", "short"),
    [
        ("school", "Massachusetts Institute of Technology", "MIT"),
        ("affiliation", "Larkmoor Polar Research Institute", "LPRI"),
        ("affiliation", "Larkmoor University", "Larkmoor Univ."),
        ("affiliation", "Vesterhavn Observatory", "Vesterhavn Observatary"),
        ("occupation", "lawyer", "attorney"),
        ("relatives", "Osric B. Venn", "Osric Venn"),
        ("birthplace", "Larkmoor, England", "Larkmoor"),
    ],
)
def test_variants_are_merged(namesakes, attribute, full, short):
    (value,) = stated(namesakes.profile((attribute, short, 0.5), (attribute, full, 0.6)), attribute).values()
    assert (value.value, value.variants, value.pages, value.probability) == (full, (short,), ("0", "1"), 0.8)


@pytest.mark.parametrize(
    ("attribute", "values"),
    [
        ("school", ["University of Michigan", "University of Minnesota", "UM"]),
        ("relatives", ["Jon Venn", "Jan Venn"]),
        ("occupation", ["chief executive officer", "chief operating officer"]),
        ("birthplace", ["Paris, Texas", "Paris, France"]),
    ],
)
def test_different_values_are_not(namesakes, attribute, values):
    assert stated(namesakes.profile(*((attribute, value) for value in values)), attribute).keys() == set(values)


def test_two_dates_of_birth_conflict_but_a_date_and_its_year_do_not(namesakes):
    day, year = ("dateofbirth", "4 March 1962", 0.9, "1962-03-04"), ("dateofbirth", "1962", 0.5)
    (value,) = namesakes.profile(day, year).attributes["dateofbirth"]
    assert (value.value, value.conflict) == ("4 March 1962", False)
    values = namesakes.profile(day, ("dateofbirth", "1971", 0.5)).attributes["dateofbirth"]
    assert [(value.value, value.conflict) for value in values] == [("4 March 1962", True), ("1971", True)]


def test_a_mirror_is_a_source_but_adds_no_certainty(namesakes):
    texts = {"a": namesakes.texts["ice-1"], "mirror": "A copy from the web\n" + namesakes.texts["ice-1"]}
    (profile,) = namesakes.find(texts, [(page, "occupation", "glaciologist", 0.6) for page in texts]).profiles
    value = stated(profile, "occupation")["glaciologist"]
    assert (value.probability, value.pages) == (0.6, ("a", "mirror"))
    assert profile.associates[0] == "Hugo Brandreth"


def test_only_a_sure_sense_is_linked(namesakes):
    assert stated(namesakes.profile(("birthplace", "Paris, Texas")), "birthplace")["Paris, Texas"].link
    assert not stated(namesakes.profile(("birthplace", "Paris")), "birthplace")["Paris"].link


@pytest.mark.parametrize(
    ("rule", "facts", "attribute", "value"),
    [
        ("citizen-by-birth", [("birthplace", "Leeds")], "nationality", "British"),
        ("degree-names-field", [("degree", "BA in History")], "major", "History"),
        ("professional-degree", [("degree", "J.D.")], "major", "law"),
        ("professional-school", [("school", "Larkmoor Medical School")], "major", "medicine"),
        ("licensed-profession", [("occupation", "dentist")], "major", "dentistry"),
        ("student-at", [("occupation", "student"), ("affiliation", "Elm College")], "school", "Elm College"),
        ("part-of-school", [("school", "Faculty of Arts, Elm University")], "school", "Elm University"),
        ("job-at-body", [("occupation", "Curator of Maps at Elm Museum")], "affiliation", "Elm Museum"),
        ("part-of-body", [("affiliation", "Ice Lab at Elm University")], "affiliation", "Elm University"),
        (
            "address-at-school",
            [("school", "Elm College"), ("email", "m@elm.example.org")],
            "affiliation",
            "Elm College",
        ),
        ("fellow-of", [("award", "Fellow of the Polar Society")], "affiliation", "Polar Society"),
        ("office-in", [("occupation", "MP")], "affiliation", "Parliament"),
        ("kind-of-job", [("occupation", "cellist")], "occupation", "musician"),
        ("member-of-house", [("affiliation", "House of Commons")], "occupation", "politician"),
        ("prize-for", [("award", "Elm Prize for Poetry")], "occupation", "poet"),
        ("degree-to-practise", [("degree", "MD")], "occupation", "physician"),
    ],
)
def test_implied_values(namesakes, rule, facts, attribute, value):
    values = namesakes.profile(*facts).attributes[attribute]
    assert [(v.value, v.rules) for v in values if v.kind == "inferred"] == [(value, (rule,))]


def test_a_stated_nationality_outweighs_the_birthplace(namesakes):
    profile = namesakes.profile(("birthplace", "Leeds"), ("nationality", "Kenyan"))
    assert [value.value for value in profile.attributes["nationality"]] == ["Kenyan"]


def test_relatives_pass_between_namesakes_who_are_related(namesakes):
    texts = {"a": "Mira Tolland, mother of Mira B. Tolland", "b": "Mira B. Tolland married Osric Venn"}
    facts = [
        ("a", "relatives", "Mira B. Tolland"),
        ("b", "othername", "Mira B. Tolland"),
        ("b", "relatives", "Osric Venn"),
    ]
    mother = namesakes.find(texts, facts, {"a": "a", "b": "b"}).profiles[0]
    assert [(v.value, v.rules) for v in mother.attributes["relatives"]][1] == (
        "Osric Venn",
        ("relatives-of-relatives",),
    )


@pytest.mark.parametrize(
    ("measure", "first", "second", "expected"),
    [
        ("days", "1962-03-04", "1962", 1),
        ("days", "1962-03-04", "1963-03-04", 0.5),
        ("days", "1962", "1970", 0),
        ("days", "spring", "1970", 0),
        ("levenshtein", "cellist", "cellists", 7 / 8),
        ("jaccard", "a b", "b c", 1 / 3),
        ("dice", "a b", "b c", 1 / 2),
        ("cosine", "a", "a b c d", 1 / 2),
    ],
)
def test_similarities(measure, first, second, expected):
    assert MEASURES[measure](first, second) == pytest.approx(expected)
