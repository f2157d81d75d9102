"""MAP by simulated annealing in rounds, each merged with the best world so far.

A round may pass through worlds that break hard clauses, at a rising price. The best world never breaks one.
"""

import numpy as np

from mln.inference.feasibility import walk
from mln.inference.model import Model, component_atoms, component_sizes
from mln.inference.moves import cluster_move, gibbs_sweep, list_bound_atoms, move_budget
from mln.inference.randomness import seed_from
from mln.inference.schedule import Control, Schedule
from mln.inference.state import BROKEN, SCORE, WORK, State, Walker, atom_range, flip, new_walker
from mln.kernels import Array, kernel

_WORK = 6e6
_LEAST_SWEEPS, _USEFUL_SWEEPS, _SWEEPS_PER_ATOM = 32, 400, 8
_LEAST_ROUNDS, _MOST_ROUNDS, _SHORTEST_ROUND = 4, 24, 20
_HEAT = 0.7
# A false hard clause's price starts at this part of the temperature, times a factor that varies by round, and rises.
_FIRST_PENALTY, _PENALTY_SPREAD, _PENALTY_RISE, _LAST_PENALTY = 0.1, 5.5, 30.0, 1e6
_FROZEN = 1e12
_TIE = 1e-9
_LONGEST_DESCENT = 200


def search(
    model: Model, components: Array, state: State, schedule: Schedule, effort: float, seed: int, out: Array
) -> None:
    """Write the best world found from a feasible `state`. With no effort, only climb to a local optimum."""
    sums = np.zeros(len(out))
    useful = np.maximum(_USEFUL_SWEEPS, _SWEEPS_PER_ATOM * np.diff(component_atoms(model)))
    sweeps = np.clip(_WORK / component_sizes(model), _LEAST_SWEEPS, useful)
    rounds = np.clip(sweeps / _SHORTEST_ROUND, _LEAST_ROUNDS, _MOST_ROUNDS)
    # Effort goes equally into more rounds and slower cooling.
    rounds, sweeps = np.ceil(np.array([rounds, sweeps / rounds]) * min(effort, 1e12) ** 0.5).astype(np.int64)
    temperatures = _temperatures(model)

    def solve(batch: Array, control: Control) -> None:
        _anneal(model, batch, state, new_walker(model, batch), rounds, sweeps, temperatures, seed, control, sums, out)

    schedule.run("searching", model, components, solve)


def _temperatures(model: Model) -> Array:
    """Where each component starts to cool: the size of the random pull of an atom's clauses, for a typical atom."""
    weight = np.where(np.isinf(model.weight), 0, model.weight)
    pull = np.bincount(model.literals >> 1, np.repeat(weight**2, np.diff(model.clause_start)), len(model.bias))
    pull = np.sqrt(pull + model.bias**2)
    first = component_atoms(model)[:-1]
    logs, counts = np.add.reduceat(np.log(np.where(pull > 0, pull, 1)), first), np.add.reduceat(pull > 0, first)
    return _HEAT * np.exp(logs / np.maximum(counts, 1))


def _descend(model: Model, state: State, walker: Walker, component: int, penalty: float, sums: Array) -> None:
    for _ in range(_LONGEST_DESCENT):
        score, broken = walker.totals[SCORE], walker.totals[BROKEN]
        gibbs_sweep(model, state, walker, component, _FROZEN, penalty, sums)
        if walker.totals[SCORE] <= score + _TIE and walker.totals[BROKEN] == broken:
            break


def _differs(state: State, walker: Walker, best: Array, atom: int, count: int) -> int:
    """Add an atom to the region if it differs from the best world and is in no region yet."""
    if state.value[atom] == best[atom] or state.mark[atom]:
        return count
    state.mark[atom], walker.flipped[count] = 1, atom
    return count + 1


def _keep_best_regions(model: Model, state: State, walker: Walker, component: int, best: Array) -> None:
    """Make the state and `best` one world that is as good as either, in each connected region where they differ.

    No clause or block spans two regions, so each is judged alone. Where the state breaks a hard rule, `best` wins.
    """
    first, last = atom_range(model, component)
    for origin in range(first, last):
        count, done = _differs(state, walker, best, origin, 0), 0
        while done < count:
            atom = walker.flipped[done]
            done += 1
            variable = model.variable_of[atom]
            for other in range(model.variable_start[variable], model.variable_start[variable + 1]):
                count = _differs(state, walker, best, other, count)
            for place in state.places[state.place_start[atom] : state.place_end[atom]]:
                for position in range(model.clause_start[place >> 1], model.clause_start[(place >> 1) + 1]):
                    count = _differs(state, walker, best, model.literals[position] >> 1, count)
        score, broken = walker.totals[SCORE], walker.totals[BROKEN]
        for atom in walker.flipped[:count]:
            flip(model, state, walker, atom)
        if walker.totals[SCORE] < score - _TIE and walker.totals[BROKEN] == broken:
            for atom in walker.flipped[:count]:
                flip(model, state, walker, atom)
        for atom in walker.flipped[:count]:
            best[atom], state.mark[atom] = state.value[atom], 0


@kernel
def _anneal(
    model: Model,
    batch: Array,
    state: State,
    walker: Walker,
    rounds: Array,
    round_sweeps: Array,
    temperatures: Array,
    seed: int,
    control: Control,
    sums: Array,
    best: Array,
) -> int:
    for component in batch:
        first, last = atom_range(model, component)
        seed_from(walker.generator, model, component, seed)
        bound = list_bound_atoms(model, state, walker, component)
        walker.totals[BROKEN] = 0
        _descend(model, state, walker, component, np.inf, sums)
        for atom in range(first, last):
            best[atom] = state.value[atom]
        sweeps = round_sweeps[component]
        for attempt in range(rounds[component]):
            if control.stop[0]:
                break
            hottest = temperatures[component] / (1 << attempt % 4)
            mildest = temperatures[component] * _FIRST_PENALTY * _PENALTY_SPREAD ** float(attempt % 3)
            for sweep in range(sweeps):
                if control.stop[0]:
                    break
                beta = 1 / (hottest * (1 - sweep / sweeps) ** 2)
                penalty = mildest * _PENALTY_RISE ** (sweep / sweeps)
                walker.totals[WORK] = 0
                gibbs_sweep(model, state, walker, component, beta, penalty, sums)
                budget = walker.totals[WORK] + move_budget(state, walker, bound)
                while bound and walker.totals[WORK] < budget:
                    cluster_move(model, state, walker, bound, beta)
                control.done[component] = (attempt + sweep / sweeps) / rounds[component]
            _descend(model, state, walker, component, _LAST_PENALTY * temperatures[component], sums)
            if walker.totals[BROKEN] > 0 and walk(model, state, walker, component, _WORK / 10):
                _descend(model, state, walker, component, np.inf, sums)
            _keep_best_regions(model, state, walker, component, best)
    return 0
