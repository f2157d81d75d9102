"""Rewrite every factor as a signed sum of single clauses, so that the solvers need to know nothing but clauses."""

from typing import NamedTuple

import numpy as np

from mln.evaluation import Factors, factors_of, truth
from mln.kernels import Array, kernel
from mln.network import Network

HARD = 0
TRUTH_TABLE_ATOMS = 6

# Positions in the array that counts what has been written.
_TERMS, _LITERALS, _ATOMS = 0, 1, 2


class Terms(NamedTuple):
    """Term `t` is the clause `literals[start[t] : start[t + 1]]`, which came from `factor[t]`.

    A soft factor's truth is `constant[factor]` plus the sum of `sign * truth` over its terms. A term whose sign is
    `HARD` must hold. Atoms past the network's own are auxiliary: hard terms define each as the truth of one clause.
    """

    factor: Array
    sign: Array
    start: Array
    literals: Array
    constant: Array


def expand(network: Network, weights: Array) -> tuple[Terms, int]:
    """The terms of all factors whose weight is not zero, and the number of atoms with the auxiliary ones."""
    room = [len(network.clause_start), len(network.literals)]
    values = np.zeros(network.atom_count, np.int8)
    while True:
        terms = Terms(
            np.empty(room[_TERMS], np.int32),
            np.empty(room[_TERMS], np.int8),
            np.zeros(room[_TERMS] + 1, np.int64),
            np.empty(room[_LITERALS], np.int32),
            np.zeros(network.factor_count, np.int8),
        )
        used = np.array([0, 0, network.atom_count])
        _expand(factors_of(network), weights, terms, used, values, np.empty(TRUTH_TABLE_ATOMS, np.int32))
        count, literals, atoms = used.tolist()
        if count <= room[_TERMS] and literals <= room[_LITERALS]:
            trimmed = Terms(
                terms.factor[:count], terms.sign[:count], terms.start[: count + 1], terms.literals, terms.constant
            )
            return trimmed, atoms
        room = [count, literals]


def _put(terms: Terms, used: Array, literal: int) -> None:
    if used[_LITERALS] < len(terms.literals):
        terms.literals[used[_LITERALS]] = literal
    used[_LITERALS] += 1


def _close(terms: Terms, used: Array, factor: int, sign: int) -> None:
    term = used[_TERMS]
    if term < len(terms.factor):
        terms.factor[term] = factor
        terms.sign[term] = sign
        terms.start[term + 1] = used[_LITERALS]
    used[_TERMS] += 1


def distinct_atoms(factors: Factors, factor: int, atoms: Array) -> int:
    """List a factor's atoms and return their number, or -1 if they do not fit."""
    count = 0
    for position in range(factors.clause_start[factors.start[factor]], factors.clause_start[factors.start[factor + 1]]):
        atom = factors.literals[position] >> 1
        index = 0
        while index < count and atoms[index] != atom:
            index += 1
        if index == len(atoms):
            return -1
        if index == count:
            atoms[count] = atom
            count += 1
    return count


def _by_truth_table(
    factors: Factors, factor: int, never: bool, terms: Terms, used: Array, values: Array, atoms: Array
) -> None:
    """One clause against each row of the truth table where the factor is false, or true if those are fewer."""
    table = 0
    true_rows = 0
    rows = 1 << len(atoms)
    for row in range(rows):
        for index in range(len(atoms)):
            values[atoms[index]] = row >> index & 1
        holds = truth(factors, factor, values)
        table |= holds << row
        true_rows += holds
    listed = 1 if never or 2 * true_rows < rows else 0
    for row in range(rows):
        if table >> row & 1 == listed:
            for index in range(len(atoms)):
                _put(terms, used, 2 * atoms[index] + (row >> index & 1))
            _close(terms, used, factor, HARD if never else 1 - 2 * listed)
    terms.constant[factor] = true_rows if listed else 1 - (rows - true_rows)


def _by_auxiliary_atoms(factors: Factors, factor: int, never: bool, terms: Terms, used: Array) -> None:
    """Name each longer clause with a new atom, which leaves a conjunction: the negation of one clause."""
    first_new = used[_ATOMS]
    for clause in range(factors.start[factor], factors.start[factor + 1]):
        begin, end = factors.clause_start[clause], factors.clause_start[clause + 1]
        if end - begin != 1:
            name = 2 * used[_ATOMS]
            used[_ATOMS] += 1
            for position in range(begin, end):
                _put(terms, used, factors.literals[position] ^ 1)
                _put(terms, used, name)
                _close(terms, used, factor, HARD)
            for position in range(begin, end):
                _put(terms, used, factors.literals[position])
            _put(terms, used, name ^ 1)
            _close(terms, used, factor, HARD)
    for clause in range(factors.start[factor], factors.start[factor + 1]):
        if factors.clause_start[clause + 1] - factors.clause_start[clause] == 1:
            _put(terms, used, factors.literals[factors.clause_start[clause]] ^ 1)
        else:
            _put(terms, used, 2 * first_new + 1)
            first_new += 1
    _close(terms, used, factor, HARD if never else -1)
    terms.constant[factor] = 1


@kernel
def _expand(factors: Factors, weights: Array, terms: Terms, used: Array, values: Array, atoms: Array) -> int:
    for factor in range(len(factors.slot)):
        weight = weights[factors.slot[factor]]
        if weight == 0 or (factors.scale[factor] == 0 and abs(weight) < np.inf):
            continue
        first, last = factors.start[factor], factors.start[factor + 1]
        never = weight == -np.inf
        if weight == np.inf or (last - first == 1 and not never):
            for clause in range(first, last):
                for position in range(factors.clause_start[clause], factors.clause_start[clause + 1]):
                    _put(terms, used, factors.literals[position])
                _close(terms, used, factor, HARD if weight == np.inf else 1)
        elif last - first == 1:
            for position in range(factors.clause_start[first], factors.clause_start[last]):
                _put(terms, used, factors.literals[position] ^ 1)
                _close(terms, used, factor, HARD)
        else:
            conjunction = factors.clause_start[last] - factors.clause_start[first] == last - first
            count = -1 if conjunction else distinct_atoms(factors, factor, atoms)
            if count >= 0:
                _by_truth_table(factors, factor, never, terms, used, values, atoms[:count])
            else:
                _by_auxiliary_atoms(factors, factor, never, terms, used)
    return 0
