"""A ground network as a pgmpy Markov network."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mln.evaluation import checked_weights
from mln.kernels import Array
from mln.network import Network

_WIDEST_TABLE = 22


def to_pgmpy(network: Network, weights: ArrayLike, names: Sequence[str] | None = None) -> Any:
    """A `DiscreteMarkovNetwork` with a variable per atom (state 1 is true) and a table per set of atoms in a factor."""
    try:
        from pgmpy.factors.discrete import DiscreteFactor
        from pgmpy.models import DiscreteMarkovNetwork
    except ImportError as missing:
        raise ImportError("to_pgmpy needs pgmpy: install the `pgmpy` extra") from missing

    checked = checked_weights(network, weights)
    # Factors over the same atoms share a table, since pgmpy keeps factors in sets and would drop equal ones.
    tables: dict[tuple[int, ...], Array] = {(atom,): np.zeros(2) for atom in range(network.atom_count)}

    def add(atoms: tuple[int, ...], log_table: Array) -> None:
        if atoms:
            tables[atoms] = tables.get(atoms, 0) + log_table
        elif log_table.max() == -np.inf:
            raise ValueError("a hard rule is false in every world")

    for factor in range(network.factor_count):
        clauses, weight = network.clauses_of(factor), checked[network.factor_slot[factor]]
        atoms = tuple(sorted({literal >> 1 for clause in clauses for literal in clause}))
        values = _rows(atoms)
        holds = np.ones(values.shape[1], bool)
        for clause in clauses:
            literals = np.array(clause, int)
            holds &= (values[np.searchsorted(atoms, literals >> 1)] != (literals & 1)[:, None]).any(axis=0)
        hard = np.where(holds == (weight > 0), 0, -np.inf)
        add(atoms, hard if np.isinf(weight) else holds * weight * network.factor_scale[factor])
    for block, exact in enumerate(network.block_exact):
        atoms = tuple(sorted(network.atoms_of_block(block)))
        true = _rows(atoms).sum(axis=0)
        add(atoms, np.where((true <= 1) & (true >= exact), 0, -np.inf))

    labels = names if names is not None else [f"x{atom}" for atom in range(network.atom_count)]
    model = DiscreteMarkovNetwork()
    model.add_nodes_from(labels)
    for atoms, table in tables.items():
        scope = [labels[atom] for atom in atoms]
        model.add_edges_from(itertools.combinations(scope, 2))
        model.add_factors(DiscreteFactor(scope, [2] * len(scope), np.exp(table - table.max(initial=-1e300))))
    return model


def _rows(atoms: tuple[int, ...]) -> Array:
    """Atoms by table entries, the last atom varying fastest."""
    if len(atoms) > _WIDEST_TABLE:
        raise ValueError(f"pgmpy needs a full table for a factor of {len(atoms)} atoms; the limit is {_WIDEST_TABLE}")
    return np.indices([2] * len(atoms), np.int8).reshape(len(atoms), 2 ** len(atoms))
