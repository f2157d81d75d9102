import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_score

from personfacts.evaluation.probability_scores import calibration_bins, probability_sections, threshold_for


def figures(probabilities, right, expected):
    sections = probability_sections(np.array(probabilities, float), np.array(right, bool), expected)
    return sections[0].records()[0], sections[1].records()


def test_figures_of_a_case_worked_by_hand():
    found, curve = figures([0.9, 0.9, 0.9, 0.9, 0.3, 0.3, 0.1, 0.0], [1, 1, 1, 1, 0, 0, 0, 1], expected=10)
    assert found["candidate recall"] == 50
    assert found["calibration error"] == pytest.approx((4 * 0.1 + 2 * 0.3) / 6)
    assert found["threshold for precision 80"] == 0.31
    at = {row["threshold"]: row for row in curve}
    assert "0.91" not in at
    assert at["0.9"] == {"threshold": "0.9", "facts": 4, "precision": 100, "recall": 40, "F": pytest.approx(800 / 14)}
    assert at["0.3"]["facts"] == 6


def test_no_candidates_give_no_figures():
    found, curve = figures([], [], expected=3)
    assert list(found.values()) == ["all values", 3, 0, None, 0, None, None]
    assert curve == []


def test_bins_and_threshold_agree_with_scikit_learn():
    random = np.random.default_rng(1)
    probabilities = np.sort(random.random(2000))[::-1]
    right = random.random(2000) < probabilities**2
    above = probabilities > 0.1
    shares, means = calibration_curve(right[above], probabilities[above], n_bins=10)
    bins = calibration_bins(probabilities, right)
    assert [each.right for each in bins] == pytest.approx(shares)
    assert [each.probability for each in bins] == pytest.approx(means)
    threshold = threshold_for(0.8, probabilities, right)
    assert precision_score(right, probabilities >= threshold) >= 0.8
    assert precision_score(right, probabilities >= threshold - 0.01) < 0.8
