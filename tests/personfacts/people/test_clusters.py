import numpy as np
import pytest

from personfacts.errors import UserError
from personfacts.inputs.corrections import PairCorrection
from personfacts.people import METHODS, explain_merge, find_people
from personfacts.people.graph import bic_means

THREE = [["bread"], ["cello-1", "cello-2"], ["ice-1", "ice-2", "ice-3"]]
ENTRIES = (
    "Mira Tolland, glaciologist at Larkmoor University, drills ice cores on the Vesterhavn Glacier\n"
    "Mira Tolland, cellist of the Tidewater Quartet, plays Brahms sonatas with Osric Venn\n"
)


def correction(page, other, is_same):
    return PairCorrection("mira  TOLLAND", page, other, is_same, "fixes.csv, line 2")


@pytest.mark.parametrize("method", METHODS[:2])
def test_the_number_of_people_is_found(namesakes, method):
    assert namesakes.clusters(namesakes.find(method=method)) == THREE


def test_the_graph_joins_pages_by_associates_and_values(namesakes):
    facts = [("ice-3", "affiliation", "Larkmoor University"), ("ice-1", "affiliation", "Larkmoor University")]
    people = namesakes.find(facts=facts, method="graph")
    person_of = {page: profile.person for profile in people.profiles for page in profile.pages}
    assert person_of["cello-1"] == person_of["cello-2"] != person_of["ice-1"] != person_of["bread"]
    (merge,) = explain_merge(people.merges, "cello-1", "cello-2")
    assert "o. venn" in merge.rules[0].evidence


def test_bic_means_finds_the_number_of_blobs():
    random = np.random.default_rng(0)
    points = np.vstack([centre + random.normal(0, 0.05, (20, 3)) for centre in np.eye(3)])
    assert sorted(sorted(members // 20) for members in bic_means(points)) == [[0] * 20, [1] * 20, [2] * 20]


def test_each_merge_is_explained_by_rules_that_add_up_to_it(namesakes):
    people = namesakes.find()
    assert len(people.merges) == 3
    (merge,) = explain_merge(people.merges, "cello-2", "cello-1")
    reasons = {reason.rule: reason for reason in merge.rules}
    assert reasons["same-associates"].evidence == ("o. venn",)
    assert "brahms" in reasons["near-words"].evidence or "tidewater" in reasons["near-words"].evidence
    assert 1 / (1 + np.exp(-sum(r.weight for r in merge.rules))) == pytest.approx(merge.probability, abs=0.03)
    assert explain_merge(people.merges, "ice-3", "ice-2")
    assert not explain_merge(people.merges, "ice-1", "cello-1")


@pytest.mark.parametrize("heading", ["Mira Tolland may refer to:\n", "Directory of members\n", ""])
def test_a_list_joins_each_of_its_people_without_chaining_them(namesakes, heading):
    facts = [("list", "occupation", "glaciologist"), ("list", "occupation", "cellist")]
    people = namesakes.find({**namesakes.texts, "list": heading + ENTRIES}, facts)
    assert namesakes.clusters(people) == [["bread"], ["cello-1", "cello-2", "list"], [*THREE[2], "list"]]
    cellist = next(profile for profile in people.profiles if "cello-1" in profile.pages)
    assert [v.value for v in cellist.attributes["occupation"] if v.kind == "stated"] == ["cellist"]
    assert not explain_merge(people.merges, "ice-1", "cello-1")


def test_a_list_alone_gives_a_profile_for_each_entry(namesakes):
    people = namesakes.find({"list": "Mira Tolland may refer to:\n" + ENTRIES})
    assert namesakes.clusters(people) == [["list"], ["list"]]
    assert len({profile.person for profile in people.profiles}) == 2


@pytest.mark.parametrize("method", ["rules", "graph"])
def test_given_people_are_kept_together_and_apart(namesakes, method):
    people = namesakes.find(persons={"ice-1": "a", "bread": "a", "cello-1": "b", "cello-2": "c"}, method=method)
    pages = {profile.person: set(profile.pages) for profile in people.profiles}
    assert {"ice-1", "bread"} <= pages["a"]
    assert (pages["b"], pages["c"]) == ({"cello-1"}, {"cello-2"})


def test_corrections_are_obeyed_even_through_a_third_page(namesakes):
    people = namesakes.find(pairs=[correction("ice-1", "ice-2", False), correction("bread", "cello-1", True)])
    clusters = namesakes.clusters(people)
    assert ["bread", "cello-1", "cello-2"] in clusters
    assert not any({"ice-1", "ice-2"} <= set(cluster) for cluster in clusters)
    assert explain_merge(people.merges, "bread", "cello-1")[0].rules[0].rule == "correction"


def test_unlike_pages_of_one_given_person_each_bring_their_partners(namesakes):
    people = namesakes.find(persons={"cello-1": "a", "ice-1": "a"})
    assert namesakes.clusters(people) == [["bread"], [*THREE[1], *THREE[2]]]
    assert len(people.merges) == 4


def test_a_page_is_kept_from_all_that_is_tied_to_its_barred_partner(namesakes):
    people = namesakes.find(pairs=[correction("bread", "cello-1", True), correction("bread", "cello-2", False)])
    assert namesakes.clusters(people) == [["bread", "cello-1"], ["cello-2"], THREE[2]]


@pytest.mark.parametrize("is_same", [True, False])
def test_a_correction_against_the_given_people_is_refused(namesakes, is_same):
    persons = {"ice-1": "a", "ice-2": "b" if is_same else "a"}
    with pytest.raises(UserError, match=r"fixes\.csv, line 2"):
        namesakes.find(persons=persons, pairs=[correction("ice-1", "ice-2", is_same)])


def test_results_depend_on_neither_order_nor_batch(namesakes):
    own, other = namesakes.sketches(), namesakes.sketches(name="Wilma Starke")
    (alone,) = find_people(own, namesakes.step)
    assert find_people([*other, *reversed(own)], namesakes.step)[1] == alone


def test_many_near_copies_do_not_split_a_person(namesakes):
    pages = ("ice-1", "ice-2", "cello-1")
    texts = {f"{page}/{copy}": f"{namesakes.texts[page]}\nVisitor {copy}" for page in pages for copy in range(40)}
    assert sorted(len(profile.pages) for profile in namesakes.find(texts).profiles) == [40, 80]


@pytest.mark.parametrize("method", ["rules", "graph"])
def test_pages_without_the_name_or_words_stay_apart(namesakes, method):
    assert namesakes.clusters(namesakes.find({"1": "?", "2": "!"}, method=method)) == [["1"], ["2"]]
