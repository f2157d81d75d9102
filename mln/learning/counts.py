"""Each slot's count of true factors, as a linear function of a reduced network's features."""

from typing import NamedTuple

import numpy as np

from mln.inference.contradiction import reduced
from mln.inference.feasibility import make_feasible
from mln.inference.model import all_components
from mln.inference.moves import SLICE_WEIGHT
from mln.inference.reduction import Reduction
from mln.inference.schedule import Schedule
from mln.inference.state import State, new_state
from mln.kernels import Array
from mln.learning.objective import Prior
from mln.network import Network, starts


class Counts(NamedTuple):
    """Counts are `base`, plus `amount` in `slot` for entries `start[f] : start[f + 1]` of each feature that is on."""

    base: Array
    start: Array
    slot: Array
    amount: Array

    def expected(self, features: Array) -> Array:
        per_entry = np.repeat(features, np.diff(self.start)) * self.amount
        return self.base + np.bincount(self.slot, per_entry, len(self.base))


def counted(network: Network, prior: Prior, labels: Array | None) -> tuple[Reduction, Counts, State]:
    """Reduce the network given `labels`, for any values of the free weights. The state is a valid world."""
    weights = prior.start.copy()
    weights[prior.free] = 1.0  # A weight of zero would drop its factors.
    with reduced(network, weights, labels) as reduction:
        model = reduction.model
        state = new_state(model, SLICE_WEIGHT)
        make_feasible(model, all_components(model), state, Schedule(), 0)
    features = reduction.features
    scale = np.where(np.isinf(weights)[network.factor_slot], 0.0, network.factor_scale)
    terms = np.flatnonzero((features.feature >= 0) & (features.slope != 0))
    terms = terms[np.argsort(features.feature[terms], kind="stable")]
    counts = Counts(
        np.bincount(network.factor_slot, scale * features.constant, len(weights)).astype(float),
        starts(np.bincount(features.feature[terms], minlength=len(model.bias) + len(model.weight))),
        network.factor_slot[features.factor[terms]],
        scale[features.factor[terms]] * features.slope[terms],
    )
    return reduction, counts, state
