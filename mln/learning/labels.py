"""Check training labels against the hard rules."""

import numpy as np
from numpy.typing import ArrayLike

from mln.evaluation import factor_truths, per_atom
from mln.inference.errors import Contradiction
from mln.kernels import Array
from mln.network import Network


def checked_labels(network: Network, labels: ArrayLike, weights: Array) -> Array:
    """The labels (1, 0, or -1 for none), with the other atoms of a block that has a true one set to false."""
    checked = per_atom(network, labels, np.int8).copy()
    if (np.abs(checked) > 1).any():
        raise ValueError("labels must be 1 (true), 0 (false) or -1 (unlabelled)")
    block = np.repeat(np.arange(len(network.block_exact)), np.diff(network.block_start))
    members = checked[network.block_atoms]
    true, unknown = (np.bincount(block[members == value], minlength=len(network.block_exact)) for value in (1, -1))
    checked[network.block_atoms[(members < 0) & (true[block] > 0)]] = 0

    blocks = np.flatnonzero((true > 1) | (network.block_exact & (true + unknown == 0)))[:1].tolist()
    factors = []
    if np.isinf(weights).any():
        weight = weights[network.factor_slot]
        factors = np.flatnonzero(np.isinf(weight) & (factor_truths(network, checked) == (weight < 0)))[:1].tolist()
    if blocks or factors:
        atoms = {atom for block in blocks for atom in network.atoms_of_block(block)}
        atoms |= {literal >> 1 for factor in factors for clause in network.clauses_of(factor) for literal in clause}
        raise Contradiction(factors, sorted(atoms), blocks, problem="the training labels break a hard rule")
    return checked
