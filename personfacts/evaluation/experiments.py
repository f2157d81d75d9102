"""One ground network, fitted again: without some rules, by another learner, or as a plain classifier."""

from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

import mln
from mln.explanation import contributions
from mln.inference import marginals
from personfacts.rulebook import Step
from personfacts.training.fitting import LEARNERS, Fitter, Priors
from personfacts.training.labels import UNLABELLED
from personfacts.weights import Slot, Weights

BP_LIKELIHOOD = "bp_likelihood"
BASELINE_CREDIT = "The baselines are those of Gu, Yang, Tang and Zhang (2016), on this model's attribute factors."


@dataclass(frozen=True)
class Trial:
    """Weights from the `learned` owners judge the `judged` ones. Slots that are not `usable` keep those of `base`."""

    learned: Collection[str]
    judged: Collection[str]
    base: Weights = field(default_factory=Weights)
    usable: Callable[[Slot], bool] = lambda slot: True


@dataclass(frozen=True)
class Experiment:
    """`labels` and `owners` have an entry for each atom. An atom that no trial judges gets 0."""

    step: Step
    grounding: "mln.Grounding"
    labels: NDArray[np.int8]
    owners: Sequence[str]
    trials: Sequence[Trial]
    priors: Priors = field(default_factory=Priors)

    def probabilities(self, without: Collection[str] = (), learner: str = LEARNERS[0]) -> NDArray[np.float64]:
        """The rules in `without` are gone in learning too, also those with a written weight."""
        grounding = copy(self.grounding)
        grounding.network = grounding.network.select(~self._factors_of(without))
        fitter = Fitter(self.step, grounding, self.labels, self.owners)
        unweighted: dict[Slot, float] = {(rule, ()): 0.0 for rule in self.step.texts}
        probabilities = np.zeros(len(self.labels))
        for trial in self.trials:
            fitted = trial.base
            if trial.learned:
                fitted = fitter.fit(trial.learned, trial.usable, self.priors, learner, trial.base)
            found = marginals(grounding.network, grounding.weights({**unweighted, **fitted.values}), "bp")
            judged = fitter.atoms_of(trial.judged)
            probabilities[judged] = found.probabilities[judged]
        return probabilities.round(4)

    def firings(self, rule: str) -> tuple[int, NDArray[np.int64]]:
        """How many ground formulas the rule has, and the atoms that are in them."""
        network = self.grounding.network.select(self._factors_of([rule]))
        return network.factor_count, np.unique(network.literals >> 1).astype(np.int64)

    def features(self, without: Collection[str]) -> csr_array:
        """Atoms by slots: how much each factor over that atom alone favours it."""
        network = self.grounding.network
        alone = np.diff(network.clause_start[network.factor_start]) == 1
        network = network.select(alone & ~self._factors_of(without))
        ones = np.ones(len(self.grounding.slots))
        return csr_array(contributions(network, ones, np.zeros(network.atom_count)).by_slot())

    def classified(
        self, features: NDArray[np.float64], classes: NDArray[np.int64], owners: Sequence[str]
    ) -> Iterator[tuple[str, NDArray[np.int64]]]:
        """Each baseline's name and its class for every row. Nothing, unless every trial has two classes to learn."""
        splits = [
            (_among(owners, trial.learned) & (classes != UNLABELLED), _among(owners, trial.judged))
            for trial in self.trials
        ]
        if any(len(np.unique(classes[learned])) < 2 for learned, _ in splits):
            return
        for name, model in _classifiers().items():
            predicted = np.zeros(len(classes), np.int64)
            for learned, judged in splits:
                if judged.any():
                    predicted[judged] = model.fit(features[learned], classes[learned]).predict(features[judged])
            yield name, predicted

    def _factors_of(self, rules: Collection[str]) -> NDArray[np.bool_]:
        return np.array([rule in rules for rule, _ in self.grounding.slots], bool)[self.grounding.network.factor_slot]


def _among(owners: Sequence[str], wanted: Collection[str]) -> NDArray[np.bool_]:
    chosen = set(wanted)
    return np.array([owner in chosen for owner in owners], bool)


def _classifiers() -> dict[str, Any]:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    return {
        "logistic regression": LogisticRegression(max_iter=1000),
        "SVM": LinearSVC(random_state=0, max_iter=10_000),
        "random forest": RandomForestClassifier(random_state=0),
    }
