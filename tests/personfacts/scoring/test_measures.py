import random
from statistics import fmean

import pytest

from personfacts.model import CleanPage, Fact, Profile, ProfileValue
from personfacts.scoring.attributes import Answer, Counts, comparison_key, score_attributes, weps_spelling
from personfacts.scoring.bootstrap import interval, mean_interval, paired_interval
from personfacts.scoring.clusters import ClusterGold, score_clusters
from personfacts.scoring.links import Link, score_links
from personfacts.scoring.people import PersonAnswer, best_values, score_people


def fact(page, attribute, value, probability=0.9, start=None):
    end = None if start is None else start + len(value)
    return Fact("A", page, attribute, value, value, probability, "stated", start, end, ())


@pytest.mark.parametrize(
    ("value", "key"),
    [
        ('"The  Alder\nQuartet "', "Alder Quartet"),
        ("The Alder Quartet .", "Alder Quartet"),
        ("Order of the Star of the Sea", "Order of Star of the Sea"),
        ("Duluth, Minnesota, USA", "Duluth Minnesota, USA"),
    ],
)
def test_comparison_key(value, key):
    assert comparison_key(value) == key


def test_only_labelled_pages_and_attributes_are_scored():
    gold = {("A", "1"): {"award": ("Thorne Medal", "Corvane Prize"), "fax": ()}, ("B", "1"): {"award": ("X",)}}
    claims = [
        fact("1", "award", "the Thorne Medal"),
        fact("1", "award", "Thorne Medal."),
        fact("1", "award", "corvane prize"),
        fact("1", "fax", "555-0100"),
        fact("1", "phone", "555-0100"),
        fact("2", "award", "Thorne Medal"),
    ]
    scores = score_attributes(gold, claims)
    assert scores.by_name == {"A": Counts(1, 2, 1), "B": Counts(0, 0, 1)}
    assert scores.by_attribute["fax"] == scores.only("fax").overall == Counts(0, 1, 0)
    assert scores.overall.f == pytest.approx(1 / 3)
    assert scores.macro == pytest.approx((1 / 6, 1 / 4, 1 / 5))
    assert [answer.value for answer in scores.missed] == ["Corvane Prize", "X"]


def test_accents_match_question_marks_only_in_weps():
    gold, claims = {("A", "1"): {"mentor": ("In?s",)}}, [fact("1", "mentor", "Inés")]
    assert score_attributes(gold, claims, weps_spelling).overall.matched == 1
    assert score_attributes(gold, claims).overall.matched == 0


def test_a_steady_gain_shows_in_the_paired_interval_though_the_single_ones_overlap():
    before = {str(i): Counts(10 * i, 50, 100 - 10 * i) for i in range(1, 9)}
    after = {name: counts + Counts(2, 0, -2) for name, counts in before.items()}
    assert interval(after).low < interval(before).estimate < interval(after).estimate < interval(before).high
    gain = paired_interval(before, after)
    assert 0 < gain.low < gain.estimate < gain.high
    assert interval(dict(reversed(before.items()))) == interval(before)
    assert mean_interval({"a": 0.0, "b": 1.0}) == (0.5, 0, 1)
    assert interval({}) == (0, 0, 0)


@pytest.mark.parametrize("seed", range(20))
def test_bcubed_equals_its_definition(seed):
    chance, pages = random.Random(seed), "abcdefghij"

    def cover():
        choices = {page: chance.sample(range(4), chance.choice([1, 1, 2])) for page in pages}
        return [frozenset(page for page in pages if index in choices[page]) for index in range(4)]

    def precision(clusters, classes):
        def shared(groups, a, b):
            return sum(a in group and b in group for group in groups)

        return fmean(
            fmean(min(n, shared(classes, a, b)) / n for b in pages if (n := shared(clusters, a, b))) for a in pages
        )

    people, answer = cover(), cover()
    scores = score_clusters(ClusterGold(tuple(people)), answer)
    assert (scores.precision, scores.recall) == pytest.approx((precision(answer, people), precision(people, answer)))


def test_one_value_is_scored_for_each_real_person():
    gold = {("A", "1"): {"award": ("X",), "fax": ()}, ("A", "2"): {"award": ("Y",)}, ("A", "3"): {"award": ("Z",)}}
    clusters = {"A": ClusterGold((frozenset("12"), frozenset("3")))}
    merged = PersonAnswer(("1", "2", "3"), (Answer("A", "2", "award", "Y"), Answer("A", "1", "fax", "5")))
    assert score_people(gold, clusters, {"A": [merged]}).by_attribute == {"award": Counts(1, 1, 1), "fax": Counts(0, 1)}
    assert score_people(gold, clusters, {}).overall == Counts(0, 0, 2)


def test_best_values_pass_over_values_from_outside():
    awards = (ProfileValue("Outside", 0.99, ()), ProfileValue("X", 0.9, ("1",)))
    facts = [fact("1", "award", "Y", 0.95), fact("1", "award", "X", 0.8)]
    assert best_values(Profile("A", "p", ("1",), {"award": awards}), facts).values == (Answer("A", "1", "award", "X"),)


def test_links_take_the_attribute_of_the_fact_over_them():
    text = "Born May 2, 1931 in Whitby. In 1931 it rained."
    links = [
        Link("A", "1", "May 2", 0, "dateofbirth"),
        Link("A", "1", "1931", 0, "dateofbirth"),
        Link("A", "1", "Whitby", 0, "birthplace"),
        Link("A", "1", "1931", 1, None),
    ]
    facts = [fact("1", "dateofbirth", "May 2, 1931", start=5), fact("1", "birthplace", "rained", start=39)]
    assert score_links(links, [CleanPage("A", "1", "", text)], facts).overall == Counts(2, 0, 1)
