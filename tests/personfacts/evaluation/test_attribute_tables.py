from types import SimpleNamespace

import pytest

from personfacts.evaluation.attribute_scores import attribute_sections
from personfacts.evaluation.attribute_tables import attribute_tables
from personfacts.evaluation.candidate_scores import JudgedCandidates
from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.measure import Measure
from personfacts.evaluation.recorded_baselines import with_baselines
from personfacts.scoring.attributes import AttributeScores, Counts, weps_spelling
from personfacts.settings import Settings


def scopes(corpus, names, parts=()):
    """Twelve names with 3,927 values are the size of the baseline's gold."""
    cells = {(f"name {n}", "award"): Counts(100, 50, 200 + 327 * (n == 0)) for n in range(names)}
    overall = with_baselines(attribute_sections(AttributeScores(cells), "", dict(parts)), SimpleNamespace(name=corpus))[
        0
    ]
    return [row[0] for row in overall.rows[:-1]]


def test_the_baseline_stands_only_beside_the_gold_it_was_measured_on():
    assert scopes("weps2", 12) == ["all values", "baseline"]
    assert scopes("demo", 12) == scopes("weps2", 13) == ["all values"]
    assert scopes("weps2", 13, {"twelve": [f"name {n}" for n in range(12)]}) == ["all values", "twelve", "baseline"]


def test_the_curve_counts_what_the_weps_scorer_counts():
    evaluation = Evaluation("demo", None, Settings(jobs=1, threshold=0.0))
    evaluation.measure = Measure(SimpleNamespace(answers="weps2", spell=weps_spelling))
    judged, counts = JudgedCandidates(evaluation), evaluation.score(evaluation.held_out.facts).overall
    assert (len(judged.atoms), judged.right.sum(), judged.expected) == (
        counts.answered,
        counts.matched,
        counts.expected,
    )


def test_f_without_a_rule_is_what_inference_without_it_gives():
    evaluation = Evaluation("demo", None, Settings(jobs=1))
    rules = next(section for section in attribute_tables(evaluation) if section.key == "rules")
    assert min(row["change"] for row in rules.records()) < 0
    for row in [row for row in rules.records() if row["file"].startswith("joint") or row["lost"] > 2]:
        again = evaluation.validation.judge(evaluation.held_out.groups, [row["rule"]])
        assert row["F without it"] == pytest.approx(100 * evaluation.score(again.facts).overall.f), row["rule"]
        assert len(rules.cases[row["rule"], "lost"]) == row["lost"]
