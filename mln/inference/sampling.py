"""Marginals by Gibbs sampling or MC-SAT, averaging conditional probabilities rather than the samples themselves."""

import math
from typing import NamedTuple

import numpy as np

from mln.inference.feasibility import make_feasible
from mln.inference.model import Model, component_atoms, component_sizes
from mln.inference.moves import SLICE_WEIGHT, cluster_move, gibbs_sweep, list_bound_atoms, move_budget
from mln.inference.randomness import seed_from
from mln.inference.schedule import Control, Schedule
from mln.inference.state import WORK, State, Walker, atom_range, new_state, new_walker
from mln.kernels import Array, kernel

# A run is cut into this many stretches, whose means give the standard error. One more comes first, as burn-in.
_STRETCHES = 10
_HOT = 0.3  # the inverse temperature at which burn-in starts


class Length(NamedTuple):
    """Sweeps per component. While its standard error is above `target`, a longer run follows, of at most `most`."""

    first: Array
    most: Array
    target: float


class _Tallies(NamedTuple):
    sums: Array
    squares: Array
    mean: Array
    errors: Array


def run_length(model: Model, components: Array, method: str, samples: int | None) -> Length:
    """Under `auto` a component's share depends on it alone. A named sampler spends a like total on small networks."""
    sizes, atoms = component_sizes(model), np.diff(component_atoms(model))
    if samples is not None:
        return Length(np.full(len(sizes), samples), np.full(len(sizes), samples), 1.0)
    if method == "auto":
        most = np.clip(np.minimum(10**8 // sizes, 2 * 10**6 // atoms), 100, 10_000)
        return Length(np.where(most < 1000, most, 400), most, 0.015)
    affordable = min(10**8 // sizes[components].sum(), 8 * 10**6 // atoms[components].sum())
    most = np.full(len(sizes), max(affordable, 100))
    return Length(np.where(most < 1000, most, np.minimum(most // 4, 20_000)), most, 0.004)


def sample(
    model: Model, components: Array, schedule: Schedule, length: Length, seed: int, method: str, out: Array
) -> float:
    """Write the marginals of `components`. Returns the largest standard error."""
    state = new_state(model, np.inf if method == "gibbs" else SLICE_WEIGHT)
    make_feasible(model, components, state, schedule, seed)
    tallies = _Tallies(np.zeros(len(out)), np.zeros(len(out)), out, np.zeros(len(length.first)))

    def solve(batch: Array, control: Control) -> None:
        _sample(model, batch, state, new_walker(model, batch), length, seed, control, tallies)

    schedule.run("sampling", model, components, solve)
    return float(tallies.errors.max())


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
    """Cool a chain from `beta`, and find how many cluster moves a sweep can afford.

    That number is then fixed, since a count that followed the chain's state would bias it.
    """
    moves, budget, move_work = 0, 0.0, 0.0
    done = 0
    while done < sweeps and not (stop[0] and done):
        done += 1
        walker.totals[WORK] = 0
        gibbs_sweep(model, state, walker, component, min(1.0, beta + 1.4 * done / sweeps), np.inf, sums)
        budget += move_budget(state, walker, bound)
        while bound and move_work < budget:
            walker.totals[WORK] = 0
            cluster_move(model, state, walker, bound, 1.0)
            move_work += walker.totals[WORK]
            moves += 1
    return min((moves + done - 1) // done, bound)


def step(model: Model, state: State, walker: Walker, component: int, bound: int, moves: int, sums: Array) -> None:
    for _ in range(moves):
        cluster_move(model, state, walker, bound, 1.0)
    gibbs_sweep(model, state, walker, component, 1.0, np.inf, sums)


@kernel
def _sample(
    model: Model,
    batch: Array,
    state: State,
    walker: Walker,
    length: Length,
    seed: int,
    control: Control,
    tallies: _Tallies,
) -> int:
    sums, squares, mean, errors = tallies
    for component in batch:
        first, last = atom_range(model, component)
        seed_from(walker.generator, model, component, seed)
        bound = list_bound_atoms(model, state, walker, component)
        stretch = (length.first[component] + _STRETCHES - 1) // _STRETCHES
        moves = burn_in(model, state, walker, component, bound, max(stretch, 10), _HOT, control.stop, sums)
        taken = 0
        while True:
            # Every run counts towards the mean, but only the last, with its longer stretches, towards the variance.
            stretches = 0
            squares[first:last] = 0.0
            while stretches < _STRETCHES and not (control.stop[0] and taken):
                sums[first:last] = 0.0
                done = 0
                while done < stretch and not (control.stop[0] and done):
                    step(model, state, walker, component, bound, moves, sums)
                    done += 1
                    control.done[component] = min(1.0, (taken + done) / length.most[component])
                for atom in range(first, last):
                    gap = sums[atom] / done - mean[atom]
                    squares[atom] += gap * gap * done * taken / (taken + done)
                    mean[atom] += gap * done / (taken + done)
                stretches += 1
                taken += done
            if stretches:
                worst = 0.0
                for square in squares[first:last]:
                    worst = max(worst, square)
                errors[component] = math.sqrt(worst / (stretches - 1) / taken) if stretches > 1 else 0.5
            wanted = min(length.most[component], taken * (1 + (errors[component] / length.target) ** 2)) - taken
            if control.stop[0] or errors[component] <= length.target or wanted < _STRETCHES * stretch // 2:
                break
            stretch = int(wanted) // _STRETCHES + 1
    return 0
