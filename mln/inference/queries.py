"""The two questions, and which solver gets which component."""

import numpy as np
from numpy.typing import ArrayLike

from mln.evaluation import checked_weights
from mln.inference.belief import new_beliefs, propagate_beliefs
from mln.inference.contradiction import reduced
from mln.inference.elimination import IMPOSSIBLE, MOST_ENTRIES, TOO_WIDE, eliminate
from mln.inference.errors import InferenceError
from mln.inference.feasibility import Infeasible, make_feasible
from mln.inference.model import Model, all_components, component_atoms
from mln.inference.moves import SLICE_WEIGHT
from mln.inference.reduction import Reduction
from mln.inference.results import Marginals, MostProbable
from mln.inference.sampling import run_length, sample
from mln.inference.schedule import Control, Progress, Schedule
from mln.inference.search import search
from mln.inference.state import new_state
from mln.inference.twins import copy_to_twins, find_twins
from mln.kernels import Array
from mln.network import Network

MARGINAL_METHODS = ("auto", "exact", "enumerate", "eliminate", "mcsat", "gibbs", "bp")
MAP_METHODS = ("auto", "exact", "enumerate", "eliminate", "ilp", "search", "maxproduct")
_BY_TABLES = ("auto", "exact", "enumerate", "eliminate")

_CONVERGED_ERROR = 0.05
_CONVERGED_CHANGE = 1e-4


def marginals(
    network: Network,
    weights: ArrayLike,
    method: str = "auto",
    *,
    seed: int = 0,
    samples: int | None = None,
    time_limit: float | None = None,
    threads: int = 1,
    progress: Progress | None = None,
) -> Marginals:
    """The probability of every atom. `auto` is exact on narrow components and uses MC-SAT on the rest.

    Raises `Contradiction` if the hard rules cannot hold, and on Ctrl-C `Interrupted`, with the answer so far.
    """
    _check_method(method, MARGINAL_METHODS)
    if samples is not None and samples < 1:
        raise ValueError(f"samples must be at least 1, not {samples}")
    schedule = Schedule(time_limit, threads, progress)
    with reduced(network, checked_weights(network, weights)) as reduction:
        model = reduction.model
        out, twin = np.zeros(len(model.bias)), find_twins(model)
        rest = _solve_by_tables(reduction, twin, schedule, method, out, maximise=False)
        error, converged = 0.0, True
        if len(rest) and method == "bp":
            if (model.weight == np.inf).any():  # Messages cannot tell that hard clauses contradict each other.
                make_feasible(model, rest, new_state(model, np.inf), schedule, 0)
            beliefs = new_beliefs(model)
            propagate_beliefs(model, rest, beliefs, schedule)
            out, error = beliefs.atom_true, float(beliefs.residual.max())
            converged = error < _CONVERGED_CHANGE
        elif len(rest):
            if method in _BY_TABLES[1:] and not schedule.stopped:
                raise _too_wide(model, rest, method, "auto")
            error = sample(model, rest, schedule, run_length(model, rest, method, samples), _seed(seed), method, out)
            converged = error < _CONVERGED_ERROR
    stopped = schedule.stopped and len(rest) > 0
    methods = _method_counts(twin, rest, method, method if method in ("bp", "gibbs") else "mcsat")
    probabilities = reduction.spread(copy_to_twins(model, twin, out))
    return schedule.deliver(Marginals(probabilities, len(rest) == 0, converged, error, stopped, methods))


def most_probable(
    network: Network,
    weights: ArrayLike,
    method: str = "auto",
    *,
    seed: int = 0,
    effort: float = 1.0,
    time_limit: float | None = None,
    threads: int = 1,
    progress: Progress | None = None,
) -> MostProbable:
    """The most probable world. `auto` is exact on narrow components and searches the rest, for longer with `effort`.

    Raises `Contradiction` if the hard rules cannot hold, and on Ctrl-C `Interrupted`, with the answer so far.
    """
    _check_method(method, MAP_METHODS)
    if not 0 <= effort < np.inf:
        raise ValueError(f"effort must be zero or more, not {effort}")
    schedule = Schedule(time_limit, threads, progress)
    weights = checked_weights(network, weights)
    with reduced(network, weights) as reduction:
        model = reduction.model
        out, twin = np.zeros(len(model.bias)), find_twins(model)
        rest = _solve_by_tables(reduction, twin, schedule, method, out, maximise=True)
        exact = len(rest) == 0
        if len(rest):
            if method in ("enumerate", "eliminate") and not schedule.stopped:
                raise _too_wide(model, rest, method, "exact")
            state = new_state(model, SLICE_WEIGHT)
            if method == "maxproduct":
                state.value[:] = _max_product_world(model, rest, schedule)
            make_feasible(model, rest, state, schedule, _seed(seed))
            search(model, rest, state, schedule, 0 if method == "maxproduct" else effort, _seed(seed), out)
            if method in ("exact", "ilp"):
                exact = _improve_by_ilp(model, rest, schedule, out)
    methods = _method_counts(
        twin, rest, method, {"exact": "ilp", "ilp": "ilp", "maxproduct": method}.get(method, "search")
    )
    world = reduction.spread(copy_to_twins(model, twin, out)) > 0
    stopped = schedule.stopped and not exact
    return schedule.deliver(MostProbable(world, network.cost(weights, world), exact, stopped, methods))


def _check_method(method: str, known: tuple[str, ...]) -> None:
    if method not in known:
        raise InferenceError(f"unknown method {method!r} for this question; choose from {', '.join(known)}")


def _seed(seed: int) -> int:
    return seed % 2**63


def _solve_by_tables(
    reduction: Reduction, twin: Array, schedule: Schedule, method: str, out: Array, *, maximise: bool
) -> Array:
    """Solve exactly what the method allows, and return the other components, one for each set of twins."""
    distinct = np.flatnonzero(twin == all_components(reduction.model))
    if method not in _BY_TABLES:
        return distinct
    status = eliminate(reduction, distinct, schedule, out, maximise=maximise, method=method)
    if (status == IMPOSSIBLE).any():
        raise Infeasible(int((status == IMPOSSIBLE).argmax()))
    return distinct[status[distinct] == TOO_WIDE]


def _method_counts(twin: Array, rest: Array, method: str, rest_method: str) -> dict[str, int]:
    others = int(np.bincount(twin)[rest].sum())
    counts = {"enumerate" if method == "enumerate" else "eliminate": len(twin) - others, rest_method: others}
    return {name: count for name, count in counts.items() if count}


def _too_wide(model: Model, components: Array, method: str, remedy: str) -> InferenceError:
    atoms = np.diff(component_atoms(model))[components].max()
    return InferenceError(
        f"method {method!r} would need tables of over {MOST_ENTRIES:,} entries for a component of {atoms:,} atoms; "
        f"use method {remedy!r}"
    )


def _max_product_world(model: Model, components: Array, schedule: Schedule) -> Array:
    """Each variable's best value by max-product. Slight irregular biases break ties the same way everywhere."""
    atoms = component_atoms(model)
    position = np.arange(len(model.bias)) - np.repeat(atoms[:-1], np.diff(atoms))
    nudged = model._replace(bias=model.bias - 1e-6 * (1 + np.sqrt(position + 2) % 1))
    beliefs = new_beliefs(nudged)
    propagate_beliefs(nudged, components, beliefs, schedule, maximise=True, tolerance=1e-10)
    first = model.variable_start[:-1]
    best = np.lexsort((-beliefs.atom_true, model.variable_of))[first]
    none = np.where(model.optional, 1 - np.add.reduceat(beliefs.atom_true, first), -1)
    world = np.zeros(len(model.bias), np.int8)
    world[best] = beliefs.atom_true[best] > none
    return world


def _improve_by_ilp(model: Model, components: Array, schedule: Schedule, out: Array) -> bool:
    """Replace searched worlds by proven ones. Returns whether all were proven in time."""
    from mln.inference.ilp import solve_component

    proven = np.zeros(len(model.component_clauses), bool)

    def solve(batch: Array, control: Control) -> None:
        for component in batch:
            proven[component] = not schedule.stopped and solve_component(model, component, out, schedule)

    schedule.run("integer programming", model, components, solve, abandon=True)
    return bool(proven[components].all())
