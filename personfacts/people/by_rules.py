"""The default method: weigh pairs of pages by the `SamePerson` rules, and grow clusters from the likeliest."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mln.explanation import contributions
from mln.inference import marginals
from personfacts.inputs.corrections import PairCorrection
from personfacts.model import Reason
from personfacts.people.batch import Batch
from personfacts.people.comparison import Comparer, Comparison
from personfacts.people.neighbours import PARTNERS, likely_pairs
from personfacts.people.partition import Join, Links, Partition
from personfacts.people.views import Floats
from personfacts.weights import Slot, Weights

Reasons = dict[Join, tuple[float, tuple[Reason, ...]]]

# In a cluster of this many pages, a page's partners may all lie inside, so it looks for a few more outside.
_CROWDED = PARTNERS // 2
_FURTHER_PARTNERS = 8
_FURTHER_ROUNDS = 3
_PEOPLE_PER_ENTRY = 0.5
_LEAST_SHARE = 0.05


@dataclass(frozen=True)
class Grouping:
    """`people` lists each person's nodes. `reasons` gives the probability and the rules of each join by a link."""

    people: Sequence[Sequence[int]]
    joins: Sequence[Join]
    reasons: Reasons


@dataclass(frozen=True)
class Clustering:
    """`links` has the pairs of all `comparisons`, one after another."""

    people: Sequence[Sequence[int]]
    joins: Sequence[Join]
    comparisons: Sequence[Comparison]
    links: Links


def group_by_rules(comparer: Comparer, corrections: Sequence[PairCorrection]) -> Grouping:
    found = cluster_by_rules(comparer, first_comparison(comparer), comparer.step.weights, corrections)
    reasons, start = Reasons(), 0
    for comparison in found.comparisons:
        end = start + len(comparison.first)
        probabilities = found.links.probability[start:end]
        atoms = {j: j.cause - start for j in found.joins if isinstance(j.cause, int) and start <= j.cause < end}
        explained = _explain(comparer, comparison, probabilities, list(atoms.values())) if atoms else {}
        reasons |= {join: (float(probabilities[atom]), explained[atom]) for join, atom in atoms.items()}
        start = end
    return Grouping(found.people, found.joins, reasons)


def first_comparison(comparer: Comparer) -> Comparison:
    batch = comparer.batch
    return comparer.compare(*likely_pairs(batch, comparer.views, np.arange(len(batch.nodes)), batch.parent))


def cluster_by_rules(
    comparer: Comparer,
    comparison: Comparison,
    weights: Weights,
    corrections: Sequence[PairCorrection] = (),
    without: Collection[str] = (),
    names: Collection[str] | None = None,
) -> Clustering:
    """With `names`, the pages of other names stay apart. Rules in `without` have no say."""
    batch, count = comparer.batch, len(comparer.batch.nodes)
    comparisons, links = [comparison], weigh(comparison, weights.values, without)
    if names is not None:
        links.probability[~np.isin(batch.names, list(names))[batch.owner[links.first]]] = 0
    people, joins = cluster(batch, links, weights.threshold, corrections)
    people_before = np.zeros(len(batch.names), int)
    for _ in range(_FURTHER_ROUNDS):
        crowds = [nodes for nodes in people if len(nodes) >= _CROWDED]
        groups, crowded = batch.parent.copy(), np.zeros(count, bool)
        for nodes in crowds:
            groups[nodes], crowded[nodes] = nodes[0], True
        # A name is done once it has one such cluster at most, or a round has merged none of its people.
        people_now = np.bincount(batch.owner[[nodes[0] for nodes in people]], minlength=len(batch.names))
        crowd_counts = np.bincount(batch.owner[[nodes[0] for nodes in crowds]], minlength=len(batch.names))
        is_open = (crowd_counts > 1) & (people_now != people_before)
        people_before = people_now
        if not len(seekers := np.flatnonzero(crowded & batch.is_page & is_open[batch.owner])):
            break
        first, second = likely_pairs(batch, comparer.views, seekers, groups, _FURTHER_PARTNERS)
        if not (new := ~np.isin(first * count + second, links.first * count + links.second)).any():
            break
        comparisons.append(comparer.compare(first[new], second[new]))
        links = Links._make(map(np.append, links, weigh(comparisons[-1], weights.values, without)))
        people, joins = cluster(batch, links, weights.threshold, corrections)
    return Clustering(people, joins, comparisons, links)


def weigh(comparison: Comparison, learned: Mapping[Slot, float], without: Collection[str] = ()) -> Links:
    grounding = comparison.grounding
    weights = np.where([rule in without for rule, _ in grounding.slots], 0.0, grounding.weights(learned))
    return Links(comparison.first, comparison.second, marginals(grounding.network, weights).probabilities.round(4))


def cluster(
    batch: Batch, links: Links, threshold: float, corrections: Sequence[PairCorrection] = ()
) -> tuple[list[list[int]], list[Join]]:
    """Each person's nodes, and the joins that made them one. A list of namesakes takes part by its entries.

    A page is a list if it says so, or if its entries join different people among those found without it.
    """
    is_page = batch.is_page
    corrected = {(pair.name, page) for pair in corrections for page in (pair.page, pair.other)}
    doubtful = np.array([bool(s.entries) and (s.page.name, s.page.id) not in corrected for s in batch.nodes], bool)

    def attempt(lists: np.ndarray) -> tuple[Partition, list[Join]]:
        whole, entry = is_page & ~lists, ~is_page & lists[batch.parent]
        partition = Partition(batch, corrections)
        partition.grow(links, whole[links.first] & whole[links.second], threshold)
        live = np.flatnonzero(entry[links.first] & whole[links.second])
        offers = partition.offers(links, live[np.argsort(-links.probability[live], kind="stable")], threshold)
        return partition, list(map(Join._make, zip(*(column.tolist() for column in offers), strict=True)))

    declared = doubtful & np.array([sketch.is_list for sketch in batch.nodes], bool)
    lists = doubtful
    while True:
        partition, offers = attempt(lists)
        reached: defaultdict[int, set[int]] = defaultdict(set)
        for join in offers:
            reached[batch.parent[join.node]].add(partition.person[join.other])
        confirmed = declared.copy()
        for page, people in reached.items():
            # Among the many lines of a bibliography, one or two go astray.
            confirmed[page] |= len(people) >= max(2, _PEOPLE_PER_ENTRY * len(batch.nodes[page].entries))
        if (confirmed == lists).all():
            break
        lists = confirmed
    for join in offers:
        partition.join(join)
    # An entry that joined nobody is a person only if its page is sure to list people.
    placed = np.zeros(len(is_page), bool)
    placed[[join.node for join in offers]] = True
    return partition.members(np.where(is_page, ~lists, placed | declared[batch.parent])), partition.joins


def _explain(
    comparer: Comparer, comparison: Comparison, probabilities: Floats, atoms: Sequence[int]
) -> dict[int, tuple[Reason, ...]]:
    grounding, step = comparison.grounding, comparer.step
    shares = contributions(grounding.network, grounding.weights(step.weights.values), probabilities).by_slot()
    chosen = np.array(atoms, np.int64)
    by_slot = shares[chosen].tocsc()
    reasons = defaultdict(list)
    for slot, (rule, constants) in enumerate(grounding.slots):
        cells = slice(by_slot.indptr[slot], by_slot.indptr[slot + 1])
        notable = np.abs(by_slot.data[cells]) >= _LEAST_SHARE
        own, values = chosen[by_slot.indices[cells][notable]], np.clip(by_slot.data[cells][notable], -99, 99)
        if len(own):
            found = comparer.evidence_of(step.program.rule(rule), comparison.first[own], comparison.second[own])
            for atom, value, terms in zip(own.tolist(), values.round(2).tolist(), found, strict=True):
                reasons[atom].append(Reason(rule, value, (*map(str, constants), *terms)))
    return {atom: tuple(sorted(reasons[atom], key=lambda r: (-r.weight, r.rule, r.evidence))) for atom in atoms}
