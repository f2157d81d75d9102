"""The two questions, and which solver gets which component."""

import numpy as np
from numpy.typing import ArrayLike

from mln.evaluation import checked_weights
from mln.inference.belief import new_beliefs, propagate_beliefs
from mln.inference.contradiction import reduced
from mln.inference.elimination import IMPOSSIBLE, MOST_ENTRIES, TOO_WIDE, eliminate
from mln.inference.errors import InferenceError
from mln.inference.feasibility import Infeasible, make_feasible
from mln.inference.model import Model, component_atoms, component_sizes
from mln.inference.moves import SLICE_WEIGHT
from mln.inference.results import Marginals, MostProbable
from mln.inference.sampling import sample
from mln.inference.schedule import Control, Progress, Schedule
from mln.inference.search import search
from mln.inference.state import new_state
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
        out = np.zeros(len(model.bias))
        methods, rest = _solve_by_tables(model, schedule, method, out, maximise=False)
        error, converged = 0.0, True
        if len(rest) and method == "bp":
            require_feasible(model, schedule)
            beliefs = new_beliefs(model)
            propagate_beliefs(model, beliefs, schedule)
            out, error = beliefs.atom_true, float(beliefs.residual.max())
            converged = error < _CONVERGED_CHANGE
            methods["bp"] = len(rest)
        elif len(rest):
            if method in _BY_TABLES[1:] and not schedule.stopped:
                raise _too_wide(model, rest, method, "auto")
            sampler = "gibbs" if method == "gibbs" else "mcsat"
            error = sample(model, rest, schedule, _sweeps(model, method, samples), _seed(seed), sampler, out)
            converged = error < _CONVERGED_ERROR
            methods[sampler] = len(rest)
    stopped = schedule.stopped and len(rest) > 0
    return schedule.deliver(Marginals(reduction.spread(out), len(rest) == 0, converged, error, stopped, methods))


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
        out = np.zeros(len(model.bias))
        methods, rest = _solve_by_tables(model, schedule, method, out, maximise=True)
        exact = len(rest) == 0
        if len(rest):
            if method in ("enumerate", "eliminate") and not schedule.stopped:
                raise _too_wide(model, rest, method, "exact")
            state = new_state(model, SLICE_WEIGHT)
            if method == "maxproduct":
                state.value[:] = _max_product_world(model, schedule)
            make_feasible(model, rest, state, schedule, _seed(seed))
            search(model, rest, state, schedule, 0 if method == "maxproduct" else effort, _seed(seed), out)
            if method in ("exact", "ilp"):
                exact = _improve_by_ilp(model, rest, schedule, out)
            methods[{"exact": "ilp", "ilp": "ilp", "maxproduct": "maxproduct"}.get(method, "search")] = len(rest)
    world = reduction.spread(out) > 0
    stopped = schedule.stopped and not exact
    return schedule.deliver(MostProbable(world, network.cost(weights, world), exact, stopped, methods))


def require_feasible(model: Model, schedule: Schedule) -> None:
    """Belief propagation cannot tell that hard clauses contradict each other, so look for a valid world first."""
    constrained = np.unique(np.searchsorted(model.component_clauses, np.flatnonzero(model.weight == np.inf), "right"))
    make_feasible(model, constrained - 1, new_state(model, np.inf), schedule, 0)


def _check_method(method: str, known: tuple[str, ...]) -> None:
    if method not in known:
        raise InferenceError(f"unknown method {method!r} for this question; choose from {', '.join(known)}")


def _seed(seed: int) -> int:
    return seed % 2**63


def _solve_by_tables(
    model: Model, schedule: Schedule, method: str, out: Array, *, maximise: bool
) -> tuple[dict[str, int], Array]:
    """Solve exactly what the method allows. Returns the count of those components, and the others."""
    if method not in _BY_TABLES:
        return {}, np.arange(len(model.component_clauses) - 1)
    status = eliminate(model, schedule, out, maximise=maximise, method=method)
    if (status == IMPOSSIBLE).any():
        raise Infeasible(int((status == IMPOSSIBLE).argmax()))
    rest = np.flatnonzero(status == TOO_WIDE)
    solved = len(status) - len(rest)
    return ({"enumerate" if method == "enumerate" else "eliminate": solved} if solved else {}), rest


def _too_wide(model: Model, components: Array, method: str, remedy: str) -> InferenceError:
    atoms = np.diff(component_atoms(model))[components].max()
    return InferenceError(
        f"method {method!r} would need tables of over {MOST_ENTRIES:,} entries for a component of {atoms:,} atoms; "
        f"use method {remedy!r}"
    )


def _sweeps(model: Model, method: str, samples: int | None) -> Array:
    """Under `auto` a component's share depends on it alone. A named sampler spends a like total on small networks."""
    sizes = component_sizes(model)
    if samples is not None:
        return np.full(len(sizes), samples)
    if method == "auto":
        return np.clip(10**8 // sizes, 100, 1000)
    return np.full(len(sizes), np.clip(5 * 10**7 // sizes.sum(), 100, 100_000))


def _max_product_world(model: Model, schedule: Schedule) -> Array:
    """Each variable's best value by max-product. Slight irregular biases break ties the same way everywhere."""
    atoms = component_atoms(model)
    position = np.arange(len(model.bias)) - np.repeat(atoms[:-1], np.diff(atoms))
    nudged = model._replace(bias=model.bias - 1e-6 * (1 + np.sqrt(position + 2) % 1))
    beliefs = new_beliefs(nudged)
    propagate_beliefs(nudged, beliefs, schedule, maximise=True, tolerance=1e-10)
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
