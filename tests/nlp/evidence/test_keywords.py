import pytest

from nlp.evidence.keywords import MOST_USES, KeywordFinder, Use
from nlp.given_names import female_log_odds
from nlp.names import PersonName

FINDER = KeywordFinder(
    [("gender", "male", "he"), ("gender", "male", "his"), ("gender", "female", "she"), ("gender", "female", "her")],
    [("gender", "female", "ms")],
    frozenset({"george", "robert", "mary"}),
)
GENERAL = {"anywhere", "with-name", "with-affiliation"}


def uses(text, name="Ysolde Varnack", affiliation="", is_snippet=True):
    return FINDER.uses(text, PersonName.parse(name), affiliation, is_snippet)


def ties(text, **options):
    return {(use.value, use.setting) for use in uses(text, **options) if use.setting not in GENERAL}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ysolde Varnack received her degree.", {("female", "tied")}),
        ("dr. varnack is a chemist. she teaches.", {("female", "tied")}),
        ("Ysolde is a chemist. She teaches.", {("female", "tied")}),
        ("Ms. Varnack teaches.", {("female", "title")}),
        ("ysolde varnack, bs, ms, phd", set()),
        ("Ysolde Varnack\nShe teaches.", {("female", "loose")}),
        ("she teaches chemistry.", {("female", "unnamed")}),
        ("He met Ysolde Varnack.", {("male", "ahead")}),
        ("advised by prof. ysolde varnack. his thesis is on glass.", {("male", "passing")}),
        ("Ysolde Varnack thanked Robert Quill for his help.", {("male", "others")}),
        ("Ysolde Varnack spoke. Zed Morlock said he agreed.", {("male", "others")}),
        ("Ysolde Varnack said she met a man and his dog.", {("female", "tied"), ("male", "others")}),
        ("Robert Varnack sold his farm.", {("male", "others")}),
        ("ysolde varnack is at george washington university. she teaches.", {("female", "tied")}),
        ("ysolde varnack is the robert quill professor of glass. she teaches.", {("female", "tied")}),
        ("Ysolde Varnack, the-her-site.example.org/his/page", set()),
    ],
)
def test_each_pronoun_is_tied_to_the_person_or_not(text, expected):
    assert ties(text) == expected


def test_a_surname_is_no_pronoun():
    assert not uses("Yaling He is a chemist. Professor He teaches.", name="Yaling He")


def test_a_whole_page_that_never_names_them_says_nothing():
    assert not uses("She teaches chemistry.", is_snippet=False)


def test_the_affiliation_is_noticed():
    use = Use("gender", "female", "with-affiliation")
    assert use in uses("she is at halvick university", affiliation="Dept. of Science, Halvick University")
    assert use not in uses("she is at another university", affiliation="Halvick University")


def test_one_page_has_a_bounded_say():
    assert uses("Ysolde Varnack teaches. " + "She sings. " * 5000)[Use("gender", "female", "tied")] == MOST_USES


def test_the_records_of_given_names_are_searched_from_end_to_end():
    assert female_log_odds("abigail") > 3 and female_log_odds("zoe") > 2
    assert female_log_odds("aaron") < -3 and female_log_odds("zygmunt") < -2
    assert [female_log_odds(name) for name in ("", "qqxqq", "明", 'a"b')] == [None] * 4
