"""MAP by simulated annealing with restarts, moving only among worlds that keep the hard rules."""

import numpy as np

from mln.inference.model import Model
from mln.inference.moves import cluster_move, gibbs_sweep, list_bound_atoms
from mln.inference.randomness import seed_from
from mln.inference.schedule import Control, Schedule
from mln.inference.state import SCORE, WORK, State, Walker, atom_range, new_walker
from mln.kernels import Array, kernel

_ROUNDS = 4
_SWEEPS_PER_ROUND = 50
_COOLING = 30.0
_FROZEN = 1e12


def typical_weight(model: Model, component: int) -> float:
    total, count = 0.0, 0
    for weight in model.weight[model.component_clauses[component] : model.component_clauses[component + 1]]:
        if abs(weight) < np.inf:
            total += abs(weight)
            count += 1
    first, last = atom_range(model, component)
    for bias in model.bias[first:last]:
        total += abs(bias)
        count += 1
    return total / count if total > 0 else 1.0


def search(
    model: Model, components: Array, state: State, schedule: Schedule, effort: float, seed: int, out: Array
) -> None:
    """Write the best world found from a feasible `state`. With no effort, only climb to a local optimum."""
    sums = np.zeros(len(out))

    def solve(batch: Array, control: Control) -> None:
        _anneal(model, batch, state, new_walker(model, batch), float(effort), seed, control, sums, out)

    schedule.run("searching", model, components, solve)


@kernel
def _anneal(
    model: Model,
    batch: Array,
    state: State,
    walker: Walker,
    effort: float,
    seed: int,
    control: Control,
    sums: Array,
    out: Array,
) -> int:
    for component in batch:
        first, last = atom_range(model, component)
        seed_from(walker.generator, model, component, seed)
        bound = list_bound_atoms(model, state, walker, component)
        hot = 1 / typical_weight(model, component)
        walker.totals[SCORE], best = 0.0, -np.inf
        for attempt in range(_ROUNDS + 1):
            sweeps = int(_SWEEPS_PER_ROUND * effort) if attempt else 0
            for sweep in range(sweeps):
                if control.stop[0]:
                    break
                beta = hot * _COOLING ** (sweep / sweeps)
                walker.totals[WORK] = 0
                gibbs_sweep(model, state, walker, component, beta, sums)
                budget = 2 * walker.totals[WORK]
                while bound and walker.totals[WORK] < budget:
                    cluster_move(model, state, walker, bound, beta)
            before = -np.inf
            while walker.totals[SCORE] > before + 1e-9:
                before = walker.totals[SCORE]
                gibbs_sweep(model, state, walker, component, _FROZEN, sums)
            if walker.totals[SCORE] > best + 1e-9:
                best = walker.totals[SCORE]
                for atom in range(first, last):
                    out[atom] = state.value[atom]
            control.done[component] = attempt / _ROUNDS
    return 0
