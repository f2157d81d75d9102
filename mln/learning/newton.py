"""Likelihood by diagonal Newton steps, with expectations from MC-SAT chains that run on from step to step."""

import numpy as np
from numpy.typing import ArrayLike

from mln.inference.errors import Interrupted
from mln.inference.model import Model, all_components
from mln.inference.moves import list_bound_atoms
from mln.inference.sampling import burn_in, step
from mln.inference.schedule import Control, Progress, Schedule
from mln.inference.state import State, Walker, atom_range, new_walker, start, true_count
from mln.kernels import Array, kernel
from mln.learning.counts import Counts, counted
from mln.learning.labels import checked_labels
from mln.learning.objective import Prior, Watch
from mln.network import Network

_LONGEST_STEP = 2.0
_BURN_IN = 5


def diagonal_newton(
    network: Network,
    labels: ArrayLike,
    start: ArrayLike = 0.0,
    free: ArrayLike = True,
    l1: ArrayLike = 0.0,
    l2: ArrayLike = 0.0,
    mean: ArrayLike = 0.0,
    *,
    seed: int = 0,
    samples: int = 50,
    max_iterations: int = 100,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Array:
    """Maximise the likelihood of the labelled atoms, summing over the others, with `samples` worlds an iteration.

    The other arguments are those of `pseudo_likelihood`. The result averages the last quarter of the iterations.
    """
    if samples < 2:
        raise ValueError(f"samples must be at least 2, not {samples}")
    watch = Watch(max_iterations, time_limit, progress)
    prior = Prior.of(network, start, free, l1, l2, mean)
    labelled = _Chain(network, prior, checked_labels(network, labels, prior.start), seed)
    unlabelled = _Chain(network, prior, None, seed + 1)
    points = [prior.start[prior.free] - prior.mean]
    radius, promised, move = 1.0, 0.0, np.zeros(len(prior.free))
    try:
        while len(prior.free) and watch.go_on(len(points) - 1, f"largest step {np.abs(move).max():.3g}"):
            point = points[-1]
            counts = unlabelled.sample(prior.weights(point), samples, watch)[:, prior.free]
            observed = labelled.sample(prior.weights(point), samples, watch)[:, prior.free]
            if watch.seconds_left == 0:
                break
            gradient = counts.mean(axis=0) - observed.mean(axis=0) + prior.l2 * point
            # Uphill by more than the last step promised downhill means that it crossed a cliff: go half way back.
            noise = 3 * (counts * move).sum(axis=1).std() / np.sqrt(samples)
            if (gradient * move).sum() > promised + noise:
                radius, move, promised = min(radius, np.abs(move).max()) / 2, move / 2, promised / 2
                points[-1] = point - move
                points.append(points[-1])
                continue
            move = _newton_move(point, gradient, counts, prior, radius)
            radius, promised = min(1.5 * radius, _LONGEST_STEP), -(gradient * move).sum()
            points.append(point + move)
    except KeyboardInterrupt:
        raise Interrupted(prior.weights(points[-1])) from None
    average = np.mean(points[-1 - len(points) // 4 :], axis=0)
    return prior.weights(np.where(points[-1] == 0, 0, average))


def _newton_move(point: Array, gradient: Array, counts: Array, prior: Prior, radius: float) -> Array:
    """Scale the gradient by the Hessian's diagonal, then shorten the step by the full curvature along it."""
    damping = prior.l2 + np.abs(gradient) / radius + 1e-9
    diagonal = counts.var(axis=0, ddof=1) + damping

    def proposal(length: float) -> Array:
        target = point - length * gradient / diagonal
        return np.sign(target) * np.maximum(np.abs(target) - length * prior.l1 / diagonal, 0) - point

    move = proposal(1.0)
    curvature = (counts * move).sum(axis=1).var(ddof=1) + (damping * move**2).sum()
    return proposal(min(1.0, (diagonal * move**2).sum() / curvature)) if curvature > 0 else move


class _Chain:
    def __init__(self, network: Network, prior: Prior, labels: Array | None, seed: int) -> None:
        self._reduction, self._counts, self._state = counted(network, prior, labels)
        self._generator = np.random.SeedSequence(seed % 2**63).generate_state(1, np.uint64)

    def sample(self, weights: Array, samples: int, watch: Watch) -> Array:
        """Samples by slots: the counts in successive worlds."""
        model = self._reduction.reweighted(weights)
        out, sums = np.tile(self._counts.base, samples), np.zeros(len(model.bias))

        def solve(batch: Array, control: Control) -> None:
            walker = new_walker(model, batch)._replace(generator=self._generator)
            _sample_counts(model, batch, self._state, walker, self._counts, control.stop, sums, out)

        schedule = Schedule(watch.seconds_left)
        schedule.run("sampling", model, all_components(model), solve)
        return schedule.deliver(out.reshape(samples, -1))


def _add(counts: Counts, feature: int, row: Array) -> None:
    for entry in range(counts.start[feature], counts.start[feature + 1]):
        row[counts.slot[entry]] += counts.amount[entry]


@kernel
def _sample_counts(
    model: Model, batch: Array, state: State, walker: Walker, counts: Counts, stop: Array, sums: Array, out: Array
) -> int:
    for component in batch:
        start(model, state, component)
        first, last = atom_range(model, component)
        bound = list_bound_atoms(model, state, walker, component)
        moves = burn_in(model, state, walker, component, bound, _BURN_IN, 1.0, stop, sums)
        for offset in range(0, len(out), len(counts.base)):
            if stop[0]:
                return 0
            step(model, state, walker, component, bound, moves, sums)
            for atom in range(first, last):
                if state.value[atom]:
                    _add(counts, atom, out[offset:])
            for clause in range(model.component_clauses[component], model.component_clauses[component + 1]):
                if true_count(state, clause) == 0:
                    _add(counts, len(model.bias) + clause, out[offset:])
    return 0
