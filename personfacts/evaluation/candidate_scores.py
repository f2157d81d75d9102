"""Every labelled candidate with its held-out probability: what the curves and the table of rules are read from."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from personfacts.attributes import facts_of
from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.held_out import HeldOut
from personfacts.evaluation.sections import Case, Outcome
from personfacts.model import Fact
from personfacts.scoring.attributes import comparison_key

_OUTCOMES: dict[tuple[bool, bool], Outcome] = {
    (True, True): "right",
    (True, False): "wrong",
    (False, True): "missed",
    (False, False): "rejected",
}


class JudgedCandidates:
    """Parallel arrays with a row for each candidate, most probable first.

    Spellings that the scorer takes for one value share a row, so counts over the rows equal the scorer's.
    """

    def __init__(self, evaluation: Evaluation) -> None:
        self.held_out = evaluation.held_out
        candidates, gold, measure = self.held_out.candidates, evaluation.gold, evaluation.measure
        expected = {
            (name, page, attribute, comparison_key(value))
            for (name, page), labels in gold.items()
            for attribute, values in labels.items()
            for value in values
        }
        probabilities = self.held_out.probabilities
        labelled = [attribute in gold.get((page.name, page.id), ()) for page, attribute, _ in candidates.atoms]
        # With no weights there is nothing to explain, which is most of the cost of a fact.
        facts = facts_of(
            candidates, np.zeros(len(self.held_out.ledger.weights)), probabilities, np.array(labelled, bool)
        )
        numbered = zip(np.flatnonzero(labelled).tolist(), facts, strict=True)
        atom_of: dict[tuple[str, str, str, str], int] = {}
        for atom, fact in sorted(numbered, key=lambda pair: -pair[1].probability):
            if measure.counts(fact):
                key = (fact.name, fact.page, fact.attribute, comparison_key(measure.spell(fact.value)))
                atom_of.setdefault(key, atom)
        self.expected = len(expected)
        self.atoms = np.array(list(atom_of.values()), np.int64)
        self.right = np.array([key in expected for key in atom_of], bool)
        self.probabilities = probabilities[self.atoms]
        self.reported = self.held_out.reported[self.atoms]

    def f_of(self, reported: NDArray[np.bool_]) -> float:
        return float(2 * (reported & self.right).sum() / (reported.sum() + self.expected or 1))

    def cases(self, rows: Collection[int]) -> dict[int, Case]:
        facts = explained(self.held_out, self.atoms[list(rows)].tolist())
        outcomes = ((row, _OUTCOMES[bool(self.reported[row]), bool(self.right[row])]) for row in rows)
        return {row: Case.of(facts[self.atoms[row]], outcome) for row, outcome in outcomes}


def explained(held_out: HeldOut, atoms: Collection[int]) -> dict[int, Fact]:
    """Candidates as facts, reported or not. It costs a pass over the network, so ask for many at once."""
    chosen = np.zeros(len(held_out.probabilities), bool)
    chosen[list(atoms)] = True
    facts = facts_of(held_out.candidates, held_out.ledger.weights, held_out.probabilities, chosen)
    return dict(zip(np.flatnonzero(chosen).tolist(), facts, strict=True))
