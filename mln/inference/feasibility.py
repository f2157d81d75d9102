"""Find a world that keeps the hard clauses: by WalkSAT, and where that fails, by an integer program."""

import numpy as np

from mln.inference.model import Model
from mln.inference.randomness import below, seed_from, uniform
from mln.inference.schedule import Control, Schedule
from mln.inference.state import WORK, State, Walker, flip, new_walker, start, true_atom, true_count
from mln.kernels import Array, kernel

_NOISE = 0.2
_PASSES_PER_CLAUSE = 50
_MOST_WORK = 2e7
_LEAST_PASSES = 50


class Infeasible(Exception):
    """A component has no valid world, or none was found in time."""

    def __init__(self, component: int, proven: bool = True) -> None:
        self.component, self.proven = component, proven


def make_feasible(model: Model, components: Array, state: State, schedule: Schedule, seed: int) -> None:
    """Start `state` on these components, moving from its present values to ones that break no hard clause."""
    found = np.ones(len(model.component_clauses) - 1, np.int8)

    def solve(batch: Array, control: Control) -> None:
        walker = new_walker(model, batch)
        _walk(model, batch, state, walker, seed, found)
        for component in batch[found[batch] == 0]:
            from mln.inference.ilp import solve_component

            solve_component(model, component, state.value, schedule, soft=False)
            _walk(model, np.array([component]), state, walker, seed, found)

    schedule.run("satisfying hard rules", model, components, solve)


def _change(model: Model, state: State, walker: Walker, atom: int) -> None:
    """Flip an atom, and whichever other atom keeps its block valid."""
    variable = model.variable_of[atom]
    first, last = model.variable_start[variable], model.variable_start[variable + 1]
    other = true_atom(model, state, variable)
    if other == atom:
        shift = 1 + below(walker.generator, last - first - 1)
        other = -1 if model.optional[variable] else first + (atom - first + shift) % (last - first)
    if other >= 0:
        flip(model, state, walker, other)
    flip(model, state, walker, atom)


def _repair(model: Model, state: State, walker: Walker, clause: int) -> None:
    literals = model.literals[model.clause_start[clause] : model.clause_start[clause + 1]]
    offset = below(walker.generator, len(literals))
    best = literals[offset] >> 1
    if uniform(walker.generator) > _NOISE:
        for index in range(len(literals)):
            atom = literals[(index + offset) % len(literals)] >> 1
            if state.harm[atom] < state.harm[best]:
                best = atom
    _change(model, state, walker, best)


def walk(model: Model, state: State, walker: Walker, component: int, most_work: float) -> bool:
    """Repair false hard clauses, pass after pass. Returns whether none is left."""
    first, last = model.component_clauses[component], model.component_clauses[component + 1]
    walker.totals[WORK] = 0
    for done in range(_LEAST_PASSES + _PASSES_PER_CLAUSE * (last - first)):
        found = True
        for clause in range(first, last):
            if model.weight[clause] == np.inf and true_count(state, clause) == 0:
                _repair(model, state, walker, clause)
                found = False
        walker.totals[WORK] += last - first
        if found or (walker.totals[WORK] > most_work and done > _LEAST_PASSES):
            return found
    return False


@kernel
def _walk(model: Model, batch: Array, state: State, walker: Walker, seed: int, found: Array) -> int:
    for component in batch:
        start(model, state, component)
        seed_from(walker.generator, model, component, ~seed)
        found[component] = walk(model, state, walker, component, _MOST_WORK)
    return 0
