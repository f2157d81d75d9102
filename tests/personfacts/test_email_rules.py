import numpy as np
import pytest

from mln.inference import marginals
from personfacts import locations
from personfacts.analysis import analyse
from personfacts.attributes import ground_candidates, infer_facts, open_database
from personfacts.model import Page
from personfacts.outputs.weps import counts_in_weps
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings
from personfacts.training.labels import UNLABELLED, labels_of

NAME = "Ysolde Varnack"
STEP = load_rulebook(locations.RULES).steps["attributes"]
FACTORS = ("complete-consistency", "partial-consistency", "prior-knowledge")
# The shape of Figure 4 of Gu and others: an address twice, its prefix at another domain, and a blocked one there.
FOUR = {
    "sure": "Ysolde Varnack. Email: yvarnack@cs.example.org",
    "copy": "Questions go to yvarnack@cs.example.org",
    "same prefix": "Questions go to yvarnack@example.org",
    "blocked": "Ysolde Varnack. Email: email@example.org",
}


def analysed(pages):
    return analyse(pages, Settings(cache=None))


def candidates_of(pages):
    with open_database(pages, STEP, {}) as database:
        return ground_candidates(database, pages)


def emails(html):
    facts = infer_facts(analysed([Page(NAME, "1", html)]), STEP, {}, STEP.weights.threshold)
    return [fact for fact in facts if fact.attribute == "email"]


@pytest.fixture(scope="module")
def chances():
    candidates = candidates_of(analysed([Page(NAME, key, snippet=text) for key, text in FOUR.items()]))
    grounding = candidates.grounding

    def with_factors(*factors, method="bp"):
        left_out = [rule in FACTORS and rule not in factors for rule, _ in grounding.slots]
        found = marginals(grounding.network, np.where(left_out, 0, grounding.weights(STEP.weights.values)), method)
        atoms = zip(candidates.atoms, found.probabilities, strict=True)
        return {page.id: chance for (page, attribute, _), chance in atoms if attribute == "email"}

    return with_factors


def test_a_blocked_address_is_no_candidate(chances):
    assert set(chances()) == {"sure", "copy", "same prefix"}


def test_complete_consistency_draws_copies_together(chances):
    before, after = chances(), chances("complete-consistency")
    assert before["copy"] < after["copy"]
    assert abs(after["sure"] - after["copy"]) < abs(before["sure"] - before["copy"])
    assert after["same prefix"] == pytest.approx(before["same prefix"])


def test_partial_consistency_raises_both_addresses_with_the_prefix(chances):
    before, after = chances(), chances("partial-consistency")
    assert after["same prefix"] > before["same prefix"]
    assert after["copy"] > before["copy"]


def test_prior_knowledge_raises_only_the_address_at_the_blocked_domain(chances):
    before, after = chances(), chances("prior-knowledge")
    assert after.pop("same prefix") > before.pop("same prefix")
    assert after == pytest.approx(before)


def test_on_this_tree_belief_propagation_is_exact(chances):
    assert chances(*FACTORS) == pytest.approx(chances(*FACTORS, method="enumerate"), abs=1e-4)


def test_an_address_on_many_pages_is_a_chain():
    grounding = candidates_of(analysed([Page(NAME, str(n), snippet=FOUR["copy"]) for n in range(40)])).grounding
    assert (grounding.network.factor_slot == grounding.slots.index((FACTORS[0], ()))).sum() == 39


@pytest.mark.parametrize(
    ("html", "value", "has_span"),
    [
        ("Email: yvarnack [at] example (dot) org", "yvarnack [at] example (dot) org", True),
        ("Email: {quill,yvarnack}@example.org", "{quill,yvarnack}@example.org", True),
        ("<a href='mailto:yvarnack@example.org'>Write to me</a>", "yvarnack@example.org", False),
    ],
)
def test_hidden_addresses_are_found_but_are_no_weps_answers(html, value, has_span):
    [fact] = emails(f"<h1>{NAME}</h1><p>{html}")
    assert (fact.value, fact.normalized, fact.kind) == (value, "yvarnack@example.org", "stated")
    assert (fact.start is not None) == has_span
    assert not counts_in_weps(fact)


def test_masks_images_and_other_peoples_links_are_not_reported():
    html = "Email: ***@example.org, varnack@2x.png <a href='mailto:robert.varnack@example.org'>Robert</a>"
    assert not emails(f"<h1>{NAME}</h1><p>{html}")


def test_labels_say_nothing_of_addresses_that_are_not_shown_plainly():
    html = f"<h1>{NAME}</h1>a@example.org, b [at] example.org, <a href='mailto:varnack@example.org'>mail</a>"
    candidates = candidates_of(analysed([Page(NAME, "1", html, labels={"email": ()})]))
    labels = zip(candidates.atoms, labels_of(candidates), strict=True)
    assert {value for (_, _, value), label in labels if label != UNLABELLED} == {"a@example.org"}
