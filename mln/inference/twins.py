"""Components that are copies of one another, as relational models make by the thousand, need solving only once."""

import numpy as np

from mln.inference.model import Model, component_atoms
from mln.inference.randomness import mixed, structure_hash
from mln.kernels import Array, kernel


def find_twins(model: Model) -> Array:
    """For each component, the first one with the same variables, clauses and weights."""
    count = len(model.component_clauses) - 1
    twin = np.arange(count)
    if count > 1:
        bits = model._replace(bias=model.bias.view(np.int64), weight=model.weight.view(np.int64))
        _find_twins(bits, component_atoms(model), np.full(2 << count.bit_length(), -1, np.int32), twin)
    return twin


def copy_to_twins(model: Model, twin: Array, values: Array) -> Array:
    """Values for all atoms, from those of each component's first twin."""
    start = component_atoms(model)
    return values[np.arange(len(values)) + np.repeat(start[twin] - start[:-1], np.diff(start))]


def _same(values: Array, start: int, other_start: int, count: int, shift: int) -> bool:
    index = 0
    while index < count and values[other_start + index] == values[start + index] + shift:
        index += 1
    return index == count


def _are_twins(model: Model, atom_start: Array, one: int, other: int) -> bool:
    variables, clauses = model.component_variables, model.component_clauses
    variable_count, clause_count = variables[one + 1] - variables[one], clauses[one + 1] - clauses[one]
    if variables[other + 1] - variables[other] != variable_count or clauses[other + 1] - clauses[other] != clause_count:
        return False
    atom_shift = atom_start[other] - atom_start[one]
    begin, other_begin = model.clause_start[clauses[one]], model.clause_start[clauses[other]]
    return (
        _same(model.variable_start, variables[one], variables[other], variable_count + 1, atom_shift)
        and _same(model.optional, variables[one], variables[other], variable_count, 0)
        and _same(model.bias, atom_start[one], atom_start[other], atom_start[one + 1] - atom_start[one], 0)
        and _same(model.weight, clauses[one], clauses[other], clause_count, 0)
        and _same(model.clause_start, clauses[one], clauses[other], clause_count + 1, other_begin - begin)
        and _same(model.literals, begin, other_begin, model.clause_start[clauses[one + 1]] - begin, 2 * atom_shift)
    )


def _hash(content: np.uint64, values: Array) -> np.uint64:
    for value in values:
        content = mixed(content, value)
    return content


@kernel
def _find_twins(model: Model, atom_start: Array, table: Array, twin: Array) -> int:
    for component in range(len(twin)):
        content = _hash(structure_hash(model, component), model.bias[atom_start[component] : atom_start[component + 1]])
        content = _hash(
            content, model.weight[model.component_clauses[component] : model.component_clauses[component + 1]]
        )
        place = np.int64(content >> np.uint64(1)) & len(table) - 1
        while table[place] >= 0 and not _are_twins(model, atom_start, table[place], component):
            place = place + 1 & len(table) - 1
        if table[place] < 0:
            table[place] = component
        twin[component] = table[place]
    return 0
