"""Learns the `SamePerson` weights, and the probability from which pages are merged, from known clusters."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import fmean

import numpy as np

from mln.learning import pseudo_likelihood
from personfacts.analysis import Analysed
from personfacts.grouping import in_groups, runs_of
from personfacts.model import Fact, Page
from personfacts.people import PeopleOptions, Sketch, sketch_pages
from personfacts.people.batch import Batch
from personfacts.people.by_rules import first_comparison, weigh
from personfacts.people.comparison import QUERY, Comparer, Comparison, rules_about, rules_reading
from personfacts.people.outside import Outside
from personfacts.people.partition import LEVELS, Partition
from personfacts.people.step import comparer_of, embeddings_of
from personfacts.rulebook import Step, load_rulebook
from personfacts.scoring.clusters import ClusterGold, score_clusters
from personfacts.settings import Settings
from personfacts.steps import facts_of_groups
from personfacts.weights import Weights, name_digest

Clusters = Mapping[str, ClusterGold]

# A name's pairs are far from independent: together they count for about this many, a little more if they are many.
_PAIRS_PER_NAME = 90
_SIZE_EXPONENT = 0.3
_L2, _TEMPLATE_L2 = 1.0, 30.0
_THRESHOLDS = [level for level in LEVELS if 0.5 <= level <= 0.93]
_FULL_NAME_PAGES = 100
_PAGES_PER_BATCH = 400


class PeopleTraining:
    """Grounds the pairs of some names once, for any number of fits."""

    def __init__(
        self, sketches: Iterable[Sketch], gold: Clusters, step: Step, options: PeopleOptions, cache: Path | None = None
    ) -> None:
        self.gold, self.step, self._cache = gold, step, cache
        # The given people are the answer, so the rules must not see them.
        self.batch = Batch.of(replace(s, page=replace(s.page, person=None)) for s in sketches if s.page.name in gold)
        self.comparer = comparer_of(self.batch, step, options, Outside(step, options.kb, self.batch.names))
        self.comparison = first_comparison(self.comparer)
        self._labels = self._labels_of(self.comparison)

    @cached_property
    def with_embeddings(self) -> tuple[Comparer, Comparison]:
        comparer = replace(self.comparer, vectors=embeddings_of(self.batch, self._cache))
        return comparer, comparer.compare(self.comparison.first, self.comparison.second)

    def fit(self, names: Collection[str], without: Collection[str] = (), base: Weights | None = None) -> Weights:
        """Weights start from `base`, and their prior draws them back there. Rules in `without` get none."""
        base = base or Weights()
        free = {rule.name for rule in rules_about(self.step, QUERY)} - set(without)
        weights = self._fitted(self.comparison, names, free - rules_reading(self.step, ["meaning"]), base)
        weights = replace(weights, texts=self.step.texts, names=base.names.union(map(name_digest, names)))
        if base.names_besides(names):
            return weights
        return replace(weights, threshold=self._best_threshold(names, weights, without))

    def fit_embeddings(self, names: Collection[str], weights: Weights) -> Weights:
        """Only the rules on embeddings are fitted, so that the other weights serve with them and without."""
        return self._fitted(self.with_embeddings[1], names, rules_reading(self.step, ["meaning"]), weights)

    def pages_of(self, people: Iterable[Sequence[int]]) -> dict[str, list[set[str]]]:
        """Clusters of nodes as each name's clusters of page ids."""
        clusters = defaultdict(list)
        for nodes in people:
            clusters[self.batch.nodes[nodes[0]].page.name].append({self.batch.nodes[node].page.id for node in nodes})
        return clusters

    def _labels_of(self, comparison: Comparison) -> np.ndarray:
        people: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        for name, truth in self.gold.items():
            for number, person in enumerate(truth.people):
                for page in person - truth.discarded:
                    people[name, page].add(number)
        nodes = zip(self.batch.nodes, self.batch.is_page, strict=True)
        own = [people[node.page.name, node.page.id] if is_page else set() for node, is_page in nodes]
        pairs = zip(comparison.first.tolist(), comparison.second.tolist(), strict=True)
        return np.array([bool(own[p] & own[q]) if own[p] and own[q] else -1 for p, q in pairs], np.int8)

    def _fitted(self, comparison: Comparison, names: Collection[str], rules: Collection[str], base: Weights) -> Weights:
        grounding, owner = comparison.grounding, self.batch.owner[comparison.first]
        labels = np.where(np.isin(self.batch.names, list(names))[owner], self._labels, -1).astype(np.int8)
        counts = np.bincount(owner[labels >= 0], minlength=len(self.batch.names))
        shares = (counts + 10.0) ** (_SIZE_EXPONENT - 1)
        shares *= _PAIRS_PER_NAME * np.count_nonzero(counts) / max(float(shares @ counts), 1e-9)
        written = grounding.weights(dict.fromkeys(grounding.slots, np.nan))
        free = np.isnan(written) & np.array([rule in rules for rule, _ in grounding.slots], bool)
        start = np.where(np.isnan(written), [base.values.get(slot, 0.0) for slot in grounding.slots], written)
        l2 = np.array([_TEMPLATE_L2 if constants else _L2 for _, constants in grounding.slots])
        mean = np.where(free, start, 0.0)
        fitted = pseudo_likelihood(grounding.network, labels, start, free, 0.0, l2, mean, atom_weight=shares[owner])
        learned = zip(grounding.slots, (fitted.round(2) + 0.0).tolist(), np.isnan(written), strict=True)
        return replace(base, values={**base.values, **{slot: value for slot, value, kept in learned if kept}})

    def _best_threshold(self, names: Collection[str], weights: Weights, without: Collection[str]) -> float:
        """The top of a parabola through the scores, which one name's lucky merge cannot move far."""
        links = weigh(self.comparison, weights.values, without)
        usable = (np.isin(self.batch.names, list(names))[self.batch.owner] & self.batch.is_page)[links.first]
        partition, scores = Partition(self.batch), []
        # The score of a name with a few pages is mostly chance.
        sizes = [min(len(self.gold[name].pages), _FULL_NAME_PAGES) for name in names]
        for threshold in _THRESHOLDS:
            partition.grow(links, usable, threshold)
            clusters = self.pages_of(partition.members(self.batch.is_page))
            scores.append(fmean((score_clusters(self.gold[name], clusters[name]).f for name in names), sizes))
        steps, fine = np.arange(len(scores)), np.linspace(0, len(scores) - 1, 101)
        best = fine[np.argmax(np.polyval(np.polyfit(steps, scores, 2), fine).round(9))]
        return round(float(np.interp(best, steps, _THRESHOLDS)), 2)


def given_clusters(pages: Iterable[Page]) -> dict[str, ClusterGold]:
    """The names whose whole pages are given to two people or more. Search results teach too little."""
    people: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for page in pages:
        if page.person is not None and page.content is not None:
            people[page.name][page.person].add(page.id)
    return {name: ClusterGold(tuple(map(frozenset, own.values()))) for name, own in people.items() if len(own) > 1}


def stated_facts(pages: Sequence[Analysed], settings: Settings) -> list[Fact]:
    """By the stored attribute weights. The pages of each name must be adjacent."""
    names = runs_of(pages, lambda analysed: analysed.page.name, len(pages))
    return [fact for batch in in_groups(names, len, _PAGES_PER_BATCH) for fact in facts_of_groups(batch, settings)]


def learn_people(pages: Sequence[Analysed], gold: Clusters, settings: Settings, base: Weights) -> Weights:
    """From pages whose names all have gold."""
    step = load_rulebook(settings.rules).steps["people"]
    sketches = sketch_pages(pages, stated_facts(pages, settings))
    training = PeopleTraining(sketches, gold, step, PeopleOptions(gazetteers=settings.gazetteers), settings.cache)
    names = training.batch.names
    weights = training.fit(names, base=base)
    return training.fit_embeddings(names, weights) if rules_reading(step, ["meaning"]) else weights
