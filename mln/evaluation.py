"""A network's factors as kernels see them, and their truth in a world."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mln.kernels import Array, kernel
from mln.network import Network

LARGEST_WEIGHT = 1e100


class Factors(NamedTuple):
    """The factor arrays of a `Network`."""

    start: Array
    clause_start: Array
    literals: Array
    slot: Array
    scale: Array


def factors_of(network: Network) -> Factors:
    return Factors(
        network.factor_start, network.clause_start, network.literals, network.factor_slot, network.factor_scale
    )


def checked_weights(network: Network, weights: ArrayLike) -> Array:
    checked = np.ascontiguousarray(weights, np.float64)
    needed = network.factor_slot.max(initial=-1) + 1
    if checked.ndim != 1 or len(checked) < needed:
        raise ValueError(f"the network has {needed} weight slots, but {checked.size} weights were given")
    if np.isnan(checked).any():
        raise ValueError(f"the weight of slot {np.isnan(checked).argmax()} is not a number")
    largest = np.abs(checked[np.isfinite(checked)]).max(initial=0)
    scale = np.max([network.factor_scale.max(initial=0), -network.factor_scale.min(initial=0)])
    if not float(largest) * float(scale) <= LARGEST_WEIGHT:
        raise ValueError(f"a weight times its scale must be within ±{LARGEST_WEIGHT:g}; make the rule hard instead")
    return checked


def per_atom(network: Network, values: ArrayLike, dtype: type) -> Array:
    checked: Array = np.ascontiguousarray(values, dtype)
    if checked.shape != (network.atom_count,):
        raise ValueError(f"expected a value for each of {network.atom_count} atoms, but got {checked.size}")
    return checked


def truth(factors: Factors, factor: int, values: Array) -> int:
    """1 or 0, or -1 where it rests on an atom whose value is -1 (unknown)."""
    result = 1
    for clause in range(factors.start[factor], factors.start[factor + 1]):
        holds = 0
        for position in range(factors.clause_start[clause], factors.clause_start[clause + 1]):
            literal = factors.literals[position]
            value = values[literal >> 1]
            if value < 0:
                holds = -1
            elif value != literal & 1:
                holds = 1
                break
        if holds == 0:
            return 0
        result = min(result, holds)
    return result


@kernel
def _truths(factors: Factors, values: Array, out: Array) -> int:
    for factor in range(len(out)):
        out[factor] = truth(factors, factor, values)
    return 0


def factor_truths(network: Network, values: ArrayLike) -> Array:
    out = np.empty(network.factor_count, np.int8)
    _truths(factors_of(network), per_atom(network, values, np.int8), out)
    return out
