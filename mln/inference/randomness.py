"""SplitMix64 for kernels, seeded from a component's content so that batching and threads never show in a result."""

import numpy as np

from mln.inference.model import Model
from mln.kernels import Array

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


def mixed(key: np.uint64, number: int) -> np.uint64:
    bits = key + _STEP * np.uint64(number)
    bits = (bits ^ bits >> np.uint64(30)) * _FIRST
    bits = (bits ^ bits >> np.uint64(27)) * _SECOND
    return bits ^ bits >> np.uint64(31)


def fraction(bits: np.uint64) -> float:
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


def next_bits(generator: Array) -> np.uint64:
    generator[0] += _STEP
    return mixed(generator[0], 0)


def uniform(generator: Array) -> float:
    return fraction(next_bits(generator))


def below(generator: Array, limit: int) -> int:
    return int(uniform(generator) * limit)


def structure_hash(model: Model, component: int) -> np.uint64:
    first = model.variable_start[model.component_variables[component]]
    content = np.uint64(model.variable_start[model.component_variables[component + 1]] - first)
    begin = model.clause_start[model.component_clauses[component]]
    for literal in model.literals[begin : model.clause_start[model.component_clauses[component + 1]]]:
        content = content * np.uint64(31) + np.uint64(literal - 2 * first)
    return mixed(content, 1)


def seed_from(generator: Array, model: Model, component: int, seed: int) -> None:
    generator[0] = mixed(structure_hash(model, component), seed)
