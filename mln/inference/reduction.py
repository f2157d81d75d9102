"""From a network to a `Model`: decide what hard rules force, fold unit clauses, merge duplicates, find components."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mln.inference.model import Model
from mln.inference.propagation import Blocks, blocks_of, propagate
from mln.inference.terms import HARD, Terms, expand
from mln.kernels import Array, kernel
from mln.network import Network, starts


class Features(NamedTuple):
    """How factors are made of a model's features, which are its atoms (true) and then its clauses (false).

    A soft factor's truth is `constant[factor]` plus the sum of `slope * feature` over its terms. A hard term has
    slope `HARD`, and a decided one has feature -1.
    """

    factor: Array
    feature: Array
    slope: Array
    constant: Array


@dataclass(frozen=True)
class Reduction:
    network: Network
    model: Model
    features: Features
    forced: Array  # 1, 0 or -1 for each network atom, then each auxiliary atom
    source: Array  # each model atom's index in `forced`

    def reweighted(self, weights: Array) -> Model:
        """The model under other weights for the same soft slots."""
        return _weighted(self.model, self.features, self.network, weights)

    def spread(self, values: Array) -> Array:
        """Values for the network's atoms, from values for the model's."""
        result = self.forced.astype(values.dtype)
        result[self.source] = values
        return result[: self.network.atom_count]


def reduce(network: Network, weights: Array, given: Array | None = None) -> Reduction | None:
    """Reduce a network, with `given` atom values (1, 0 or -1) as evidence. None if propagation finds a conflict."""
    terms, atom_count = expand(network, weights)
    blocks = blocks_of(network, atom_count)
    forced = propagate(terms, blocks, given)
    if forced is None:
        return None
    length = np.empty(len(terms.sign), np.int32)
    root, leader = np.arange(atom_count, dtype=np.int32), np.arange(atom_count, dtype=np.int32)
    clause_room = _simplify(terms, blocks, forced, length, root, leader)

    free = np.flatnonzero(forced < 0)
    source = free[np.argsort(root[free].astype(np.int64) * atom_count + leader[free], kind="stable")]
    number = np.empty(atom_count, np.int32)
    number[source] = np.arange(len(source))
    variable_start = np.append(np.flatnonzero(leader[source] == source), len(source))
    leaders = source[variable_start[:-1]]
    component_variables = np.append(np.flatnonzero(root[leaders] == leaders), len(leaders))
    model = Model(
        np.empty(len(source)),
        np.empty(clause_room),
        np.zeros(clause_room + 1, np.int64),
        np.empty(len(terms.literals), np.int32),
        np.repeat(np.arange(len(leaders), dtype=np.int32), np.diff(variable_start)),
        variable_start,
        (~np.append(blocks.exact, False)[blocks.of_atom[leaders]]).astype(np.int8),
        component_variables,
        component_variables,
    )

    feature = np.empty(len(terms.sign), np.int32)
    clause_counts = np.zeros(len(leaders) + 1, np.int64)
    _renumber(terms, length, number, model.variable_of, feature, clause_counts)
    bucket = starts(clause_counts)
    grouped, room = np.empty(clause_room, np.int32), np.empty(4 * int(clause_counts.max()), np.int64)
    count = _merge(terms, length, model, feature, bucket, grouped, room, clause_counts)
    model = model._replace(
        weight=model.weight[:count],
        clause_start=model.clause_start[: count + 1],
        literals=model.literals[: model.clause_start[count]],
        component_clauses=starts(clause_counts)[component_variables],
    )
    features = Features(terms.factor, feature, terms.sign, terms.constant)
    return Reduction(network, _weighted(model, features, network, weights), features, forced, source)


def _weighted(model: Model, features: Features, network: Network, weights: Array) -> Model:
    total = np.zeros(len(model.bias) + len(model.weight))
    _sum_weights(features, network.factor_slot, network.factor_scale, weights, total, np.zeros_like(total))
    return model._replace(bias=total[: len(model.bias)], weight=-total[len(model.bias) :])


@kernel
def _sum_weights(features: Features, slot: Array, scale: Array, weights: Array, total: Array, lost: Array) -> int:
    """Sum with the rounding errors kept, so that the order of rules and rows does not show in the result."""
    for term in range(len(features.feature)):
        feature, factor = features.feature[term], features.factor[term]
        if feature >= 0 and features.slope[term] == HARD:
            lost[feature] = -np.inf
        elif feature >= 0:
            addend = weights[slot[factor]] * scale[factor] * features.slope[term]
            before = total[feature]
            total[feature] = before + addend
            added = total[feature] - before
            lost[feature] += (before - (total[feature] - added)) + (addend - added)
    for feature in range(len(total)):
        total[feature] += lost[feature]
    return 0


def _sort_literals(literals: Array, begin: int, end: int) -> None:
    gap = end - begin
    while gap > 1:
        gap = gap // 3 if gap > 8 else 1
        for position in range(begin + gap, end):
            literal = literals[position]
            while position - gap >= begin and literals[position - gap] > literal:
                literals[position] = literals[position - gap]
                position -= gap
            literals[position] = literal


def _find(root: Array, atom: int) -> int:
    while root[atom] != atom:
        root[atom] = root[root[atom]]
        atom = root[atom]
    return atom


def _unite(root: Array, one: int, other: int) -> None:
    one, other = _find(root, one), _find(root, other)
    root[max(one, other)] = min(one, other)


def _open_literals(literals: Array, begin: int, end: int, forced: Array) -> int:
    """Move a clause's distinct undecided literals to its front. Returns their number, or -1 if it always holds."""
    _sort_literals(literals, begin, end)
    kept = begin
    for position in range(begin, end):
        literal = literals[position]
        previous = literals[kept - 1] if kept > begin else -1
        if forced[literal >> 1] == 1 - (literal & 1) or previous == literal ^ 1:
            return -1
        if forced[literal >> 1] < 0 and previous != literal:
            literals[kept] = literal
            kept += 1
    return kept - begin


def _is_clause(terms: Terms, length: Array, term: int) -> bool:
    return length[term] > 1 or (length[term] == 1 and terms.sign[term] == HARD)


@kernel
def _simplify(terms: Terms, blocks: Blocks, forced: Array, length: Array, root: Array, leader: Array) -> int:
    """Shorten the terms, and find the least atom of each atom's component (`root`) and variable (`leader`)."""
    clauses = 0
    for term in range(len(length)):
        begin = terms.start[term]
        length[term] = _open_literals(terms.literals, begin, terms.start[term + 1], forced)
        clauses += _is_clause(terms, length, term)
        for position in range(begin + 1, begin + length[term]):
            _unite(root, terms.literals[begin] >> 1, terms.literals[position] >> 1)
    for block in range(len(blocks.exact)):
        members = blocks.atoms[blocks.start[block] : blocks.start[block + 1]]
        least = len(root)
        for atom in members:
            if forced[atom] < 0:
                least = min(least, atom)
        for atom in members:
            if forced[atom] < 0:
                leader[atom] = least
                _unite(root, least, atom)
    for atom in range(len(root)):
        root[atom] = root[root[atom]]
    return clauses


@kernel
def _renumber(terms: Terms, length: Array, number: Array, variable_of: Array, feature: Array, counts: Array) -> int:
    """Turn signs into slopes, settle the terms that are not clauses, and count the rest by their first variable."""
    for term in range(len(length)):
        begin = terms.start[term]
        for position in range(begin, begin + length[term]):
            terms.literals[position] = 2 * number[terms.literals[position] >> 1] + (terms.literals[position] & 1)
        feature[term] = -1
        negated = length[term] < 0
        if _is_clause(terms, length, term):
            _sort_literals(terms.literals, begin, begin + length[term])
            counts[variable_of[terms.literals[begin] >> 1]] += 1
            negated = True
        elif length[term] == 1:
            feature[term] = terms.literals[begin] >> 1
            negated = terms.literals[begin] & 1 == 1
        if negated:
            terms.constant[terms.factor[term]] += terms.sign[term]
            terms.sign[term] = -terms.sign[term]
    return 0


def _compare(terms: Terms, length: Array, variable_of: Array, one: int, other: int) -> int:
    """Order clauses by their variables, then by their literals."""
    by_literals = 0
    for offset in range(min(length[one], length[other])):
        left, right = terms.literals[terms.start[one] + offset], terms.literals[terms.start[other] + offset]
        if variable_of[left >> 1] != variable_of[right >> 1]:
            return left - right
        if by_literals == 0:
            by_literals = left - right
    return by_literals if length[one] == length[other] else length[one] - length[other]


def _sort_pairs(terms: Terms, length: Array, variable_of: Array, pairs: Array, size: int) -> int:
    """Merge sort of the (key, term) pairs in `pairs[:size]`, which looks at the clauses only where keys tie.

    Passes alternate between that stretch and the next. Returns the start of the one that ends up sorted.
    """
    run, source = 2, 0
    while run < size:
        for begin in range(source, source + size, 2 * run):
            left, middle = begin, min(begin + run, source + size)
            right, end = middle, min(begin + 2 * run, source + size)
            for out in range(begin + size - 2 * source, end + size - 2 * source, 2):
                if left == middle or right == end:
                    take_left = right == end
                elif pairs[left] != pairs[right]:
                    take_left = pairs[left] < pairs[right]
                else:
                    take_left = _compare(terms, length, variable_of, pairs[left + 1], pairs[right + 1]) <= 0
                taken = left if take_left else right
                pairs[out], pairs[out + 1] = pairs[taken], pairs[taken + 1]
                left += 2 * take_left
                right += 2 - 2 * take_left
        run, source = 2 * run, size - source
    return source


@kernel
def _merge(
    terms: Terms,
    length: Array,
    model: Model,
    feature: Array,
    bucket: Array,
    grouped: Array,
    room: Array,
    counts: Array,
) -> int:
    """Write the distinct clauses in order, and recount them by first variable. Returns their number."""
    for term in range(len(length)):
        if _is_clause(terms, length, term):
            variable = model.variable_of[terms.literals[terms.start[term]] >> 1]
            counts[variable] -= 1
            grouped[bucket[variable] + counts[variable]] = term
    clauses = 0
    for variable in range(len(model.optional)):
        size = 0
        for term in grouped[bucket[variable] : bucket[variable + 1]]:
            key = 0
            for offset in range(1, min(3, length[term])):
                key |= (model.variable_of[terms.literals[terms.start[term] + offset] >> 1] + 1) << (62 - 31 * offset)
            room[size], room[size + 1] = key, term
            size += 2
        pairs = room[_sort_pairs(terms, length, model.variable_of, room, size) :]
        for index in range(0, size, 2):
            term = pairs[index + 1]
            if (
                index == 0
                or pairs[index] != pairs[index - 2]
                or _compare(terms, length, model.variable_of, pairs[index - 1], term) != 0
            ):
                for offset in range(length[term]):
                    model.literals[model.clause_start[clauses] + offset] = terms.literals[terms.start[term] + offset]
                model.clause_start[clauses + 1] = model.clause_start[clauses] + length[term]
                clauses += 1
                counts[variable] += 1
            feature[term] = len(model.bias) + clauses - 1
    return clauses
