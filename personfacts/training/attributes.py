"""Training the attribute step, on all names or fold by fold."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from personfacts.analysis import Analysed
from personfacts.attributes import ground_candidates, open_database, probabilities_of
from personfacts.evaluation.judging import slot_weights
from personfacts.gazetteers import LISTED, Gazetteers, seed_rows
from personfacts.rulebook import Step
from personfacts.scoring.attributes import comparison_key
from personfacts.training.fitting import Fitter, folds_of
from personfacts.training.labels import labels_of
from personfacts.training.privacy import LEAST_NAMES, Privacy
from personfacts.training.seed_use import usable_slots
from personfacts.training.seeds import SeedCounts
from personfacts.weights import Slot, Weights


class AttributeTraining:
    """The pages, grounded once for every fit.

    `training_sets` names each set of names that will be learned from. Each gets seeds of its own, learned from those
    names alone, plus any that were written by hand. The seeds in the gazetteers go by `LISTED`, unless that is one of
    the sets.
    """

    def __init__(
        self,
        pages: Sequence[Analysed],
        step: Step,
        gazetteers: Gazetteers,
        training_sets: Mapping[str, Collection[str]],
    ) -> None:
        self.pages, self.training_sets = pages, training_sets
        privacy = Privacy(pages, gazetteers.lexicon)
        counts = SeedCounts(pages, privacy)
        self.seeds = {label: counts.seeds(names) for label, names in training_sets.items()}
        written = gazetteers.written_seeds
        self.seed_sets = {LISTED: gazetteers.seeds} | {
            label: {a: (*learned.get(a, ()), *written.get(a, ())) for a in sorted({*learned, *written})}
            for label, learned in self.seeds.items()
        }
        rows = [row for item in self.seed_sets.items() for row in seed_rows(*item)]
        with open_database(pages, step, {"Seed": rows}) as database:
            self.candidates = ground_candidates(database, pages)
        atoms = self.candidates.atoms
        labels = labels_of(self.candidates)
        self.fitter = Fitter(
            step, self.candidates.grounding, labels, [page.name for page, _, _ in atoms], privacy.allows
        )

    def fit(self, label: str, without: Collection[str] = (), **options: Any) -> Weights:
        """Weights and a threshold from one training set, leaving out the rules named in `without`."""
        names = self.training_sets[label]
        usable = usable_slots(self.fitter.step, without, {LISTED, *self.training_sets} - {label})
        weights = self.fitter.fit(names, usable, **options)
        return replace(weights, threshold=self._threshold(names, usable, weights))

    def _threshold(self, names: Collection[str], usable: Callable[[Slot], bool], weights: Weights) -> float:
        """For calibrated probabilities, F is highest when the threshold is half of that F.

        Weights flatter the names they were learned from, so where there are enough, each half judges the other.
        """
        labels, wanted = self.fitter.labels, set(names)
        atoms = self.fitter.atoms_of(names)
        halves = folds_of(names, 2)
        judges = [(weights, names)]
        if len(names) >= 2 * LEAST_NAMES:
            judges = [(self.fitter.fit(half, usable), other) for half, other in (halves, halves[::-1])]
        probabilities = np.zeros(len(labels))
        for judge, judged in judges:
            own = self.fitter.atoms_of(judged)
            probabilities += probabilities_of(self.candidates, slot_weights(self.candidates, judge), own)
        order = np.argsort(-probabilities[atoms & (labels >= 0)], kind="stable")
        right = np.cumsum(labels[atoms & (labels >= 0)][order])
        # Labels of a later step's attributes, such as gender, are not this step's to find.
        extracted = {attribute for _, attribute, _ in self.candidates.atoms}
        expected = sum(
            len(set(map(comparison_key, values)))
            for analysed in self.pages
            if analysed.page.name in wanted
            for attribute, values in (analysed.page.labels or {}).items()
            if attribute in extracted
        )
        best = (2 * right / (np.arange(1, len(right) + 1) + expected)).max(initial=0.0)
        return round(float(best) / 2, 2) or 0.5
