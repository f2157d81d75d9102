"""How far the probabilities can be trusted: precision against recall, and calibration."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from personfacts.evaluation.sections import Cell, Section

WANTED_PRECISION = 80
# Most candidates are near 0 and wrong, and counting them would flatter any system's calibration.
LEAST_PROBABILITY = 0.1
CALIBRATION_ERROR, THRESHOLD = "calibration error", f"threshold for precision {WANTED_PRECISION}"
_DIGITS = {CALIBRATION_ERROR: 3, THRESHOLD: 2}
_BINS = 10
_CURVE_THRESHOLDS = np.arange(99, 0, -1) / 100


class Bin(NamedTuple):
    low: float
    facts: int
    probability: float
    right: float


def probability_sections(probabilities: NDArray[np.float64], right: NDArray[np.bool_], expected: int) -> list[Section]:
    """The arrays have an entry for each candidate, most probable first. `expected` counts the gold values."""
    matched = np.cumsum(right)

    def point(threshold: float) -> list[Cell]:
        answered = int(np.searchsorted(-probabilities, -threshold, "right"))
        hits = int(matched[answered - 1]) if answered else 0
        measures = (hits / (answered or 1), hits / (expected or 1), 2 * hits / (answered + expected or 1))
        return [f"{threshold:g}", answered, *(100 * measure for measure in measures)]

    curve = [row for row in map(point, _CURVE_THRESHOLDS) if row[1]]
    bins = calibration_bins(probabilities, right)
    confident = sum(each.facts for each in bins)
    error = sum(each.facts * abs(each.probability - each.right) for each in bins) / confident if bins else None
    threshold = threshold_for(WANTED_PRECISION / 100, probabilities, right)
    recall_there = None if threshold is None else point(threshold)[3]
    figures: list[list[Cell]] = [
        ["all values", expected, 100 * int(right.sum()) / (expected or 1), error, confident, threshold, recall_there]
    ]
    method = (
        f"The expected calibration error is over the facts above {LEAST_PROBABILITY}. The threshold is read off these "
        "same results, so on other names it gives only about that precision."
    )
    columns = ("scope", "values", "candidate recall", CALIBRATION_ERROR, "facts", THRESHOLD, "recall there")
    by_bin: list[list[Cell]] = [
        [f"{each.low:.1f}–{each.low + 1 / _BINS:.1f}", each.facts, 100 * each.probability, 100 * each.right]
        for each in bins
    ]
    return [
        Section("probabilities", "Probabilities", method, columns, figures, column_digits=_DIGITS),
        Section(
            "precision_recall",
            "Precision and recall",
            f"One threshold for all names, from 0.99 down to 0.01. The dashed line is precision {WANTED_PRECISION}.",
            ("threshold", "facts", "precision", "recall", "F"),
            curve,
            printed=False,
        ),
        Section(
            "calibration",
            "Calibration",
            f"Facts above {LEAST_PROBABILITY}, reported or not, in bins. True probabilities lie on the dashed line.",
            ("probability", "facts", "mean probability", "share right"),
            by_bin,
            printed=False,
        ),
    ]


def calibration_bins(probabilities: NDArray[np.float64], right: NDArray[np.bool_]) -> list[Bin]:
    """Bins of equal width, each with its upper edge. Empty ones are left out."""
    numbers = np.where(probabilities > LEAST_PROBABILITY, np.ceil((probabilities * _BINS).round(9)) - 1, -1)
    members = {number: numbers == number for number in range(_BINS)}
    return [
        Bin(number / _BINS, int(own.sum()), float(probabilities[own].mean()), float(right[own].mean()))
        for number, own in members.items()
        if own.any()
    ]


def threshold_for(precision: float, probabilities: NDArray[np.float64], right: NDArray[np.bool_]) -> float | None:
    """The lowest threshold of two decimals at which at least this share of the facts is right."""
    for threshold in _CURVE_THRESHOLDS[::-1].tolist():
        reported = right[probabilities >= threshold]
        if len(reported) and reported.sum() >= round(precision * len(reported), 9):
            return float(threshold)
    return None
