"""The ground network: frozen flat arrays, with the weights kept apart so that learning grounds once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Network:
    """Ground formulas over atoms `0 .. atom_count - 1`, free of names and constants.

    A factor is one ground formula in CNF. Factor `f` owns clauses `factor_start[f] : factor_start[f + 1]`, and
    clause `c` owns `literals[clause_start[c] : clause_start[c + 1]]`. A literal is `2 * atom + negated`.

    A world's log-score is the sum of `weights[factor_slot[f]] * factor_scale[f]` over its satisfied factors.
    A slot whose weight is `inf` is hard: its factors hold in every world. With `-inf` they hold in none.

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

    def __post_init__(self) -> None:
        for name, dtype in _ARRAY_TYPES.items():
            object.__setattr__(self, name, np.ascontiguousarray(getattr(self, name), dtype))
        # Compiled code indexes with these arrays unchecked.
        consistent = (
            _is_partition(self.factor_start, len(self.factor_slot), len(self.clause_start) - 1)
            and _is_partition(self.clause_start, len(self.clause_start) - 1, len(self.literals))
            and _is_partition(self.block_start, len(self.block_exact), len(self.block_atoms))
            and len(self.factor_scale) == len(self.factor_slot)
            and _all_below(self.literals, 2 * self.atom_count)
            and _all_below(self.block_atoms, self.atom_count)
            and self.factor_slot.min(initial=0) >= 0
            and np.bincount(self.block_atoms).max(initial=0) <= 1
        )
        if not consistent:
            raise ValueError("the network's arrays do not fit together; see the layout in Network's docstring")

    @classmethod
    def from_factors(
        cls, atom_count: int, factors: Sequence[tuple[Any, ...]], blocks: Sequence[tuple[Sequence[int], bool]] = ()
    ) -> "Network":
        """Build a small network from `(slot, clauses)` or `(slot, clauses, scale)` and `(atoms, exact)` tuples."""
        clauses = [clause for factor in factors for clause in factor[1]]
        return cls(
            atom_count,
            starts([len(factor[1]) for factor in factors]),
            starts([len(clause) for clause in clauses]),
            np.array([literal for clause in clauses for literal in clause]),
            np.array([factor[0] for factor in factors]),
            np.array([factor[2] if len(factor) > 2 else 1.0 for factor in factors]),
            starts([len(atoms) for atoms, _ in blocks]),
            np.array([atom for atoms, _ in blocks for atom in atoms]),
            np.array([exact for _, exact in blocks]),
        )

    @classmethod
    def concatenate(cls, networks: Sequence["Network"], slot_maps: Sequence[ArrayLike] | None = None) -> "Network":
        """Put networks side by side, numbering atoms in turn. `slot_maps[i][slot]` renumbers network i's slots."""
        if not networks:
            return cls.from_factors(0, [])
        offsets = starts([network.atom_count for network in networks]).tolist()
        slots = [network.factor_slot for network in networks]
        if slot_maps is not None:
            slots = [np.asarray(new)[old] for new, old in zip(slot_maps, slots, strict=True)]
        return cls(
            offsets[-1],
            _join_starts(network.factor_start for network in networks),
            _join_starts(network.clause_start for network in networks),
            np.concatenate([network.literals + 2 * offsets[i] for i, network in enumerate(networks)]),
            np.concatenate(slots),
            np.concatenate([network.factor_scale for network in networks]),
            _join_starts(network.block_start for network in networks),
            np.concatenate([network.block_atoms + offsets[i] for i, network in enumerate(networks)]),
            np.concatenate([network.block_exact for network in networks]),
        )

    @property
    def factor_count(self) -> int:
        return len(self.factor_slot)

    def clauses_of(self, factor: int) -> list[list[int]]:
        clauses = range(self.factor_start[factor], self.factor_start[factor + 1])
        return [self.literals[self.clause_start[c] : self.clause_start[c + 1]].tolist() for c in clauses]

    def atoms_of_block(self, block: int) -> list[int]:
        return self.block_atoms[self.block_start[block] : self.block_start[block + 1]].tolist()

    def select(self, factors: NDArray[np.bool_], blocks: NDArray[np.bool_] | None = None) -> "Network":
        """The same atoms with only the factors, and blocks, that the masks pick."""
        blocks = np.ones(len(self.block_exact), bool) if blocks is None else blocks
        factor_start, clauses = _pick(self.factor_start, factors)
        clause_start, literals = _pick(self.clause_start, clauses)
        block_start, members = _pick(self.block_start, blocks)
        return Network(
            self.atom_count,
            factor_start,
            clause_start,
            self.literals[literals],
            self.factor_slot[factors],
            self.factor_scale[factors],
            block_start,
            self.block_atoms[members],
            self.block_exact[blocks],
        )

    def factors_within(self, atoms: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Which factors mention no atom outside the mask."""
        return _sums(~atoms[self.literals >> 1], self.clause_start[self.factor_start]) == 0

    def restrict(self, atoms: NDArray[np.bool_]) -> "Network":
        """Keep the masked atoms, renumbered in order, and the factors wholly among them.

        An exactly-one block that loses an atom becomes at-most-one, since the true atom may be the one lost.
        """
        inside = self.select(self.factors_within(atoms))
        number = np.cumsum(atoms, dtype=np.int32) - 1
        sizes = _sums(atoms[self.block_atoms], self.block_start)
        return replace(
            inside,
            atom_count=int(atoms.sum()),
            literals=2 * number[inside.literals >> 1] + (inside.literals & 1),
            block_start=starts(sizes[sizes > 0]),
            block_atoms=number[self.block_atoms[atoms[self.block_atoms]]],
            block_exact=(self.block_exact & (sizes == np.diff(self.block_start)))[sizes > 0],
        )

    def satisfied(self, world: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Which factors hold in a world."""
        from mln.evaluation import factor_truths

        return factor_truths(self, world) == 1

    def cost(self, weights: ArrayLike, world: NDArray[np.bool_]) -> float:
        """The sum of |weight| over false factors of positive weight and true ones of negative weight."""
        slot_weight = np.asarray(weights, float)[self.factor_slot]
        weight = slot_weight * np.where(np.isinf(slot_weight), 1.0, self.factor_scale)
        return float(np.abs(weight[self.satisfied(world) != (weight > 0)]).sum())


_ARRAY_TYPES = {
    "factor_start": np.int64,
    "clause_start": np.int64,
    "literals": np.int32,
    "factor_slot": np.int32,
    "factor_scale": np.float64,
    "block_start": np.int64,
    "block_atoms": np.int32,
    "block_exact": np.bool_,
}


def starts(sizes: ArrayLike) -> NDArray[np.int64]:
    """Where consecutive runs of these sizes start, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def _join_starts(parts: Iterable[NDArray[np.int64]]) -> NDArray[np.int64]:
    return starts(np.concatenate([np.diff(part) for part in parts]))


def _pick(start: NDArray[np.int64], mask: NDArray[np.bool_]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The starts of the picked runs, and a mask of their items."""
    sizes = np.diff(start)
    return starts(sizes[mask]), np.repeat(mask, sizes)


def _sums(values: NDArray[np.bool_], start: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.diff(starts(values)[start])


def _is_partition(start: NDArray[np.int64], runs: int, items: int) -> bool:
    return len(start) == runs + 1 > 0 and start[0] == 0 and start[-1] == items and bool((start[1:] >= start[:-1]).all())


def _all_below(values: NDArray[np.int32], limit: int) -> bool:
    return len(values) == 0 or bool(values.min() >= 0 and values.max() < limit)
