"""A world that knows what flipping each atom would change, shared by the samplers and the local search."""

from typing import NamedTuple

import numpy as np

from mln.inference.model import Model, component_atoms
from mln.kernels import Array

_COUNT_BITS = 26
_COUNT_MASK = (1 << _COUNT_BITS) - 1


class State(NamedTuple):
    """Flipping atom `a` would add `gain[a]` to the score and `harm[a]` to the number of false hard clauses.

    `tally[c]` counts a clause's true literals in its low bits and sums their atoms above those, which names the atom
    when there is just one. Atom `a` occurs in `places[place_start[a] : place_end[a]]`, each `2 * clause + negated`.
    Places before `binding_end[a]` are in binding clauses: the hard ones, and those at least as heavy as `binding`.
    """

    value: Array
    gain: Array
    harm: Array
    tally: Array
    places: Array
    place_start: Array
    binding_end: Array
    place_end: Array
    mark: Array
    binding: float


class Walker(NamedTuple):
    """One thread's scratch. `totals` has running sums at SCORE, BROKEN (false hard clauses), SLICED and WORK."""

    generator: Array
    totals: Array
    flipped: Array
    bound_atoms: Array
    odds: Array


SCORE, BROKEN, SLICED, WORK = 0, 1, 2, 3


def new_state(model: Model, binding: float) -> State:
    """All atoms false, but for the first of each exactly-one block. A component is usable after `start`."""
    atoms = len(model.bias)
    value = np.zeros(atoms, np.int8)
    value[model.variable_start[:-1]] = 1 - model.optional
    return State(
        value,
        np.empty(atoms),
        np.empty(atoms, np.int32),
        np.empty(len(model.weight), np.int64),
        np.empty(len(model.literals), np.int32),
        np.empty(atoms, np.int64),
        np.empty(atoms, np.int64),
        np.empty(atoms, np.int64),
        np.zeros(atoms, np.int8),
        binding,
    )


def new_walker(model: Model, batch: Array) -> Walker:
    atoms = int(np.diff(component_atoms(model))[batch].max())
    return Walker(
        np.zeros(1, np.uint64), np.zeros(4), np.empty(2 * atoms, np.int32), np.empty(atoms, np.int32), np.empty(atoms)
    )


def atom_range(model: Model, component: int) -> tuple[int, int]:
    return (
        model.variable_start[model.component_variables[component]],
        model.variable_start[model.component_variables[component + 1]],
    )


def true_count(state: State, clause: int) -> int:
    return state.tally[clause] & _COUNT_MASK


def _credit(state: State, atom: int, weight: float, sign: int) -> None:
    if weight == np.inf:
        state.harm[atom] -= sign
    else:
        state.gain[atom] += sign * weight


def start(model: Model, state: State, component: int) -> None:
    """Index a component's clauses, and work out gains and harms for its present values."""
    first, last = atom_range(model, component)
    clauses = range(model.component_clauses[component], model.component_clauses[component + 1])
    for atom in range(first, last):
        state.gain[atom] = model.bias[atom] * (1 - 2 * state.value[atom])
        state.harm[atom], state.binding_end[atom], state.place_end[atom] = 0, 0, 0
    for clause in clauses:
        weight = model.weight[clause]
        literals = model.literals[model.clause_start[clause] : model.clause_start[clause + 1]]
        tally = 0
        for literal in literals:
            state.place_end[literal >> 1] += 1
            state.binding_end[literal >> 1] += weight >= state.binding
            tally += (state.value[literal >> 1] ^ literal & 1) * ((literal >> 1 << _COUNT_BITS) + 1)
        state.tally[clause] = tally
        if tally & _COUNT_MASK == 0:
            for literal in literals:
                _credit(state, literal >> 1, weight, 1)
        elif tally & _COUNT_MASK == 1:
            _credit(state, tally >> _COUNT_BITS, weight, -1)
    place = model.clause_start[model.component_clauses[component]]
    for atom in range(first, last):
        count = state.place_end[atom]
        state.place_start[atom], state.place_end[atom] = place, place + state.binding_end[atom]
        state.binding_end[atom] = place
        place += count
    for clause in clauses:
        ends = state.binding_end if model.weight[clause] >= state.binding else state.place_end
        for literal in model.literals[model.clause_start[clause] : model.clause_start[clause + 1]]:
            state.places[ends[literal >> 1]] = 2 * clause + (literal & 1)
            ends[literal >> 1] += 1


def flip(model: Model, state: State, walker: Walker, atom: int) -> None:
    gain, harm, was = state.gain[atom], state.harm[atom], state.value[atom]
    unit = (atom << _COUNT_BITS) + 1
    for place in state.places[state.place_start[atom] : state.place_end[atom]]:
        clause = place >> 1
        sign = 1 if was != place & 1 else -1  # 1 when the literal turns false
        before = state.tally[clause]
        state.tally[clause] = before - sign * unit
        others = before - unit if sign > 0 else before
        if others & _COUNT_MASK == 0:
            for position in range(model.clause_start[clause], model.clause_start[clause + 1]):
                _credit(state, model.literals[position] >> 1, model.weight[clause], sign)
        elif others & _COUNT_MASK == 1:
            _credit(state, others >> _COUNT_BITS, model.weight[clause], -sign)
    state.gain[atom], state.harm[atom], state.value[atom] = -gain, -harm, 1 - was
    walker.totals[SCORE] += gain
    walker.totals[BROKEN] += harm
    walker.totals[WORK] += 4 + state.place_end[atom] - state.place_start[atom]


def true_atom(model: Model, state: State, variable: int) -> int:
    for atom in range(model.variable_start[variable], model.variable_start[variable + 1]):
        if state.value[atom]:
            return atom
    return -1
