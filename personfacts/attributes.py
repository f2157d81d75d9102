"""The first inference step: from the evidence of a name's pages to their facts."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mln
from mln.explanation import contributions
from mln.inference import marginals
from personfacts.analysis import Analysed, page_constant
from personfacts.gazetteers import LISTED, seed_rows
from personfacts.model import Fact, FactKind, Page
from personfacts.rulebook import Step
from personfacts.tables import batch_tables
from personfacts.weights import Slot

_DIGITS = 4
# A rule is named as arguing for a fact if it adds at least this much to the log-odds.
_LEAST_SUPPORT = 0.05


@dataclass(frozen=True)
class Candidates:
    """The ground network of some pages. `atoms[i]` is the page, attribute and value that atom `i` stands for."""

    grounding: "mln.Grounding"
    atoms: Sequence[tuple[Page, str, str]]
    # Start, end and normal form, by page constant, attribute and value.
    spans: Mapping[tuple[str, str, str], tuple[int, int, str]]


def open_database(pages: Sequence[Analysed], step: Step, extra: Mapping[str, Any]) -> "mln.Database":
    return mln.Database(step.program, {**batch_tables(pages, step.types), **extra})


def ground_candidates(
    database: "mln.Database", pages: Sequence[Analysed], only_slots: Collection[Slot] | None = None
) -> Candidates:
    """With `only_slots`, templates are grounded just for the constants that have a weight."""
    grounding = database.ground(["Fact"], only_slots=only_slots)
    by_constant = {page_constant(analysed.page): analysed.page for analysed in pages}
    constants, _, attributes, values, _ = (column.to_pylist() for column in grounding.atoms["Fact"].columns)
    atoms = list(zip(map(by_constant.__getitem__, constants), attributes, values, strict=True))
    located = list(zip(*(column.to_pylist() for column in database.table("Located").columns), strict=True))
    # The table is sorted, so the first place in the page is the one that stays.
    return Candidates(grounding, atoms, {row[:3]: row[3:] for row in reversed(located)})


def probabilities_of(
    candidates: Candidates, weights: NDArray[np.float64], atoms: NDArray[np.bool_] | None = None
) -> NDArray[np.float64]:
    """Each atom's marginal. `atoms` limits the work to some whole names, and leaves the others at 0."""
    network = candidates.grounding.network
    probabilities = np.zeros(network.atom_count)
    part = network if atoms is None else network.restrict(atoms)
    probabilities[slice(None) if atoms is None else atoms] = marginals(part, weights, "bp").probabilities
    return probabilities.round(_DIGITS)


def facts_of(
    candidates: Candidates, weights: NDArray[np.float64], probabilities: NDArray[np.float64], chosen: NDArray[np.bool_]
) -> list[Fact]:
    """The chosen atoms as facts, each with the rules that argued for it."""
    grounding = candidates.grounding
    shares = contributions(grounding.network, weights, probabilities)
    facts = []
    for atom in np.flatnonzero(chosen).tolist():
        page, attribute, value = candidates.atoms[atom]
        support: defaultdict[str, float] = defaultdict(float)
        for slot, share in zip(
            shares.slot[shares.of(atom)].tolist(), shares.value[shares.of(atom)].tolist(), strict=True
        ):
            support[grounding.slots[slot][0]] += share
        ranked = sorted((-round(share, _DIGITS), rule) for rule, share in support.items() if share >= _LEAST_SUPPORT)
        start, end, normalized = candidates.spans.get((page_constant(page), attribute, value), (None, None, value))
        kind: FactKind = "inferred" if start is None else "stated"
        rules = tuple(rule for _, rule in ranked)
        facts.append(
            Fact(page.name, page.id, attribute, value, normalized, float(probabilities[atom]), kind, start, end, rules)
        )
    return facts


def infer_facts(
    pages: Sequence[Analysed], step: Step, seeds: Mapping[str, Sequence[str]], threshold: float
) -> list[Fact]:
    with open_database(pages, step, {"Seed": seed_rows(LISTED, seeds)}) as database:
        candidates = ground_candidates(database, pages, step.weights.values)
    weights = candidates.grounding.weights(step.weights.values)
    probabilities = probabilities_of(candidates, weights)
    return facts_of(candidates, weights, probabilities, probabilities >= threshold)
