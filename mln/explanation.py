"""Why an atom has its probability: each factor's share of the atom's log-odds, given the other atoms."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mln.evaluation import Factors, checked_weights, factors_of, per_atom
from mln.inference.propagation import blocks_of
from mln.kernels import Array, kernel
from mln.network import Network, starts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Up to so many uncertain atoms that repeat in a factor are summed over. Further repeats count as independent.
_MOST_SHARED_ATOMS = 10


@dataclass(frozen=True)
class Contributions:
    """Parallel arrays, sorted by atom and then factor: `value` is what the factor adds to the atom's log-odds."""

    atom: NDArray[np.int32]
    factor: NDArray[np.int32]
    slot: NDArray[np.int32]
    value: NDArray[np.float64]
    atom_start: NDArray[np.int64]
    slot_count: int

    def of(self, atom: int) -> slice:
        return slice(int(self.atom_start[atom]), int(self.atom_start[atom + 1]))

    def by_slot(self) -> "csr_array":
        """An atoms by slots matrix of summed contributions."""
        from scipy.sparse import csr_array

        shape = (len(self.atom_start) - 1, self.slot_count)
        matrix = csr_array((self.value, self.slot, self.atom_start), shape, copy=True)
        matrix.sum_duplicates()
        return matrix


def contributions(network: Network, weights: ArrayLike, probabilities: ArrayLike) -> Contributions:
    """Weight times how much likelier each factor is to hold with an atom true than with it false.

    The other atoms are independent with the given probabilities, which may be a world of zeros and ones. An atom in a
    block is compared with none of the block being true. A hard factor counts only when it surely decides the atom,
    and then gives an infinite value. Zeros are left out.
    """
    checked = checked_weights(network, weights)
    chances = per_atom(network, probabilities, float).copy()
    if not ((chances >= 0) & (chances <= 1 + 1e-9)).all():
        raise ValueError("probabilities must be between 0 and 1")
    bounds = starts(np.bincount(network.literals >> 1, minlength=network.atom_count))
    ends = bounds[:-1].copy()
    factor, value = np.empty(len(network.literals), np.int32), np.zeros(len(network.literals))
    block_of = blocks_of(network, network.atom_count).of_atom
    scratch = np.zeros(network.atom_count, np.int32), np.empty(network.atom_count, np.int32)
    _contribute(factors_of(network), checked, block_of, chances, chances.copy(), *scratch, ends, factor, value)
    kept, counts = value != 0, ends - bounds[:-1]
    atom = np.repeat(np.arange(network.atom_count, dtype=np.int32), counts)
    factor = factor[kept]
    return Contributions(atom, factor, network.factor_slot[factor], value[kept], starts(counts), len(checked))


def _chance(factors: Factors, factor: int, shared: Array, original: Array, chances: Array) -> float:
    """The probability that a factor holds, summing over the values of its `shared` atoms."""
    total = 0.0
    for row in range(1 << len(shared)):
        product = 1.0
        for index in range(len(shared)):
            chances[shared[index]] = row >> index & 1
            product *= original[shared[index]] if row >> index & 1 else 1 - original[shared[index]]
        for clause in range(factors.start[factor], factors.start[factor + 1]):
            fails = 1.0
            for literal in factors.literals[factors.clause_start[clause] : factors.clause_start[clause + 1]]:
                fails *= chances[literal >> 1] if literal & 1 else 1 - chances[literal >> 1]
            product *= 1 - fails
        total += product
    return total


@kernel
def _contribute(
    factors: Factors,
    weights: Array,
    block_of: Array,
    original: Array,
    chances: Array,
    repeats: Array,
    shared: Array,
    ends: Array,
    out_factor: Array,
    out_value: Array,
) -> int:
    for factor in range(len(factors.slot)):
        weight = weights[factors.slot[factor]]
        if weight == 0:
            continue
        begin, end = factors.clause_start[factors.start[factor]], factors.clause_start[factors.start[factor + 1]]
        literals = factors.literals[begin:end]
        for literal in literals:
            repeats[literal >> 1] += 1
        for literal in literals:
            atom = literal >> 1
            if repeats[atom] < 0:
                continue
            repeats[atom] = -repeats[atom]  # A negative count marks the atom as explained.
            count = 0
            for other in literals:
                other >>= 1
                if other == atom or (block_of[atom] >= 0 and block_of[other] == block_of[atom]):
                    chances[other] = 0
                elif abs(repeats[other]) > 1 and 0 < chances[other] < 1 and count < _MOST_SHARED_ATOMS:
                    shared[count], chances[other] = other, 0
                    count += 1
            change = -_chance(factors, factor, shared[:count], original, chances)
            chances[atom] = 1
            change += _chance(factors, factor, shared[:count], original, chances)
            for other in literals:
                chances[other >> 1] = original[other >> 1]
            if abs(weight) < np.inf:
                change *= weight * factors.scale[factor]
            else:
                change = change * weight if abs(change) > 1 - 1e-12 else 0.0
            if change != 0:
                out_factor[ends[atom]], out_value[ends[atom]] = factor, change
                ends[atom] += 1
        for literal in literals:
            repeats[literal >> 1] = 0
    return 0
