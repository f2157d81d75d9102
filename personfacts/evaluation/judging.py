"""Inference over names that are judged by different weights, as the folds of a cross-validation are."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mln.network import Network
from personfacts.analysis import Analysed
from personfacts.attributes import Candidates, fact_of, facts_of, probabilities_of
from personfacts.authoring.ledger import Ledger
from personfacts.gazetteers import LISTED, seed_rows
from personfacts.model import Fact
from personfacts.weights import Slot, Weights

UNSEEN = "unseen"


@dataclass(frozen=True)
class Group:
    """Names, and what judges them: a fold's weights and seeds, or the stored ones if the label is `UNSEEN`."""

    label: str
    names: Sequence[str]
    weights: Weights
    seeds: Mapping[str, Iterable[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class HeldOut:
    """`thresholds`, `probabilities` and `reported` have an entry for each of the candidates' atoms."""

    pages: Sequence[Analysed]
    groups: Sequence[Group]
    thresholds: NDArray[np.float64]
    ledger: Ledger

    @property
    def candidates(self) -> Candidates:
        """With only the factors that have a weight, and each group's slots apart."""
        return self.ledger.candidates

    @property
    def probabilities(self) -> NDArray[np.float64]:
        return self.ledger.probabilities

    @cached_property
    def reported(self) -> NDArray[np.bool_]:
        return self.probabilities >= self.thresholds

    @cached_property
    def facts(self) -> Sequence[Fact]:
        return facts_of(self.candidates, self.ledger.weights, self.probabilities, self.reported)

    @cached_property
    def bare_facts(self) -> Sequence[Fact]:
        """Without their rules, which scores do not need and which take most of the time."""
        reported = np.flatnonzero(self.reported).tolist()
        return [fact_of(self.candidates, atom, float(self.probabilities[atom])) for atom in reported]


def seed_evidence(groups: Iterable[Group], listed: Mapping[str, Iterable[str]]) -> dict[str, list[tuple[str, ...]]]:
    """A fold's weights know its seeds by the fold's label."""
    sets = {LISTED: listed} | {group.label: group.seeds for group in groups}
    return {"Seed": [row for name, seeds in sets.items() for row in seed_rows(name, seeds)]}


def slot_weights(candidates: Candidates, weights: Weights, without: Collection[str] = ()) -> NDArray[np.float64]:
    """A rule with no weight at all counts for nothing, as do those in `without`."""
    grounding = candidates.grounding
    known = {(rule.name, ()): 0.0 for rule in grounding.program.rules} | dict(weights.values)
    found = grounding.weights(known)
    return np.where([rule in without for rule, _ in grounding.slots], 0.0, found) if without else found


def with_network(candidates: Candidates, network: Network, slots: list[Slot]) -> Candidates:
    """The same atoms under other factors."""
    grounding = copy(candidates.grounding)
    grounding.network, grounding.slots = network, slots
    return replace(candidates, grounding=grounding)


def judge(
    pages: Sequence[Analysed],
    candidates: Candidates,
    groups: Sequence[Group],
    threshold: float | None = None,
    without: Collection[str] = (),
) -> HeldOut:
    """Every name is in one of the groups. Each group gets its own copy of the slots, so one inference serves all."""
    network, slots = candidates.grounding.network, candidates.grounding.slots
    number_of = {name: number for number, group in enumerate(groups) for name in group.names}
    group_of = np.array([number_of[page.name] for page, _, _ in candidates.atoms], np.int64)
    table = np.concatenate([slot_weights(candidates, group.weights, without) for group in groups])
    first_atoms = network.literals[network.clause_start[network.factor_start[:-1]]] >> 1
    cells, used = group_of[first_atoms] * len(slots) + network.factor_slot, table != 0
    weighted = replace(network.select(used[cells]), factor_slot=(np.cumsum(used) - 1)[cells[used[cells]]])
    judged = with_network(candidates, weighted, [slots[cell % len(slots)] for cell in np.flatnonzero(used).tolist()])
    thresholds = np.array([group.weights.threshold if threshold is None else threshold for group in groups])
    ledger = Ledger(judged, table[used], probabilities_of(judged, table[used]))
    return HeldOut(pages, groups, thresholds[group_of], ledger)
