"""Where a candidate's probability comes from: the engine's contributions, by rule, and the rivals among them."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mln.explanation import Contributions, contributions
from mln.syntax.tree import Value
from personfacts.attributes import Candidates


class Share(NamedTuple):
    """`value` is what the rule, with these template constants, adds to the log-odds.

    `others` are the other atoms in its ground formulas. Without any, `value` does not depend on other facts.
    """

    rule: str
    constants: tuple[Value, ...]
    weight: float
    value: float
    others: tuple[int, ...]


class Rival(NamedTuple):
    """Another candidate that `rule` sets against this one. At its probability it takes `cost` off the log-odds."""

    atom: int
    attribute: str
    value: str
    probability: float
    rule: str
    cost: float


class Ledger:
    """An atom's shares add up to its log-odds, given the other atoms at their probabilities."""

    def __init__(
        self, candidates: Candidates, weights: NDArray[np.float64], probabilities: NDArray[np.float64]
    ) -> None:
        self.candidates, self.weights, self.probabilities = candidates, weights, probabilities
        self._network, self._slots = candidates.grounding.network, candidates.grounding.slots

    def about(self, atoms: Collection[int]) -> "Ledger":
        """A ledger for these atoms alone, which costs little if they are few."""
        others = np.ones(self._network.atom_count, bool)
        others[list(atoms)] = False
        part = Ledger(self.candidates, self.weights, self.probabilities)
        part._network = self._network.select(~self._network.factors_within(others))
        return part

    def shares(self, atom: int) -> list[Share]:
        """The largest first, whatever its sign."""
        values: defaultdict[int, float] = defaultdict(float)
        others: defaultdict[int, dict[int, None]] = defaultdict(dict)
        for factor, slot, value in self._entries(self._contributions, atom):
            values[slot] += value
            others[slot].update(dict.fromkeys(self._others(factor, atom)))
        shares = (
            Share(*self._slots[s], float(self.weights[s]), value, tuple(others[s])) for s, value in values.items()
        )
        return sorted(shares, key=lambda share: (-round(abs(share.value), 6), share.rule, repr(share.constants)))

    def by_rule(self, atom: int) -> dict[str, float]:
        totals: defaultdict[str, float] = defaultdict(float)
        for _, slot, value in self._entries(self._contributions, atom):
            totals[self._slots[slot][0]] += value
        return totals

    def rivals(self, atom: int) -> list[Rival]:
        """The candidates that would count against this one if they were true, the likeliest first."""
        costs = {factor: -value for factor, _, value in self._entries(self._contributions, atom)}
        rivals: dict[int, Rival] = {}
        for factor, slot, value in self._entries(self._against_all, atom):
            for other in self._others(factor, atom) if value < 0 else ():
                _, attribute, text = self.candidates.atoms[other]
                cost = max(costs.get(factor, 0.0), 0.0) + (rivals[other].cost if other in rivals else 0.0)
                probability = float(self.probabilities[other])
                rivals[other] = Rival(other, attribute, text, probability, self._slots[slot][0], cost)
        return sorted(rivals.values(), key=lambda rival: (-rival.probability, rival.atom))

    @cached_property
    def _contributions(self) -> Contributions:
        return contributions(self._network, self.weights, self.probabilities)

    @cached_property
    def _against_all(self) -> Contributions:
        """With every other atom true, so that a rival shows even when it has been beaten down to nothing."""
        return contributions(self._network, self.weights, np.ones(len(self.probabilities)))

    @staticmethod
    def _entries(table: Contributions, atom: int) -> list[tuple[int, int, float]]:
        own = table.of(atom)
        return list(zip(table.factor[own].tolist(), table.slot[own].tolist(), table.value[own].tolist(), strict=True))

    def _others(self, factor: int, atom: int) -> list[int]:
        network = self._network
        first, end = network.clause_start[network.factor_start[factor : factor + 2]]
        return [] if end - first == 1 else sorted(set((network.literals[first:end] >> 1).tolist()) - {atom})
