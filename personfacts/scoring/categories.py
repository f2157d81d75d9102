"""Macro-F1 over people, with intervals from resampling them. Classes are numbers, one for each person."""

import numpy as np
from numpy.typing import NDArray

from personfacts.scoring.bootstrap import LEVEL, SAMPLES, Interval

Classes = NDArray[np.int64]


def macro_f(gold: Classes, chosen: Classes, before: Classes | None = None) -> Interval:
    """The mean of F over the classes in `gold`; with `before`, its gain over those choices, on the same draws."""
    kinds, counts = np.unique(
        np.column_stack([gold, chosen, gold if before is None else before]), axis=0, return_counts=True
    )
    draws = np.vstack([counts, np.random.default_rng(0).multinomial(len(gold), counts / len(gold), SAMPLES)])
    scores = _macro_f(draws, kinds[:, 0], kinds[:, 1])
    if before is not None:
        scores -= _macro_f(draws, kinds[:, 0], kinds[:, 2])
    low, high = np.quantile(scores[1:], [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return Interval(float(scores[0]), float(low), float(high))


def _macro_f(draws: NDArray[np.int64], gold: Classes, chosen: Classes) -> NDArray[np.float64]:
    """`draws` has a row for each sample, counting its people of each kind."""
    classes = np.unique(gold)
    is_gold, is_chosen = gold[:, None] == classes, chosen[:, None] == classes
    return (2 * (draws @ (is_gold & is_chosen)) / np.maximum(draws @ is_gold + draws @ is_chosen, 1)).mean(axis=1)
