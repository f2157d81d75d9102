"""Likelihood, with the partition functions and their gradients from loopy belief propagation."""

import numpy as np
from numpy.typing import ArrayLike

from mln.inference.belief import new_beliefs, propagate_beliefs
from mln.inference.model import all_components
from mln.inference.schedule import Progress, Schedule
from mln.kernels import Array
from mln.learning.counts import counted
from mln.learning.labels import checked_labels
from mln.learning.objective import Prior, Watch, minimise
from mln.network import Network

_MESSAGE_TOLERANCE = 1e-8


def bp_likelihood(
    network: Network,
    labels: ArrayLike,
    start: ArrayLike = 0.0,
    free: ArrayLike = True,
    l1: ArrayLike = 0.0,
    l2: ArrayLike = 0.0,
    mean: ArrayLike = 0.0,
    *,
    max_iterations: int = 200,
    tolerance: float = 1e-6,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Array:
    """Maximise the likelihood of the labelled atoms, summing over the others. Exact where the network has no loops.

    The arguments are those of `pseudo_likelihood`.
    """
    watch = Watch(max_iterations, time_limit, progress)
    prior = Prior.of(network, start, free, l1, l2, mean)
    objective = BetheLikelihood(network, labels, prior, watch)
    return minimise(objective.loss, objective.curvature, prior, watch, tolerance)


class _Partition:
    """The log-partition function over the worlds that agree with some labels."""

    def __init__(self, network: Network, prior: Prior, labels: Array | None) -> None:
        self._reduction, self._counts, _ = counted(network, prior, labels)
        self._beliefs = new_beliefs(self._reduction.model)

    def evaluate(self, weights: Array, watch: Watch) -> tuple[float, Array]:
        schedule = Schedule(watch.seconds_left)
        model = self._reduction.reweighted(weights)
        propagate_beliefs(model, all_components(model), self._beliefs, schedule, tolerance=_MESSAGE_TOLERANCE)
        schedule.deliver(None)
        decided = (np.where(np.isinf(weights), 0, weights) * self._counts.base).sum()
        return float(decided + self._beliefs.log_partition.sum()), self._counts.expected(self._features())

    def variance(self) -> Array:
        """Of the counts at the last weights evaluated, as if the features were independent."""
        chance = self._features()
        squared = self._counts._replace(base=0 * self._counts.base, amount=self._counts.amount**2)
        return squared.expected(chance * (1 - chance) + 1e-3)

    def _features(self) -> Array:
        return np.concatenate([self._beliefs.atom_true, self._beliefs.clause_false])


class BetheLikelihood:
    def __init__(self, network: Network, labels: ArrayLike, prior: Prior, watch: Watch) -> None:
        self._watch = watch
        self._labelled = _Partition(network, prior, checked_labels(network, labels, prior.start))
        self._all = _Partition(network, prior, None)

    def loss(self, weights: Array) -> tuple[float, Array]:
        """The negative log-likelihood and its gradient."""
        whole, expected = self._all.evaluate(weights, self._watch)
        part, observed = self._labelled.evaluate(weights, self._watch)
        return whole - part, expected - observed

    def curvature(self, weights: Array) -> Array:
        return self._all.variance()
