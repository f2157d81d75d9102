"""The form that solvers work on: undecided atoms, merged clauses, and connected components laid end to end."""

from typing import NamedTuple

import numpy as np

from mln.kernels import Array


class Model(NamedTuple):
    """A world's log-score is the sum of `bias` over true atoms, less the sum of `weight` over false clauses.

    A hard clause weighs `inf`. Clause `c` owns `literals[clause_start[c] : clause_start[c + 1]]`, in ascending order.

    A variable is a block or a lone atom, and owns atoms `variable_start[v] : variable_start[v + 1]`. Its values are
    "none of them", if it is `optional`, and then each atom in turn.

    Component `k` owns variables `component_variables[k] : component_variables[k + 1]`, and clauses likewise. Clauses
    are sorted by their variables, so a component's layout depends on nothing but its content.
    """

    bias: Array
    weight: Array
    clause_start: Array
    literals: Array
    variable_of: Array
    variable_start: Array
    optional: Array
    component_variables: Array
    component_clauses: Array


def all_components(model: Model) -> Array:
    return np.arange(len(model.component_clauses) - 1)


def component_atoms(model: Model) -> Array:
    """Where each component's atoms start."""
    return model.variable_start[model.component_variables]


def component_sizes(model: Model) -> Array:
    """Atoms plus literals: what one pass over each component costs."""
    return np.diff(component_atoms(model)) + np.diff(model.clause_start[model.component_clauses])


def value_count(model: Model, variable: int) -> int:
    return model.variable_start[variable + 1] - model.variable_start[variable] + model.optional[variable]


def atom_of_value(model: Model, variable: int, value: int) -> int:
    """The atom that a value makes true, or -1."""
    return -1 if value < model.optional[variable] else model.variable_start[variable] + value - model.optional[variable]


def value_bias(model: Model, variable: int, value: int) -> float:
    atom = atom_of_value(model, variable, value)
    return 0.0 if atom < 0 else model.bias[atom]


def satisfies(model: Model, begin: int, end: int, variable: int, value: int) -> bool:
    """Whether a variable's value makes one of `literals[begin:end]` true."""
    true_atom = atom_of_value(model, variable, value)
    for position in range(begin, end):
        atom = model.literals[position] >> 1
        if model.variable_of[atom] == variable and (atom == true_atom) != (model.literals[position] & 1):
            return True
    return False


def violating_entries(model: Model, clause: int, scope: Array, entries: Array) -> int:
    """List where a clause is false in a table over `scope`, whose first variable varies fastest. Returns how many."""
    entries[0] = 0
    count = 1
    stride = 1
    for variable in scope:
        first = -1
        copies = 0
        for value in range(value_count(model, variable)):
            if not satisfies(model, model.clause_start[clause], model.clause_start[clause + 1], variable, value):
                if first < 0:
                    first = value
                else:
                    for index in range(count):
                        entries[copies * count + index] = entries[index] + value * stride
                copies += 1
        if first > 0:
            for index in range(count):
                entries[index] += first * stride
        count *= copies
        stride *= value_count(model, variable)
    return count
