"""The WePS clustering measures: extended B-cubed and purity, with the three standard baselines."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import astuple, dataclass
from statistics import fmean
from typing import Literal

Clusters = Iterable[Collection[str]]


@dataclass(frozen=True)
class ClusterGold:
    """Each person's page ids. A page may belong to several people; a discarded one is not scored."""

    people: tuple[frozenset[str], ...]
    discarded: frozenset[str] = frozenset()

    @property
    def pages(self) -> frozenset[str]:
        return frozenset().union(*self.people) - self.discarded


@dataclass(frozen=True)
class ClusterScores:
    """Fractions of 1. `f` weighs precision and recall alike (F0.5 in WePS); `f02` favours recall."""

    precision: float
    recall: float
    f: float
    f02: float
    purity: float
    inverse_purity: float
    purity_f: float
    purity_f02: float


def score_clusters(gold: ClusterGold, answer: Clusters, edition: Literal[1, 2] = 2) -> ClusterScores:
    """Score one name as the scorer of that WePS edition does. They agree on an answer with exactly the gold's pages."""
    pages = gold.pages
    people = _within(gold.people, pages)
    answer = [frozenset(cluster) for cluster in answer]
    clusters = _within(answer, pages)
    missing = pages.difference(*clusters)
    if edition == 2:
        clusters += [missing] if missing else []
        precision = _bcubed(clusters, people)
        purity = _purity(clusters, people)
    else:
        # A missing page is precise and recalls nothing; a discarded one still counts against purity.
        precision = _bcubed([*clusters, *(frozenset([page]) for page in missing)], people)
        purity = _purity(answer, people)
    recall, inverse = _bcubed(people, clusters), _purity(people, clusters)
    return ClusterScores(
        *(precision, recall, _f(precision, recall, 0.5), _f(precision, recall, 0.2)),
        *(purity, inverse, _f(purity, inverse, 0.5), _f(purity, inverse, 0.2)),
    )


def score_names(
    gold: Mapping[str, ClusterGold], answers: Mapping[str, Clusters], edition: Literal[1, 2] = 2
) -> dict[str, ClusterScores]:
    return {name: score_clusters(truth, answers.get(name, ()), edition) for name, truth in gold.items()}


def average(scores: Iterable[ClusterScores]) -> ClusterScores:
    """WePS computes F for each name and then averages."""
    return ClusterScores(*map(fmean, zip(*map(astuple, scores), strict=True)))


def baselines(pages: Collection[str]) -> dict[str, list[frozenset[str]]]:
    together, apart = [frozenset(pages)], [frozenset([page]) for page in pages]
    return {"all in one": together, "one in one": apart, "combined": together + apart}


def _within(clusters: Clusters, pages: frozenset[str]) -> list[frozenset[str]]:
    return [kept for cluster in clusters if (kept := pages.intersection(cluster))]


def _memberships(clusters: list[frozenset[str]]) -> dict[str, frozenset[int]]:
    memberships = defaultdict(set)
    for index, cluster in enumerate(clusters):
        for page in cluster:
            memberships[page].add(index)
    return {page: frozenset(indices) for page, indices in memberships.items()}


def _bcubed(clusters: list[frozenset[str]], classes: list[frozenset[str]]) -> float:
    """Extended B-cubed precision (Amigó et al., 2009); swapping the arguments gives recall."""
    in_clusters, in_classes = _memberships(clusters), _memberships(classes)
    # Pages with the same memberships score alike, so pairs are taken between such kinds of page.
    kinds = Counter((in_clusters[page], in_classes.get(page, frozenset())) for page in sorted(in_clusters))
    kinds_in = defaultdict(list)
    for kind in kinds:
        for index in kind[0]:
            kinds_in[index].append(kind)
    total = 0.0
    for (own_clusters, own_classes), count in kinds.items():
        shared = Counter(other for index in own_clusters for other in kinds_in[index])
        correct = sum(kinds[other] * min(times, len(own_classes & other[1])) / times for other, times in shared.items())
        total += count * correct / sum(kinds[other] for other in shared)
    return total / (len(in_clusters) or 1)


def _purity(clusters: list[frozenset[str]], classes: list[frozenset[str]]) -> float:
    in_classes = _memberships(classes)
    overlaps = (Counter(index for page in cluster for index in in_classes.get(page, ())) for cluster in clusters)
    return sum(max(overlap.values(), default=0) for overlap in overlaps) / (sum(map(len, clusters)) or 1)


def _f(precision: float, recall: float, alpha: float) -> float:
    return 1 / (alpha / precision + (1 - alpha) / recall) if precision and recall else 0.0
