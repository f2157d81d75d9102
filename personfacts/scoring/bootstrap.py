"""Percentile intervals from resampling names, which are the independent units of every corpus."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

import numpy as np

from personfacts.scoring.attributes import Counts

SAMPLES = 2000
LEVEL = 0.95

Measure = Literal["precision", "recall", "f"]


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


def interval(by_name: Mapping[str, Counts], measure: Measure = "f") -> Interval:
    """The micro-averaged measure."""
    return _resample(_table(by_name, sorted(by_name)), lambda totals: getattr(Counts(*totals), measure))


def paired_interval(before: Mapping[str, Counts], after: Mapping[str, Counts], measure: Measure = "f") -> Interval:
    """The gain from `before` to `after`, with both scored on the same draws of names."""
    names = sorted({*before, *after})
    return _resample(
        np.hstack([_table(before, names), _table(after, names)]),
        lambda totals: getattr(Counts(*totals[3:]), measure) - getattr(Counts(*totals[:3]), measure),
    )


def mean_interval(by_name: Mapping[str, float]) -> Interval:
    """A macro-average. For a paired comparison, pass each name's difference."""
    rows = np.array([(by_name[name], 1) for name in sorted(by_name)], float).reshape(-1, 2)
    return _resample(rows, lambda totals: totals[0] / (totals[1] or 1))


def _table(by_name: Mapping[str, Counts], names: list[str]) -> np.ndarray:
    counts = (by_name.get(name, Counts()) for name in names)
    return np.array([(c.matched, c.overgenerated, c.missed) for c in counts], int).reshape(-1, 3)


def _resample(rows: np.ndarray, statistic: Callable[[list], float]) -> Interval:
    """`rows` has a row a name; `statistic` takes the column totals."""
    random = np.random.default_rng(0)
    draws = [statistic(random.choice(rows, len(rows)).sum(axis=0).tolist()) for _ in range(SAMPLES)]
    low, high = np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return Interval(statistic(rows.sum(axis=0).tolist()), float(low), float(high))
