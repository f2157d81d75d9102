"""Narrow a contradiction down to a few hard factors and blocks that cannot hold together."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from mln.inference.errors import Contradiction
from mln.inference.feasibility import Infeasible, make_feasible
from mln.inference.model import component_atoms
from mln.inference.reduction import Reduction, reduce
from mln.inference.schedule import Schedule
from mln.inference.state import new_state
from mln.kernels import Array
from mln.network import Network

_NARROWING_SECONDS = 10.0


@contextmanager
def reduced(network: Network, weights: Array, given: Array | None = None) -> Iterator[Reduction]:
    """The reduced network. A conflict found now, or by a solver later, is raised as a `Contradiction`."""
    reduction = reduce(network, weights, given)
    if reduction is None:
        raise _narrowed(network, weights, given, np.ones(network.atom_count, bool), None)
    try:
        yield reduction
    except Infeasible as failure:
        first, last = component_atoms(reduction.model)[failure.component : failure.component + 2]
        involved = reduction.forced >= 0
        involved[reduction.source[first:last]] = True
        raise _narrowed(network, weights, given, involved[: network.atom_count], failure) from None


def _narrowed(
    network: Network, weights: Array, given: Array | None, involved: Array, failure: Infeasible | None
) -> Contradiction:
    factors = np.flatnonzero(np.isinf(weights[network.factor_slot]))
    is_hard = np.zeros(network.factor_count, bool)
    is_hard[factors] = True
    hard = network.select(is_hard)
    # A factor may reach into other components through clauses that already hold, so touching is enough.
    touching = ~hard.factors_within(~involved) | hard.factors_within(involved)
    block_of_member = np.repeat(np.arange(len(hard.block_exact)), np.diff(hard.block_start))
    blocks = np.union1d(block_of_member[involved[hard.block_atoms]], np.flatnonzero(np.diff(hard.block_start) == 0))
    suspects = np.concatenate([np.flatnonzero(touching), len(factors) + blocks])
    deadline = time.monotonic() + _NARROWING_SECONDS

    def part(chosen: Array) -> Network:
        mask = np.zeros(len(factors) + len(hard.block_exact), bool)
        mask[chosen] = True
        return hard.select(mask[: len(factors)], mask[len(factors) :])

    def conflicts(chosen: Array) -> bool:
        reduction = reduce(part(chosen), weights, given)
        if reduction is None or failure is None:
            return reduction is None
        model = reduction.model
        components = np.flatnonzero(np.diff(model.component_clauses))
        try:
            make_feasible(model, components, new_state(model, np.inf), Schedule(_NARROWING_SECONDS), 0)
        except Infeasible as inner:
            return inner.proven
        return False

    proven = failure is None or failure.proven
    core = _smallest(suspects[:0], suspects, conflicts, deadline) if proven else suspects
    remains = part(core)
    return Contradiction(
        factors[core[core < len(factors)]].tolist(),
        np.union1d(remains.literals >> 1, remains.block_atoms).tolist(),
        (core[core >= len(factors)] - len(factors)).tolist(),
        proven,
        "the hard rules contradict each other" if proven else "no world that keeps the hard rules was found in time",
    )


def _smallest(settled: Array, suspects: Array, conflicts: Callable[[Array], bool], deadline: float) -> Array:
    """QuickXplain: a minimal part of `suspects` that conflicts with `settled`, or a larger one if time is up."""
    if time.monotonic() > deadline:
        return suspects
    if len(settled) and conflicts(settled):
        return suspects[:0]
    if len(suspects) <= 1:
        return suspects
    left, right = np.array_split(suspects, 2)
    right = _smallest(np.concatenate([settled, left]), right, conflicts, deadline)
    left = _smallest(np.concatenate([settled, right]), left, conflicts, deadline)
    return np.concatenate([left, right])
