"""Pseudo-likelihood: each labelled variable's probability given the labels of all the others.

A variable is a block or a lone atom. A sparse matrix is built once, with a row for each value that a variable could
have had instead, holding how that would change each slot's count of true factors. After that it is softmax regression.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mln.evaluation import Factors, checked_weights, factors_of, per_atom, truth
from mln.inference.schedule import Progress
from mln.kernels import Array, kernel
from mln.learning.labels import checked_labels
from mln.learning.objective import Prior, Watch, minimise
from mln.network import Network, starts


def pseudo_likelihood(
    network: Network,
    labels: ArrayLike,
    start: ArrayLike = 0.0,
    free: ArrayLike = True,
    l1: ArrayLike = 0.0,
    l2: ArrayLike = 0.0,
    mean: ArrayLike = 0.0,
    *,
    atom_weight: ArrayLike | None = None,
    max_iterations: int = 500,
    tolerance: float = 1e-7,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Array:
    """The weights that maximise pseudo-log-likelihood less `l1 * |w - mean| + l2 / 2 * (w - mean)^2`.

    `labels` holds 1, 0 or -1 (unlabelled) per atom. A factor whose truth rests on an unlabelled atom is left out.
    Slots that are not `free`, or are hard, keep their `start`. `atom_weight` scales each atom's term.
    """
    watch = Watch(max_iterations, time_limit, progress)
    prior = Prior.of(network, start, free, l1, l2, mean)
    objective = PseudoLikelihood(network, labels, prior.start, atom_weight)
    return minimise(objective.loss, objective.curvature, prior, watch, tolerance)


def pseudo_log_likelihood(
    network: Network, labels: ArrayLike, weights: ArrayLike, atom_weight: ArrayLike | None = None
) -> float:
    checked = checked_weights(network, weights)
    return -PseudoLikelihood(network, labels, checked, atom_weight).loss(checked)[0]


class _Variables(NamedTuple):
    """Row `a` is atom a's variable changing so that atom a flips: to a, or, if a is true, to none of its atoms."""

    of_atom: Array  # -1 where the variable is not fully labelled
    start: Array
    atoms: Array
    true_atom: Array  # -1 if none


class _Matrix(NamedTuple):
    """Sparse, line by line."""

    start: Array
    across: Array
    value: Array


class PseudoLikelihood:
    def __init__(self, network: Network, labels: ArrayLike, weights: Array, atom_weight: ArrayLike | None) -> None:
        values = checked_labels(network, labels, weights)
        variables = _variables(network, values)
        self._variable_start, self._rows = variables.start, variables.atoms
        importance = np.ones(len(values)) if atom_weight is None else per_atom(network, atom_weight, float)
        self._importance = importance[variables.atoms[variables.start[:-1]]]

        # Values that break a block or a hard rule start from a log-odds of minus infinity.
        self._base = np.zeros(len(values))
        exact_members = network.block_atoms[np.repeat(network.block_exact, np.diff(network.block_start))]
        self._base[exact_members[values[exact_members] == 1]] = -np.inf
        by_row = _Matrix(np.zeros(len(values) + 1, np.int64), np.empty(0, np.int32), np.empty(0))
        arguments = (factors_of(network), weights, variables, values, self._base, np.full(len(values), -1, np.int64))
        _count_changes(*arguments, by_row, False)
        by_row = _Matrix(starts(by_row.start[:-1]), *_room(by_row.start.sum()))
        _count_changes(*arguments, by_row._replace(start=by_row.start.copy()), True)

        self._by_slot = _Matrix(np.zeros(len(weights) + 1, np.int64), *_room(len(by_row.across)))
        _transpose(by_row, self._by_slot, np.zeros(len(weights)), np.zeros(len(weights), np.int64))
        self._odds = np.empty(len(values))

    def loss(self, weights: Array) -> tuple[float, Array]:
        """The negative pseudo-log-likelihood and its gradient."""
        value = self._predict(weights)
        return value, self._column_sums(self._odds, 1)

    def curvature(self, weights: Array) -> Array:
        """The Hessian's diagonal, taking a block's values one at a time."""
        self._predict(weights)
        importance = np.ones(len(self._odds))
        importance[self._rows] = np.repeat(np.maximum(self._importance, 1e-300), np.diff(self._variable_start))
        # The floor keeps steps finite where the model is, for now, quite sure.
        return self._column_sums(self._odds * (1 - self._odds / importance) + 1e-3 * importance, 2)

    def _predict(self, weights: Array) -> float:
        log_odds, total = self._base.copy(), np.zeros(1)
        self._odds[:] = 0
        _predict(
            self._by_slot, weights, self._variable_start, self._rows, self._importance, log_odds, self._odds, total
        )
        return float(total[0])

    def _column_sums(self, row_weight: Array, power: int) -> Array:
        out = np.empty(len(self._by_slot.start) - 1)
        _column_sums(self._by_slot, row_weight, power, out)
        return out


def _room(entries: int) -> tuple[Array, Array]:
    return np.empty(entries, np.int32), np.empty(entries)


def _variables(network: Network, labels: Array) -> _Variables:
    leader = np.arange(network.atom_count)
    leader[network.block_atoms] = network.block_atoms[np.repeat(network.block_start[:-1], np.diff(network.block_start))]
    known = np.flatnonzero(np.bincount(leader[labels < 0], minlength=len(leader))[leader] == 0)
    atoms = known[np.argsort(leader[known], kind="stable")]
    opens = np.diff(leader[atoms], prepend=-1) != 0
    of_atom = np.full(len(leader), -1, np.int32)
    of_atom[atoms] = np.cumsum(opens) - 1
    true_atom = np.full(opens.sum(), -1)
    true = atoms[labels[atoms] == 1]
    true_atom[of_atom[true]] = true
    return _Variables(of_atom, np.append(np.flatnonzero(opens), len(atoms)), atoms, true_atom)


def _truth_if_flipped(factors: Factors, factor: int, values: Array, atom: int, true_atom: int) -> int:
    if true_atom >= 0:
        values[true_atom] = 0
    values[atom] = atom != true_atom
    result = truth(factors, factor, values)
    values[atom] = 0
    if true_atom >= 0:
        values[true_atom] = 1
    return result


def _is_firm(factors: Factors, factor: int, variables: _Variables, values: Array) -> bool:
    """Whether two variables each make this one-clause factor true, so that no single change can matter."""
    if factors.start[factor + 1] - factors.start[factor] != 1:
        return False
    holder = -2
    for position in range(factors.clause_start[factors.start[factor]], factors.clause_start[factors.start[factor + 1]]):
        atom = factors.literals[position] >> 1
        if values[atom] == 1 - (factors.literals[position] & 1):
            if holder != -2 and holder != variables.of_atom[atom]:
                return True
            holder = variables.of_atom[atom]
    return False


@kernel
def _count_changes(
    factors: Factors,
    weights: Array,
    variables: _Variables,
    values: Array,
    base: Array,
    visited: Array,
    out: _Matrix,
    fill: bool,
) -> int:
    """Count each row's entries in `out.start`, or with `fill`, write them from there."""
    for factor in range(len(factors.slot)):
        if _is_firm(factors, factor, variables, values):
            continue
        holds = truth(factors, factor, values)
        if holds < 0:
            continue
        visit = 2 * factor + fill
        begin, end = factors.clause_start[factors.start[factor]], factors.clause_start[factors.start[factor + 1]]
        for position in range(begin, end):
            atom = factors.literals[position] >> 1
            variable = variables.of_atom[atom]
            if variable < 0:
                continue
            true_atom = variables.true_atom[variable]
            # Every other value turns the true atom off, so a factor on that atom can change in all the rows.
            first, last = (variables.start[variable], variables.start[variable + 1]) if atom == true_atom else (0, 1)
            for index in range(first, last):
                row = variables.atoms[index] if atom == true_atom else atom
                if visited[row] == visit:
                    continue
                visited[row] = visit
                if _truth_if_flipped(factors, factor, values, row, true_atom) != 1 - holds:
                    continue
                if abs(weights[factors.slot[factor]]) == np.inf:
                    base[row] = -np.inf
                    continue
                if fill:
                    out.across[out.start[row]] = factors.slot[factor]
                    out.value[out.start[row]] = (1 - 2 * holds) * factors.scale[factor]
                out.start[row] += 1
    return 0


@kernel
def _transpose(by_row: _Matrix, by_slot: _Matrix, sums: Array, cursor: Array) -> int:
    """Regroup entries by slot, adding up those of the same row and slot."""
    for fill in range(2):
        for row in range(len(by_row.start) - 1):
            for entry in range(by_row.start[row], by_row.start[row + 1]):
                sums[by_row.across[entry]] += by_row.value[entry]
            for slot in by_row.across[by_row.start[row] : by_row.start[row + 1]]:
                if sums[slot] != 0:
                    if fill:
                        by_slot.across[cursor[slot]], by_slot.value[cursor[slot]] = row, sums[slot]
                    cursor[slot] += 1
                    sums[slot] = 0
        for slot in range(0 if fill else len(cursor)):
            by_slot.start[slot + 1] = by_slot.start[slot] + cursor[slot]
            cursor[slot] = by_slot.start[slot]
    return 0


@kernel
def _predict(
    by_slot: _Matrix,
    weights: Array,
    variable_start: Array,
    rows: Array,
    importance: Array,
    log_odds: Array,
    out: Array,
    loss: Array,
) -> int:
    """Write each row's probability, times its variable's importance."""
    for slot in range(len(weights)):
        weight = weights[slot]
        if weight != 0:
            for entry in range(by_slot.start[slot], by_slot.start[slot + 1]):
                log_odds[np.uint32(by_slot.across[entry])] += weight * by_slot.value[entry]
    for variable in range(len(importance)):
        members = rows[variable_start[variable] : variable_start[variable + 1]]
        top = 0.0
        for row in members:
            top = max(top, log_odds[row])
        total = np.exp(-top) if top > 0 else 1.0
        for row in members:
            out[row] = np.exp(log_odds[row] - top)
            total += out[row]
        for row in members:
            out[row] *= importance[variable] / total
        loss[0] += importance[variable] * (top + np.log(total))
    return 0


@kernel
def _column_sums(by_slot: _Matrix, row_weight: Array, power: int, out: Array) -> int:
    for slot in range(len(out)):
        total = 0.0
        for entry in range(by_slot.start[slot], by_slot.start[slot + 1]):
            value = by_slot.value[entry]
            total += row_weight[np.uint32(by_slot.across[entry])] * (value * value if power == 2 else value)
        out[slot] = total
    return 0
