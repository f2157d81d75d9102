"""The prior on weights, and L-BFGS under it."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mln.evaluation import checked_weights
from mln.inference.errors import Interrupted
from mln.inference.schedule import Progress
from mln.kernels import Array
from mln.network import Network

Loss = Callable[[Array], tuple[float, Array]]

_MEMORY = 10
_SUFFICIENT_DECREASE = 1e-4
_LONGEST_STEP = 20.0
_HALVINGS = 30
_WINDOW = 5


@dataclass(frozen=True)
class Prior:
    """The penalty `l1 * |w - mean| + l2 / 2 * (w - mean)^2` on the `free` slots. Other arrays are per free slot."""

    start: Array
    free: Array
    l1: Array
    l2: Array
    mean: Array

    @classmethod
    def of(
        cls, network: Network, start: ArrayLike, free: ArrayLike, l1: ArrayLike, l2: ArrayLike, mean: ArrayLike
    ) -> "Prior":
        shape = np.broadcast(start, free, l1, l2, mean).shape or (network.factor_slot.max(initial=-1) + 1,)
        weights = checked_weights(network, np.broadcast_to(start, shape))
        slots = np.flatnonzero(np.isfinite(weights) & np.asarray(free, bool))
        l1, l2, mean = (np.broadcast_to(np.asarray(part, float), shape)[slots] for part in (l1, l2, mean))
        if not (np.isfinite([l1, l2, mean]).all() and (l1 >= 0).all() and (l2 >= 0).all()):
            raise ValueError("l1 and l2 must be finite and not negative, and the prior's mean finite")
        return cls(weights, slots, l1, l2, mean)

    def weights(self, offsets: Array) -> Array:
        """All slots' weights, given the free ones' offsets from their means."""
        weights = self.start.copy()
        weights[self.free] = self.mean + offsets
        return weights

    def penalty(self, offsets: Array) -> float:
        return float((self.l1 * np.abs(offsets) + self.l2 / 2 * offsets * offsets).sum())


class Watch:
    """Progress, the time limit and Ctrl-C for a learner's outer loop."""

    def __init__(self, iterations: int, time_limit: float | None, progress: Progress | None) -> None:
        self.iterations, self._progress = iterations, progress
        self._deadline = np.inf if time_limit is None else time.monotonic() + time_limit

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def go_on(self, iteration: int, note: str) -> bool:
        if self._progress:
            self._progress(iteration / max(self.iterations, 1), note)
        return iteration < self.iterations and self.seconds_left > 0


def minimise(loss: Loss, curvature: Callable[[Array], Array], prior: Prior, watch: Watch, tolerance: float) -> Array:
    """Minimise `loss + penalty` by orthant-wise L-BFGS, preconditioned with the loss's diagonal `curvature`.

    `loss` and `curvature` take all weights and answer for all slots. It stops when an iteration gains, on average,
    less than `tolerance` of the objective. Weights that L1 holds at their mean are exactly there.
    """

    def evaluate(offsets: Array) -> tuple[float, Array]:
        value, gradient = loss(prior.weights(offsets))
        return value + prior.penalty(offsets), gradient[prior.free] + prior.l2 * offsets

    point = prior.start[prior.free] - prior.mean
    sparse = prior.l1 > 0
    history: deque[tuple[Array, Array]] = deque(maxlen=_MEMORY)
    try:
        value, gradient = evaluate(point)
        values = [value]
        while watch.go_on(len(values) - 1, f"objective {value:.6g}"):
            done = len(values) - 1
            if done & (done - 1) == 0 or done % 32 == 0:
                scale = 1 / np.maximum(curvature(prior.weights(point))[prior.free] + prior.l2, 1e-12)
            shrunk = np.sign(gradient) * np.maximum(np.abs(gradient) - prior.l1, 0)
            slope = np.where(point == 0, shrunk, gradient + prior.l1 * np.sign(point))
            if not slope.any():
                break
            moving = np.flatnonzero((point != 0) | (slope != 0) | ~sparse)
            direction = np.zeros_like(point)
            direction[moving] = -_inverse_hessian_times(slope[moving], scale[moving], history, moving)
            orthant = np.where(point == 0, -np.sign(slope), np.sign(point))

            step = min(1.0, _LONGEST_STEP / np.abs(direction).max())
            for _ in range(_HALVINGS):
                trial = point + step * direction
                trial[sparse & (trial * orthant <= 0)] = 0
                trial_value, trial_gradient = evaluate(trial)
                if watch.seconds_left == 0:  # The trial's value may have been cut short.
                    return prior.weights(point)
                if trial_value < value + _SUFFICIENT_DECREASE * min(0.0, _dot(slope, trial - point)):
                    break
                step /= 2
            else:
                if not history:
                    break
                history.clear()
                continue
            history.append((trial - point, trial_gradient - gradient))
            point, value, gradient = trial, trial_value, trial_gradient
            values.append(value)
            if len(values) > _WINDOW and values[-1 - _WINDOW] - value < _WINDOW * tolerance * max(abs(value), 1e-3):
                break
    except KeyboardInterrupt:
        raise Interrupted(prior.weights(point)) from None
    return prior.weights(point)


def _dot(one: Array, other: Array) -> float:
    # Not BLAS, whose rounding depends on its number of threads.
    return float(np.einsum("i,i", one, other))


def _inverse_hessian_times(vector: Array, scale: Array, history: deque[tuple[Array, Array]], moving: Array) -> Array:
    """The two-loop recursion, on the coordinates that may move."""
    pairs = [(step, change) if len(moving) == len(step) else (step[moving], change[moving]) for step, change in history]
    curved = [(step, change, product) for step, change in pairs if (product := _dot(step, change)) > 1e-300]
    result = vector.copy()
    alphas = []
    for step, change, product in reversed(curved):
        alphas.append(_dot(step, result) / product)
        result -= alphas[-1] * change
    result *= scale
    if curved:
        _, change, product = curved[-1]
        result *= product / _dot(change, scale * change)
    for step, change, product in curved:
        result += (alphas.pop() - _dot(change, result) / product) * step
    return result
