"""Puts the names of rules and atoms to what inference and learning report by id."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from mln.errors import MlnError, Problem
from mln.grounding.result import Grounding
from mln.inference.errors import Contradiction, InferenceError

_SHOWN_ATOMS = 12


@contextmanager
def naming(groundings: Sequence[Grounding]) -> Iterator[None]:
    """Turns the errors of a run on these groundings' networks, side by side, into `MlnError`."""
    try:
        yield
    except Contradiction as contradiction:
        raise MlnError(_problems(contradiction, groundings)) from None
    except InferenceError as error:
        raise MlnError(str(error)) from None


def _problems(contradiction: Contradiction, groundings: Sequence[Grounding]) -> list[Problem]:
    atoms, factors, blocks = (
        np.array(ids, np.int64) for ids in (contradiction.atoms, contradiction.factors, contradiction.blocks)
    )
    names, notes = [], []
    for grounding in groundings:
        network = grounding.network
        names += grounding.atom_names(atoms)
        for slot in np.unique(network.factor_slot[factors[(factors >= 0) & (factors < network.factor_count)]]):
            rule = grounding.program.rule(grounding.slots[slot][0])
            notes.append(rule.statement.problem(f"the hard rule {rule.name} is involved", severity="note"))
        members = network.block_atoms[network.block_start[blocks[(blocks >= 0) & (blocks < len(network.block_exact))]]]
        for name, own in grounding.atom_sets.items():
            if ((members >= own.first) & (members < own.first + own.count)).any():
                how_many = "exactly" if own.predicate.exactly_one else "at most"
                notes.append(own.predicate.statement.problem(f"{name} allows {how_many} one value", severity="note"))
        atoms, factors = atoms - network.atom_count, factors - network.factor_count
        blocks = blocks - len(network.block_exact)
    more = f" and {len(names) - _SHOWN_ATOMS:,} more" if len(names) > _SHOWN_ATOMS else ""
    return [Problem(f"{contradiction.problem}, over the atoms {' '.join(names[:_SHOWN_ATOMS])}{more}"), *notes]
