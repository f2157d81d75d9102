import json
import shutil

import numpy as np
import pytest

from personfacts.authoring.case import Case
from personfacts.authoring.ledger import Ledger
from personfacts.authoring.losses import STAGES, losses, places_of
from personfacts.authoring.material import Material
from personfacts.authoring.session import Session
from personfacts.errors import UserError
from personfacts.settings import Settings

RIVALS = """// one-job: jobs compete.
6.0 Candidate(d, e, "occupation", _, x) ^ Candidate(d, e, "occupation", _, y) ^ x < y ^ Occupation(d, e, x)
  => !Occupation(d, e, y)
// turned: weaker than works-as.
3.0 Candidate(d, e, "occupation", m, x) ^ Before(m, "turned", _) => Occupation(d, e, x)"""


def write_page(tmp_path, text, labels=(), **more):
    row = {"name": "Mira Tolland", "id": "p", "text": text, "labels": {"occupation": list(labels)}} | more
    (tmp_path / "page.jsonl").write_text(json.dumps(row))


def test_shares_add_up_to_the_conditional_log_odds():
    settings = Settings(jobs=1)
    with Case(Material("demo", None, None).analysed(settings, "Tobias Wrenfield"), settings) as case:
        held_out = case.held_out
    network, weights = held_out.candidates.grounding.network, held_out.ledger.weights
    world = np.random.default_rng(0).random(network.atom_count) < 0.5
    ledger = Ledger(held_out.candidates, weights, world.astype(float))
    joint = 0
    for atom in range(network.atom_count):
        scores = []
        for truth in (False, True):
            flipped = world.copy()
            flipped[atom] = truth
            scores.append((weights[network.factor_slot] * network.factor_scale)[network.satisfied(flipped)].sum())
        shares = ledger.shares(atom)
        assert sum(share.value for share in shares) == pytest.approx(scores[1] - scores[0])
        joint += any(share.others for share in shares)
    assert joint > 10


def test_a_fact_with_its_sentence_rules_bindings_and_rivals(command, add_rules, people):
    add_rules(RIVALS)
    output = command("explain people.jsonl PAINTER --name 'Mira Tolland' --rules rules")
    assert "Mira Tolland works as «painter» here." in output
    assert "reported, labelled right" in output
    assert "+4.00 works-as rules/base.mln:26 m=<painter>" in " ".join(output.split())
    assert 'occupation "librarian"' in output.partition("Rivals")[2]


def test_a_sentence_gives_its_predicates(command, add_rules):
    output = command("explain 'Alan Turing works as chemist.' --name 'Alan Turing' --rules rules")
    assert 'Before(m, "as", "works as")' in output
    assert 'Offer(m, "occupation")' in output
    assert '0.88*  occupation  "chemist"  works-as' in output
    with pytest.raises(UserError, match="does not name Ada Lovelace"):
        command("explain 'Alan Turing works as chemist.' --rules rules")


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("Mira Tolland works as chemist.", "painter", ["not in the text"]),
        ("Mira Tolland works as Painter.", "painter", ['not in the text (the page has "Painter")']),
        ("Somebody works as painter.", "painter", ["name not found"]),
        ("Mira Tolland is here.\n" + "It is a long and dull day.\n" * 400 + "A painter.", "painter", ["not parsed"]),
        ("Mira Tolland works as zorbler.", "zorbler", ["no candidate"]),
        ("Mira Tolland works as London.", "London", ["no candidate", 'fails at Indicator(m, "occupation")']),
        ("Mira Tolland became painter.", "painter", ["no rule fires", "works-as  rules/base.mln:26", '"became"']),
        ("Mira Tolland works as chemist.\nMira Tolland turned painter.", "painter", ['rival (occupation "chemist"']),
        ("Mira Tolland works as painter.", "painter", ["It is reported"]),
    ],
)
def test_why_not_names_the_stage(command, add_rules, tmp_path, text, value, expected):
    add_rules(RIVALS)
    write_page(tmp_path, text, [value])
    output = command(f"why-not page.jsonl {value} --rules rules")
    assert [part for part in expected if part not in output] == [], output


def test_why_not_under_the_threshold_and_in_bulk(command, add_rules, people):
    assert "under the threshold" in command("why-not people.jsonl painter --rules rules --threshold 0.95")
    output = command("why-not people.jsonl --rules rules --jobs 1")
    assert "6 of 12 labelled values missed" in output
    assert "6 no rule fires" in output


def test_a_run_is_explained_after_its_source_is_gone(command, tmp_path):
    (tmp_path / "a.txt").write_text("Mira Tolland was born in London. Mira Tolland met the \x1b[31mbaker.")
    command("extract a.txt --name 'Mira Tolland' --out out --jobs 1")
    (tmp_path / "a.txt").unlink()
    [fact] = [f for f in map(json.loads, (tmp_path / "out/facts.jsonl").open()) if f["attribute"] == "birthplace"]
    output = command("explain out London")
    assert f"Probability {fact['probability']:.2f}" in output
    assert "The run gave it" not in output
    missed = command("why-not out Mira --attribute award") + command("why-not out met --attribute award")
    assert missed.count("Lost:") == 2
    assert "\x1b" not in missed
    with pytest.raises(UserError, match="not in the cache"):
        command("explain out London --no-cache")


def test_what_a_run_left_out_is_not_shown(command, tmp_path):
    write_page(tmp_path, "Mira Tolland was born in London, and she lives there with Osric Venn.")
    (tmp_path / "gone.txt").write_text("Osric Venn\n")
    command("extract page.jsonl --suppress gone.txt --out out --jobs 1")
    output = command("why-not out London --attribute birthplace --page p")
    assert "suppressed person" in output
    assert "Venn" not in output
    shutil.rmtree(tmp_path / "out")
    command("extract page.jsonl --attributes email --out out --jobs 1")
    with pytest.raises(UserError, match="--attributes"):
        command("explain out London")


def test_values_are_found_as_the_scorer_compares_them():
    text = "Professors at the\nUniversity of the Café, Paris"
    assert places_of("Professor", text) == []
    assert places_of("University of Caf? Paris.", text) == [(18, len(text))]


def test_why_not_accounts_for_every_missed_weps_value(shared_data):
    """One name by default, since parsing all twelve takes minutes. `why-not weps2` does the same for all."""
    material = Material("weps2", shared_data("weps").parent, "Allan Hanbury")
    settings = Settings(jobs=1)
    with Case(material.analysed(settings, material.name), settings) as case:
        gold = {(page.name, page.id): page.labels for page in material.pages if page.labels}
        missed = material.measure.score(gold, case.held_out.facts).missed
        lost = losses(case.held_out, missed)
    assert len(missed) > 20
    assert [loss.answer for loss in lost] == list(missed)
    assert {loss.stage for loss in lost} <= STAGES.keys()
    for loss in lost:
        if loss.atom is not None and loss.stage != "not counted":
            assert loss.probability < case.held_out.thresholds[loss.atom]
        if loss.stage == "not in the text":
            assert f" {loss.answer.value} " not in case.page(loss.answer.page).text


def test_an_unlabelled_source_needs_weights_for_all_rules(add_rules, tmp_path):
    add_rules('Candidate(d, e, "occupation", m, x) ^ Label(m, "job") => Occupation(d, e, x)')
    (tmp_path / "a.txt").write_text("Mira Tolland works as painter.")
    with pytest.raises(Exception, match="has no weight"):
        Session(Material(str(tmp_path / "a.txt"), None, "Mira Tolland")).judge(Settings(tmp_path / "rules", jobs=1))


def test_inferred_values_are_explained_and_part_of_a_value_leads_to_the_whole(command, tmp_path):
    write_page(tmp_path, "Mira Tolland was born in Chicago. She graduated from Yale University. She likes her work.")
    command("extract page.jsonl --out out --jobs 1")
    output = command("explain out american")
    assert 'nationality "American"' in output
    assert "citizen-by-birth" in output
    assert "profile.mln" in output
    assert "gender.mln" in command("explain out female")
    for source in ("out", "page.jsonl"):
        assert 'school "Yale University"' in command(f"explain {source} Yale").partition("that contain it")[2]
