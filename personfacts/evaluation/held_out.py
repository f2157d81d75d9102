"""Facts for labelled names, each from weights, seeds and a threshold that never saw that name."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

from personfacts import locations
from personfacts.analysis import Analysed
from personfacts.errors import UserError
from personfacts.evaluation.fold_cache import FoldCache, remember
from personfacts.evaluation.judging import UNSEEN, Group, HeldOut, judge
from personfacts.gazetteers import load_gazetteers
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings
from personfacts.training.attributes import AttributeTraining
from personfacts.training.fitting import folds_of
from personfacts.training.learn import labelled_names
from personfacts.training.privacy import LEAST_NAMES
from personfacts.training.seed_use import check_seed_use, usable_slots
from personfacts.weights import Weights, read_weights

__all__ = ["DEFAULT_FOLDS", "UNSEEN", "CrossValidation", "Group", "HeldOut"]

DEFAULT_FOLDS = 4


class CrossValidation:
    """Names that the stored weights were learned from go into folds. With `folds` given, all names do.

    Nothing is grounded until it is needed, and a fit that has been made before comes from the cache.
    """

    def __init__(self, pages: Sequence[Analysed], settings: Settings, folds: int | None = None) -> None:
        self._rulebook = load_rulebook(settings.rules)
        self.settings, self.step = settings, self._rulebook.steps["attributes"]
        names = labelled_names(pages, self._rulebook.attributes)
        if not names:
            raise UserError("None of the pages has labels to score against. docs/formats.md has the format.")
        folded = [name for name in names if folds or self.step.weights.learned_from(name)]
        self.unseen = sorted(set(names) - set(folded))
        dealt = folds_of(folded, folds or DEFAULT_FOLDS)
        self.folds = {f"fold-{number}": fold for number, fold in enumerate(dealt, 1)}
        self._training_sets = {label: sorted(set(folded) - set(fold)) for label, fold in self.folds.items()}
        self._base = None if folds else _shipped_start(self.step.weights, folded)
        if not self._base and any(len(rest) < LEAST_NAMES for rest in self._training_sets.values()):
            raise UserError(
                f"Cross-validation needs {LEAST_NAMES} labelled names outside each fold, and there are only "
                f"{len(folded)} in all. Give more names, or names that the weights were not learned from."
            )
        if self.folds and not self._base:
            check_seed_use(self.step, load_gazetteers(settings.gazetteers))
        wanted = set(names)
        self.pages = [analysed for analysed in pages if analysed.page.name in wanted]

    @cached_property
    def training(self) -> AttributeTraining:
        gazetteers = load_gazetteers(self.settings.gazetteers)
        return AttributeTraining(self.pages, self.step, gazetteers, {} if self._base else self._training_sets)

    def release(self) -> None:
        """Frees the grounding, which is made again if it is needed."""
        vars(self).pop("training", None)

    def run(self, without: Collection[str] = (), **options: Any) -> HeldOut:
        """Fits every fold, leaving out the rules named in `without`."""
        if self.unseen:
            self._rulebook.require_weights()
        groups = self.fit(without, **options)
        return self.judge([*groups, Group(UNSEEN, self.unseen, self.step.weights)] if self.unseen else groups, without)

    def fit(self, without: Collection[str] = (), **options: Any) -> list[Group]:
        """A group for each fold."""
        groups = self.stored(without, **options)
        if groups is None:
            groups = [self._fit(label, without, options) for label in self.folds]
            self._cache.put(groups, self.folds, self._base and self._base.values, sorted(without), options)
        if not without and not options:
            remember(groups, self.step, self.settings)
        return groups

    def stored(self, without: Collection[str] = (), **options: Any) -> list[Group] | None:
        """What `fit` would give, if that takes no fitting."""
        return (
            self._cache.get(self.folds, self._base and self._base.values, sorted(without), options)
            if self.folds
            else []
        )

    def judge(self, groups: Sequence[Group], without: Collection[str] = ()) -> HeldOut:
        return judge(self.pages, self.training.candidates, groups, self.settings.threshold, without)

    def _fit(self, label: str, without: Collection[str], options: dict[str, Any]) -> Group:
        training, fold = self.training, self.folds[label]
        if not self._base:
            return Group(label, fold, training.fit(label, without, **options), training.seed_sets[label])
        # As in `learn`, weights that go on from others keep those others' seeds and threshold.
        usable = usable_slots(self.step, without, set())
        return Group(label, fold, training.fitter.fit(self._training_sets[label], usable, base=self._base, **options))

    @cached_property
    def _cache(self) -> FoldCache:
        return FoldCache(self.pages, self.step, self.settings)


def _shipped_start(stored: Weights, folded: Sequence[str]) -> Weights | None:
    """The shipped weights, if `learn` went on from them to these names. Each fold then does the same."""
    shipped = read_weights(locations.RULES / "attributes.weights.tsv") if folded else Weights()
    if shipped.names and shipped.names <= stored.names and not any(map(shipped.learned_from, folded)):
        return load_rulebook(locations.RULES).steps["attributes"].weights
    return None
