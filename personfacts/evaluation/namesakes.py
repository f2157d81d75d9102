"""Clusters for names with gold, each from weights, a threshold and facts that never saw that name."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from personfacts.analysis import Analysed
from personfacts.errors import UserError
from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.held_out import DEFAULT_FOLDS
from personfacts.model import Fact
from personfacts.people import PeopleOptions, sketch_pages
from personfacts.people.by_rules import cluster_by_rules
from personfacts.rulebook import load_rulebook
from personfacts.scoring.clusters import ClusterScores, score_names
from personfacts.steps import readable
from personfacts.training.fitting import folds_of
from personfacts.training.people import Clusters, PeopleTraining, stated_facts
from personfacts.training.privacy import LEAST_NAMES

Nodes = Sequence[Sequence[int]]
# The later editions train on some of these names. The rest of them serve to train the folds too.
_WEPS_TRAINING = "weps1:train"


class NamesakeValidation:
    """Names that the stored weights were learned from go into folds. If a number of folds is asked for, all do."""

    def __init__(self, evaluation: Evaluation, gold: Clusters) -> None:
        self.evaluation, self.gold = evaluation, gold
        self.step = load_rulebook(evaluation.settings.rules).steps["people"]
        self.folded = [name for name in gold if evaluation.folds or self.step.weights.learned_from(name)]
        self.unseen = [name for name in gold if name not in self.folded]
        self.pages = readable(evaluation.analysed_of(gold.keys()))
        self._further_pages, further_gold = self._further_names()
        self._training_gold = {**further_gold, **gold}
        self.pool = sorted([*self.folded, *further_gold])
        self.folds = folds_of(self.pool, evaluation.folds or DEFAULT_FOLDS)
        if any(len(self.pool) - len(fold) < LEAST_NAMES for fold in self.folds):
            raise UserError(
                f"Cross-validation needs {LEAST_NAMES} names with known people outside each fold, and there are only "
                f"{len(self.pool)} in all. Give more names, or names that the weights were not learned from."
            )

    @cached_property
    def facts(self) -> list[Fact]:
        """Out of fold for names with attribute labels. No attribute weight was learned from the others."""
        evaluation = self.evaluation
        labelled = {name for name, _ in evaluation.gold}
        rest = [page for page in (*self.pages, *self._further_pages) if page.page.name not in labelled]
        return [*(evaluation.held_out.facts if labelled else ()), *stated_facts(rest, evaluation.settings)]

    @cached_property
    def training(self) -> PeopleTraining:
        settings = self.evaluation.settings
        sketches = sketch_pages([*self.pages, *self._further_pages], self.facts)
        options = PeopleOptions(kb=settings.kb, gazetteers=settings.gazetteers)
        return PeopleTraining(sketches, self._training_gold, self.step, options)

    def by_rules(self, without: Collection[str] = (), embeddings: bool = False) -> Nodes:
        """With rules left out, unseen names too are judged by a fit of their own, if there are names to fit."""
        training = self.training
        compared = training.with_embeddings if embeddings else (training.comparer, training.comparison)
        people: list[Sequence[int]] = []
        for names in filter(None, [*self.folds, self.unseen]):
            weights, rest = self.step.weights, sorted(set(self.pool) - set(names))
            if names is not self.unseen or (without and rest):
                weights = training.fit(rest, without)
                weights = training.fit_embeddings(rest, weights) if embeddings else weights
            found = cluster_by_rules(*compared, weights, (), without, names).people
            people += (nodes for nodes in found if training.batch.nodes[nodes[0]].page.name in names)
        return people

    def scores(self, people: Nodes) -> dict[str, ClusterScores]:
        return score_answers(self.evaluation, self.gold, self.training.pages_of(people))

    def _further_names(self) -> tuple[list[Analysed], Clusters]:
        evaluation = self.evaluation
        if not (self.folded and evaluation.corpus and evaluation.corpus.answers):
            return [], {}
        source = Evaluation(_WEPS_TRAINING, evaluation.data, evaluation.settings, progress=evaluation.progress)
        known = source.corpus.clusters() if source.corpus else {}
        gold = {n: truth for n, truth in known.items() if n not in self.gold and self.step.weights.learned_from(n)}
        return (readable(source.analysed_of(gold.keys())) if gold else []), gold


def score_answers(
    evaluation: Evaluation, gold: Clusters, answers: Mapping[str, Sequence[Collection[str]]]
) -> dict[str, ClusterScores]:
    """By the scorer of the corpus's edition."""
    is_first = evaluation.corpus is not None and evaluation.corpus.answers == "weps1"
    return score_names(gold, answers, 1 if is_first else 2)
