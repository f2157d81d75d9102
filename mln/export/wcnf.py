"""A ground network as weighted MaxSAT, in the WCNF format of the MaxSAT Evaluations since 2022."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

import numpy as np
from numpy.typing import ArrayLike

from mln.evaluation import checked_weights
from mln.network import Network

WEIGHT_SCALE = 10**6


def write_wcnf(network: Network, weights: ArrayLike, file: TextIO, names: Sequence[str] | None = None) -> None:
    """Atom `a` is variable `a + 1`, and later ones are auxiliary. The optimum is MAP's cost times `WEIGHT_SCALE`."""
    checked = checked_weights(network, weights).tolist()
    file.write(f"c weights are multiplied by {WEIGHT_SCALE} and rounded\n")
    for atom, name in enumerate(() if names is None else names):
        file.write(f"c {atom + 1} {' '.join(name.splitlines())}\n")
    fresh = itertools.count(network.atom_count + 1)

    def write(weight: int | str, clauses: Iterable[list[int]]) -> None:
        file.writelines(" ".join(map(str, [weight, *clause, 0])) + "\n" for clause in clauses)

    def implying(clauses: list[list[int]]) -> int:
        """A literal that can be true only if all the clauses are."""
        if len(clauses) == 1 and len(clauses[0]) == 1:
            return clauses[0][0]
        name = next(fresh)
        write("h", ([-name, *clause] for clause in clauses))
        return name

    for factor, slot in enumerate(network.factor_slot.tolist()):
        clauses = [[(1 - 2 * (lit & 1)) * (lit // 2 + 1) for lit in clause] for clause in network.clauses_of(factor)]
        hard = np.isinf(checked[slot])
        weight = checked[slot] if hard else round(checked[slot] * network.factor_scale[factor] * WEIGHT_SCALE)
        if weight < 0:
            clauses = [[implying([[-literal] for literal in clause]) for clause in clauses]]
        if hard:
            write("h", clauses)
        elif weight != 0:
            write(abs(weight), clauses if len(clauses) == 1 else [[implying(clauses)]])
    for block, exact in enumerate(network.block_exact):
        members = [atom + 1 for atom in network.atoms_of_block(block)]
        write("h", _at_most_one(members, fresh))
        write("h", [members] if exact else [])


def _at_most_one(members: list[int], fresh: Iterator[int]) -> Iterator[list[int]]:
    """The sequential encoding, whose size is linear. `earlier` is true if any member so far is."""
    earlier = members[0] if members else 0
    for position, member in enumerate(members[1:], 2):
        yield [-earlier, -member]
        if position < len(members):
            so_far = next(fresh)
            yield [-earlier, so_far]
            yield [-member, so_far]
            earlier = so_far
