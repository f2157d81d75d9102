"""The ground network: frozen flat arrays, with the weights kept apart so that learning grounds once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Network:
    """Ground formulas over atoms `0 .. atom_count - 1`, free of names and constants.

    A factor is one ground formula in CNF. Factor `f` owns clauses `factor_start[f] : factor_start[f + 1]`, and
    clause `c` owns `literals[clause_start[c] : clause_start[c + 1]]`. A literal is `2 * atom + negated`.

    A world's log-score is the sum of `weights[factor_slot[f]] * factor_scale[f]` over its satisfied factors.
    A slot whose weight is `inf` is hard: its factors hold in every world.

    Block `b` owns `block_atoms[block_start[b] : block_start[b + 1]]`. At most one of them is true, and exactly
    one where `block_exact[b]`. An atom is in at most one block.
    """

    atom_count: int
    factor_start: NDArray[np.int64]
    clause_start: NDArray[np.int64]
    literals: NDArray[np.int32]
    factor_slot: NDArray[np.int32]
    factor_scale: NDArray[np.float64]
    block_start: NDArray[np.int64]
    block_atoms: NDArray[np.int32]
    block_exact: NDArray[np.bool_]
