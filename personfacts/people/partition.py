"""From the probabilities of pairs to people: clusters, consistent by construction, with no transitivity rule."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from personfacts.errors import UserError
from personfacts.inputs.corrections import PairCorrection
from personfacts.people.batch import Batch, Numbers
from personfacts.people.views import Floats, rank_in_runs

GIVEN, CORRECTED = "given-person", "correction"
# Surer merges come first, by these steps of probability.
LEVELS = tuple((1 / (1 + np.exp(-np.arange(5, -1.1, -0.25)))).round(3).tolist())
# A page needs more good links to join a larger cluster, which has more chances to offer one by accident.
_LINKS_EXPONENT = 0.2


class Links(NamedTuple):
    """Pairs of nodes, with the probability that they are about one person."""

    first: Numbers
    second: Numbers
    probability: Floats


class Join(NamedTuple):
    """`cause` is the index of a link, or else the name of the constraint that demanded it."""

    node: int
    other: int
    cause: int | str


class _Sets:
    """Disjoint sets of nodes. `of[node]` is the number of its set."""

    def __init__(self, count: int) -> None:
        self.of = np.arange(count)
        self.members = [[node] for node in range(count)]

    def unite(self, node: int, other: int) -> tuple[int, int]:
        """The set that is gone, and the one that took it in. They are the same if nothing changed."""
        small, large = sorted(self.of[[node, other]].tolist(), key=lambda number: len(self.members[number]))
        if small != large:
            self.of[self.members[small]] = large
            self.members[large] += self.members[small]
            self.members[small] = []
        return small, large


class Partition:
    """Links grow clusters. A person is one cluster, or several that the input or a correction ties together.

    Support is counted by cluster, since pages that are tied need not look alike: counted as one, they would weaken
    each other's links. Nothing ever goes against the input or a correction.
    """

    def __init__(self, batch: Batch, corrections: Sequence[PairCorrection] = ()) -> None:
        self._clusters, self._people = _Sets(len(batch.nodes)), _Sets(len(batch.nodes))
        self.cluster, self.person = self._clusters.of, self._people.of
        self.joins: list[Join] = []
        self._given = np.full(len(batch.nodes), -1)
        self._apart: defaultdict[int, list[int]] = defaultdict(list)
        firsts: dict[tuple[str, str], int] = {}
        for node, sketch in enumerate(batch.nodes):
            if sketch.page.person is not None:
                self._given[node] = first = firsts.setdefault((sketch.page.name, sketch.page.person), node)
                self.join(Join(node, first, GIVEN))
        for node, other, pair in sorted(_corrected_nodes(batch, corrections), key=lambda found: not found[2].is_same):
            if pair.is_same:
                self.join(Join(node, other, CORRECTED))
            else:
                self._apart[self.person[node]].append(other)
                self._apart[self.person[other]].append(node)
            if pair.is_same != (self.person[node] == self.person[other]):
                raise UserError(
                    f"{pair.place}: this contradicts the `person` that the input gives pages {pair.page} and "
                    f"{pair.other}, or the pages joined to them. Change one or the other."
                )

    def members(self, kept: NDArray[np.bool_] | None = None) -> list[list[int]]:
        """The nodes of each person, or those of them that are `kept`."""
        people = ([node for node in sorted(nodes) if kept is None or kept[node]] for nodes in self._people.members)
        return sorted(filter(None, people))

    def allows(self, node: int, other: int) -> bool:
        one, two = self.person[node], self.person[other]
        given = self._given[one], self._given[two]
        if min(given) >= 0 and given[0] != given[1]:
            return False
        return all(self.person[barred] != two for barred in self._apart.get(one, ()))

    def join(self, join: Join) -> bool:
        """Whether it was allowed. It is recorded only if it made two people one."""
        if not self.allows(join.node, join.other):
            return False
        if join.cause not in (GIVEN, CORRECTED):
            self._clusters.unite(join.node, join.other)
        small, large = self._people.unite(join.node, join.other)
        if small != large:
            self._given[large] = max(self._given[large], self._given[small])
            if small in self._apart:
                self._apart[large] += self._apart.pop(small)
            self.joins.append(join)
        return True

    def grow(self, links: Links, usable: NDArray[np.bool_], threshold: float) -> None:
        """Merges clusters, surest first, while the smaller one's pages support it by `threshold` on average."""
        live = np.flatnonzero(usable)
        live = live[np.argsort(-links.probability[live], kind="stable")]
        for level in (*(level for level in LEVELS if level > threshold), threshold):
            while True:
                live = live[self.cluster[links.first[live]] != self.cluster[links.second[live]]]
                offers = self.offers(links, live, level)
                if not len(offers.link):
                    break
                # A cluster that is itself moving takes no others, which would make a chain.
                settled = ~np.isin(self.cluster[offers.other], self.cluster[offers.node])
                joins = zip(*(column[settled].tolist() for column in offers), strict=True)
                refused = [join for join in map(Join._make, joins) if not self.join(join)]
                if refused:
                    live = live[~self._between(links, live, refused)]

    def offers(self, links: Links, live: Numbers, level: float) -> "Offers":
        """For each cluster, the larger one that it supports best, if by `level`. `live` lists links, best first."""
        count = len(self.cluster)
        sizes = np.bincount(self.cluster, minlength=count)
        standing = (sizes * count - np.arange(count))[self.cluster]
        first, second = links.first[live], links.second[live]
        upward = standing[first] < standing[second]
        node, other = np.where(upward, first, second), np.where(upward, second, first)
        pairs = self.cluster[node] * count + self.cluster[other]
        hopeful = np.isin(pairs, pairs[links.probability[live] >= level])
        live, node, other, pairs = live[hopeful], node[hopeful], other[hopeful], pairs[hopeful]

        target = self.cluster[other]
        needed = np.ceil(sizes[target] ** _LINKS_EXPONENT)
        order = np.argsort(node * count + target, kind="stable")
        counted = np.empty(len(live), bool)
        counted[order] = rank_in_runs((node * count + target)[order]) < needed[order]
        _, best, inverse = np.unique(pairs, return_index=True, return_inverse=True)
        shares = counted * links.probability[live] / needed / sizes[self.cluster[node]]
        support = np.bincount(inverse, shares, len(best)).round(9)
        best = best[support >= level][np.argsort(-support[support >= level], kind="stable")]
        best = best[np.sort(np.unique(self.cluster[node[best]], return_index=True)[1])]
        return Offers(node[best], other[best], live[best])

    def _between(self, links: Links, live: Numbers, joins: Iterable[Join]) -> NDArray[np.bool_]:
        count = len(self.cluster)
        barred = [self.cluster[a] * count + self.cluster[b] for n, o, _ in joins for a, b in ((n, o), (o, n))]
        return np.isin(self.cluster[links.first[live]] * count + self.cluster[links.second[live]], barred)


class Offers(NamedTuple):
    """The best link from each cluster that would move to the one that it would join."""

    node: Numbers
    other: Numbers
    link: Numbers


def _corrected_nodes(batch: Batch, corrections: Sequence[PairCorrection]) -> Iterator[tuple[int, int, PairCorrection]]:
    """A correction names its name as `Page.name` does. One about a page that is not in this run has no effect."""
    pages = np.flatnonzero(batch.is_page).tolist() if corrections else []
    nodes = {(batch.nodes[node].page.name, batch.nodes[node].page.id): node for node in pages}
    for pair in corrections:
        if (pair.name, pair.page) in nodes and (pair.name, pair.other) in nodes:
            yield nodes[pair.name, pair.page], nodes[pair.name, pair.other], pair
