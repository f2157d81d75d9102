"""The factors that one query gave, with what the network needs to know of each."""

from typing import NamedTuple

import numpy as np

from mln.grounding.columns import Array
from mln.grounding.factors import Factors, fingerprints, group_rows
from mln.syntax.program import SlotKey

NO_WITNESS = -1


class Batch(NamedTuple):
    """Factors, each with an index into `keys`, a scale and a witness."""

    factors: Factors
    keys: list[SlotKey]
    slots: Array
    scales: Array
    witnesses: Array

    def where(self, kept: Array) -> "Batch":
        return Batch(self.factors.where(kept), self.keys, self.slots[kept], self.scales[kept], self.witnesses[kept])

    def voting_once(self) -> "Batch":
        """Merges equal factors that SQL saw as different, such as a clause and the same with its literals swapped."""
        places, groups = group_rows([self.slots, fingerprints(self.factors)])
        scales, witnesses = self.scales.copy(), self.witnesses.copy()
        np.maximum.at(scales, places[groups], self.scales)
        np.minimum.at(witnesses, places[groups], self.witnesses)
        return self._replace(scales=scales, witnesses=witnesses).where(places[groups] == np.arange(len(groups)))

    def with_keys(self, kept_keys: Array) -> "Batch":
        batch = self.where(kept_keys[self.slots])
        keys = [key for key, kept in zip(self.keys, kept_keys, strict=True) if kept]
        return batch._replace(keys=keys, slots=(np.cumsum(kept_keys) - 1)[batch.slots])


def unit_clauses(literals: Array, keys: list[SlotKey], slots: Array, scales: Array) -> Batch:
    ones = np.ones(len(literals), np.int32)
    factors = Factors(np.arange(len(literals)), ones, ones, literals, ones[:0])
    return Batch(factors, keys, slots, scales, ones * NO_WITNESS)
