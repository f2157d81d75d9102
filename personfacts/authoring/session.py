"""A source, judged and scored under one rule folder or edit after another."""

from collections.abc import Sequence
from dataclasses import dataclass

from personfacts.analysis import Analysed
from personfacts.authoring.bench import Bench, fitted_folds
from personfacts.authoring.material import Material
from personfacts.evaluation.fold_cache import remember
from personfacts.evaluation.judging import Group, HeldOut
from personfacts.evaluation.measure import gold_for
from personfacts.gazetteers import load_gazetteers
from personfacts.pipeline import readable
from personfacts.rulebook import Step, load_rulebook
from personfacts.scoring.attributes import AttributeScores, Gold
from personfacts.settings import Settings


@dataclass(frozen=True)
class Version:
    """What one state of the rules makes of the pages."""

    step: Step
    held_out: HeldOut
    gold: Gold
    scores: AttributeScores


class Session:
    """The folds are fitted in full to the first rules it is given. Later rules are edits of those.

    Without `in_folds`, the stored weights judge all names, as they do in `extract`.
    """

    bench: Bench

    def __init__(self, material: Material, in_folds: bool = True) -> None:
        self.material, self._in_folds = material, in_folds
        self._pages: Sequence[Analysed] = ()
        self._lexicon = ""
        self._folds: Sequence[Group] = ()
        self._learned_from: set[str] | None = None

    def judge(self, settings: Settings) -> Version:
        rulebook = load_rulebook(settings.rules)
        step = rulebook.steps["attributes"]
        self._prepare(step, settings)
        gold = gold_for(rulebook.attributes, self.material.pages)
        if not gold:
            rulebook.require_weights()
        held_out = self.bench.judge(step, settings)
        remember(held_out.groups, step, settings)
        return Version(step, held_out, gold, self.score(held_out, gold))

    def score(self, held_out: HeldOut, gold: Gold) -> AttributeScores:
        return self.material.measure.score(gold, held_out.bare_facts)

    def _prepare(self, step: Step, settings: Settings) -> None:
        """Other word lists mean other evidence, and weights learned from other names mean other folds."""
        lexicon = load_gazetteers(settings.gazetteers).lexicon.digest
        pages = self._pages if lexicon == self._lexicon else readable(self.material.analysed(settings))
        learned_from = set(filter(step.weights.learned_from, {analysed.page.name for analysed in pages}))
        if self._in_folds and learned_from != self._learned_from:
            self._folds = fitted_folds(pages, settings, self.material.notify)
        elif pages is self._pages:
            return
        self._pages, self._lexicon, self._learned_from = pages, lexicon, learned_from
        self.bench = Bench(pages, self._folds, settings)
