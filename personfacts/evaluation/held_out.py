"""Facts for labelled names, each from weights, seeds and a threshold that never saw that name."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from personfacts.analysis import Analysed
from personfacts.attributes import facts_of, probabilities_of
from personfacts.errors import UserError
from personfacts.gazetteers import load_gazetteers
from personfacts.model import Fact
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings
from personfacts.training.attributes import AttributeTraining
from personfacts.training.fitting import folds_of
from personfacts.training.learn import labelled_names
from personfacts.training.privacy import LEAST_NAMES
from personfacts.weights import Weights

DEFAULT_FOLDS = 4
UNSEEN = "unseen"


@dataclass(frozen=True)
class Group:
    """Names, and the weights that judge them: a fold's, or the stored ones if the label is `UNSEEN`."""

    label: str
    names: Sequence[str]
    weights: Weights


@dataclass(frozen=True)
class HeldOut:
    """`probabilities` and `reported` have an entry for each of the candidates' atoms."""

    groups: Sequence[Group]
    probabilities: NDArray[np.float64]
    reported: NDArray[np.bool_]
    facts: Sequence[Fact]


class CrossValidation:
    """Names that the stored weights were learned from go into folds. With `folds` given, all names do."""

    def __init__(self, pages: Sequence[Analysed], settings: Settings, folds: int | None = None) -> None:
        rulebook = load_rulebook(settings.rules)
        self.settings, self.step = settings, rulebook.steps["attributes"]
        names = labelled_names(pages, rulebook.attributes)
        if not names:
            raise UserError("None of the pages has labels to score against. docs/formats.md has the format.")
        folded = [name for name in names if folds or self.step.weights.learned_from(name)]
        self.unseen = sorted(set(names) - set(folded))
        if self.unseen:
            rulebook.require_weights()
        dealt = folds_of(folded, folds or DEFAULT_FOLDS)
        self.folds = {f"fold-{number}": fold for number, fold in enumerate(dealt, 1)}
        training_sets = {label: sorted(set(folded) - set(fold)) for label, fold in self.folds.items()}
        if any(len(rest) < LEAST_NAMES for rest in training_sets.values()):
            raise UserError(
                f"Cross-validation needs {LEAST_NAMES} labelled names outside each fold, and there are only "
                f"{len(folded)} in all. Give more names, or names that the weights were not learned from."
            )
        wanted = set(names)
        own = [analysed for analysed in pages if analysed.page.name in wanted]
        self.training = AttributeTraining(own, self.step, load_gazetteers(settings.gazetteers), training_sets)

    def run(self, without: Collection[str] = (), **options: Any) -> HeldOut:
        """Fits every fold, leaving out the rules named in `without`."""
        groups = [
            Group(label, fold, self.training.fit(label, without, **options)) for label, fold in self.folds.items()
        ]
        return self.judge([*groups, Group(UNSEEN, self.unseen, self.step.weights)] if self.unseen else groups, without)

    def judge(self, groups: Sequence[Group], without: Collection[str] = ()) -> HeldOut:
        candidates = self.training.candidates
        left_out = np.array([rule in without for rule, _ in candidates.grounding.slots], bool)
        probabilities, reported = np.zeros(len(candidates.atoms)), np.zeros(len(candidates.atoms), bool)
        facts: list[Fact] = []
        for group in groups:
            atoms = self.training.fitter.atoms_of(group.names)
            known = {(rule, ()): 0.0 for rule in self.step.texts} | dict(group.weights.values)
            weights = np.where(left_out, 0.0, candidates.grounding.weights(known))
            own = probabilities_of(candidates, weights, atoms)
            threshold = group.weights.threshold if self.settings.threshold is None else self.settings.threshold
            facts += facts_of(candidates, weights, own, atoms & (own >= threshold))
            probabilities += own
            reported |= atoms & (own >= threshold)
        return HeldOut(groups, probabilities, reported, facts)
