"""One pseudo-likelihood fit over all rules of a step, from the atoms of chosen names."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from importlib import import_module

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

import mln
from personfacts.rulebook import Step
from personfacts.training.labels import UNLABELLED
from personfacts.training.privacy import LEAST_NAMES
from personfacts.weights import Slot, Weights, name_digest

LEARNERS = ("pseudo_likelihood", "diagonal_newton", "bp_likelihood")
_DIGITS = 2


@dataclass(frozen=True)
class Priors:
    """Templates get a sparse prior, which keeps the weights file short.

    A hand-written rule is presumed to hold, so one that the data seldom meets still counts for `rule_mean`.
    """

    template_l1: float = 0.4
    template_l2: float = 2.0
    rule_l2: float = 3.0
    rule_mean: float = 1.2


class Fitter:
    """`labels` and `owners` have, for each atom, 1, 0 or -1 and the name it is about."""

    def __init__(
        self,
        step: Step,
        grounding: "mln.Grounding",
        labels: NDArray[np.int8],
        owners: Sequence[str],
        shareable: Callable[[Sequence[object]], bool] = lambda constants: True,
    ) -> None:
        self.step, self.grounding, self.labels = step, grounding, labels
        self.names, self.owners = np.unique(np.array(owners, dtype=object), return_inverse=True)
        slots, network = grounding.slots, grounding.network
        self.written = grounding.weights(dict.fromkeys(slots, np.nan))
        self._is_template = np.array([bool(constants) for _, constants in slots], bool)
        first_atom = network.literals[network.clause_start[network.factor_start[:-1]]] >> 1
        labelled = labels[first_atom] != UNLABELLED
        pairs = (network.factor_slot[labelled], self.owners[first_atom[labelled]])
        self._seen = csr_array((np.ones(labelled.sum(), bool), pairs), (len(slots), len(self.names)))
        general = np.flatnonzero(np.diff(self._seen.indptr) >= LEAST_NAMES)
        self._shareable = np.zeros(len(slots), bool)
        self._shareable[general] = [shareable(slots[slot][1]) for slot in general]

    def atoms_of(self, names: Collection[str]) -> NDArray[np.bool_]:
        return self._mask_of(names)[self.owners]

    def fit(
        self,
        names: Collection[str],
        usable: Callable[[Slot], bool] = lambda slot: True,
        priors: Priors = Priors(),
        learner: str = LEARNERS[0],
        base: Weights | None = None,
    ) -> Weights:
        """Weights start from `base`, or from what is presumed, and their prior draws them back there.

        Slots that are not `usable` stay where they start, as do template constants seen under too few of these names.
        """
        slots, base = self.grounding.slots, base or Weights()
        general = self._shareable & (self._seen @ self._mask_of(names).astype(np.int32) >= LEAST_NAMES)
        # Constants that already have a weight were found general when it was learned.
        general |= np.array([slot in base.values for slot in slots], bool)
        free = np.isnan(self.written) & (general | ~self._is_template)
        free[free] = [usable(slots[slot]) for slot in np.flatnonzero(free)]
        labels = np.where(self.atoms_of(names), self.labels, UNLABELLED).astype(np.int8)
        l1 = np.where(self._is_template, priors.template_l1, 0.0)
        l2 = np.where(self._is_template, priors.template_l2, priors.rule_l2)
        presumed = np.where(free & ~self._is_template, priors.rule_mean, 0.0).tolist()
        start = np.where(np.isnan(self.written), list(map(base.values.get, slots, presumed)), self.written)
        mean = np.where(free, start, 0.0)
        learn = getattr(import_module("mln.learning"), learner)
        fitted = learn(self.grounding.network, labels, start, free, l1, l2, mean).round(_DIGITS) + 0.0
        kept = np.flatnonzero(free & ((fitted != 0) | (start != 0) | ~self._is_template))
        values = {slots[slot]: float(fitted[slot]) for slot in kept}
        learned_from = base.names.union(map(name_digest, names))
        return Weights({**base.values, **values}, {**base.texts, **self.step.texts}, learned_from, base.threshold)

    def _mask_of(self, names: Collection[str]) -> NDArray[np.bool_]:
        wanted = set(names)
        return np.array([name in wanted for name in self.names], bool)


def folds_of(names: Collection[str], count: int) -> list[list[str]]:
    """The names dealt in turn, in alphabetical order."""
    ordered = sorted(names)
    return [ordered[fold::count] for fold in range(min(count, len(ordered)))]
