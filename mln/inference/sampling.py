"""Marginals by Gibbs sampling or MC-SAT, averaging conditional probabilities rather than the samples themselves."""

import math

import numpy as np

from mln.inference.feasibility import make_feasible
from mln.inference.model import Model, component_atoms
from mln.inference.moves import SLICE_WEIGHT, cluster_move, gibbs_sweep, list_bound_atoms
from mln.inference.randomness import seed_from
from mln.inference.schedule import Control, Schedule
from mln.inference.state import WORK, State, Walker, atom_range, new_state, new_walker
from mln.kernels import Array, kernel

# The run is cut into this many stretches, whose means give the standard error. One more comes first, as burn-in.
_STRETCHES = 10


def sample(
    model: Model, components: Array, schedule: Schedule, sweeps: Array, seed: int, method: str, out: Array
) -> float:
    """Write the marginals of `components` after `sweeps[component]` sweeps. Returns the largest standard error."""
    state = new_state(model, np.inf if method == "gibbs" else SLICE_WEIGHT)
    make_feasible(model, components, state, schedule, seed)
    sums, squares = np.zeros(len(out)), np.zeros(len(out))
    errors = np.zeros(len(component_atoms(model)))

    def solve(batch: Array, control: Control) -> None:
        _sample(model, batch, state, new_walker(model, batch), sweeps, seed, control, sums, squares, out, errors)

    schedule.run("sampling", model, components, solve)
    return float(errors.max())


def burn_in(
    model: Model,
    state: State,
    walker: Walker,
    component: int,
    bound: int,
    sweeps: int,
    beta: float,
    stop: Array,
    sums: Array,
) -> int:
    """Cool a chain from `beta`, and find how many cluster moves cost as much as a Gibbs sweep.

    That number is then fixed, since a count that followed the chain's state would bias it.
    """
    moves, gibbs_work, move_work = 0, 0.0, 0.0
    done = 0
    while done < sweeps and not (stop[0] and done):
        done += 1
        walker.totals[WORK] = 0
        gibbs_sweep(model, state, walker, component, min(1.0, beta + 1.4 * done / sweeps), sums)
        gibbs_work += walker.totals[WORK]
        while bound and move_work < gibbs_work:
            walker.totals[WORK] = 0
            cluster_move(model, state, walker, bound, 1.0)
            move_work += walker.totals[WORK]
            moves += 1
    return min((moves + done - 1) // done, bound)


def step(model: Model, state: State, walker: Walker, component: int, bound: int, moves: int, sums: Array) -> None:
    for _ in range(moves):
        cluster_move(model, state, walker, bound, 1.0)
    gibbs_sweep(model, state, walker, component, 1.0, sums)


@kernel
def _sample(
    model: Model,
    batch: Array,
    state: State,
    walker: Walker,
    sweeps: Array,
    seed: int,
    control: Control,
    sums: Array,
    squares: Array,
    out: Array,
    errors: Array,
) -> int:
    for component in batch:
        first, last = atom_range(model, component)
        seed_from(walker.generator, model, component, seed)
        bound = list_bound_atoms(model, state, walker, component)
        length = (sweeps[component] + _STRETCHES - 1) // _STRETCHES
        moves = burn_in(model, state, walker, component, bound, max(length, 10), 0.3, control.stop, sums)
        out[first:last] = 0.0
        stretches, taken = 0, 0
        while stretches < _STRETCHES and not (control.stop[0] and taken):
            sums[first:last] = 0.0
            done = 0
            while done < length and not (control.stop[0] and done):
                step(model, state, walker, component, bound, moves, sums)
                done += 1
                control.done[component] = (taken + done + length) / (length * (_STRETCHES + 1))
            for atom in range(first, last):
                out[atom] += sums[atom]
                squares[atom] += sums[atom] * sums[atom] / done
            stretches += 1
            taken += done
        for atom in range(first, last):
            out[atom] /= taken
            variance = (squares[atom] / taken - out[atom] * out[atom]) / (stretches - 1) if stretches > 1 else 0.25
            errors[component] = max(errors[component], math.sqrt(max(variance, 0.0)))
    return 0
