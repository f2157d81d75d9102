"""Pseudo-likelihood flips one atom at a time, so it learns nothing from a clause that two true literals satisfy."""

from collections.abc import Iterator
from itertools import chain, islice, product

import numpy as np

from mln.grounding.batches import Batch, unit_clauses
from mln.grounding.clauses import Clause
from mln.grounding.columns import Array
from mln.grounding.factors import group_rows
from mln.grounding.store import Store
from mln.syntax import tree
from mln.syntax.normal_form import combine, negation
from mln.syntax.tree import Atom, Node, Operation

_MAX_CASES = 64
_LABELS = "#labels"


def flips_singly(clauses: list[Clause], store: Store) -> bool:
    """Whether this is one plain clause with no atom in a block, where a move flips two atoms."""
    if len(clauses) != 1 or clauses[0].universals or clauses[0].somes or len(clauses[0].literals) < 2:
        return False
    return not any(store.program.predicates[atom.predicate].exclusive for atom, _ in clauses[0].literals)


def merge_by_labels(batch: Batch, labels: Array) -> list[Batch]:
    """A clause with one true literal matters only to that literal, so all such clauses merge into unit clauses."""
    literals, counts = batch.factors.literals, batch.factors.literal_counts
    if not len(counts):
        return [batch]
    # An unlabelled atom counts as two true literals, since a clause that rests on one is left out too.
    truths = np.where(labels[:, None] < 0, 2, labels[:, None] == [1, 0]).astype(np.int8).ravel()[literals]
    totals = np.add.reduceat(truths, np.cumsum(counts, dtype=np.int32) - counts, dtype=np.int16)
    single = totals == 1
    units, slots = literals[np.repeat(single, counts) & (truths == 1)], batch.slots[single]
    places, groups = group_rows([slots, units] if len(batch.keys) > 1 else [units])
    scales = np.bincount(groups, batch.scales[single], len(places))
    return [batch.where(totals == 0), unit_clauses(units[places], batch.keys, slots[places], scales)]


def label_cases(clauses: list[Clause], store: Store) -> list[Node]:
    """Disjoint closed conditions that together cover the groundings with at most one true negative literal.

    Each joins the few atoms that are labelled true, in place of whole domains.
    """
    atoms = [atom for atom, negated in clauses[0].literals if negated] if flips_singly(clauses, store) else []
    if len(atoms) < 2:
        return [tree.TRUE]
    for predicate in {atom.predicate for atom in atoms}:
        store.relations[predicate + _LABELS] = store.relations[predicate]
        store.signatures[predicate + _LABELS] = store.signatures[predicate]
    every = chain([combine(tree.AND, map(_labelled_true, atoms))], _with_one_not_true(atoms))
    cases = list(islice(every, _MAX_CASES + 1))
    return cases if len(cases) <= _MAX_CASES else [tree.TRUE]


def _labelled_true(atom: Atom) -> Node:
    return Atom(atom.predicate + _LABELS, atom.parts)


def _with_one_not_true(atoms: list[Atom]) -> Iterator[Node]:
    """A case for each atom that is the first not to be true. A later one is true, or is the same ground atom."""
    for index, first in enumerate(atoms):
        before = [*map(_labelled_true, atoms[:index]), negation(_labelled_true(first))]
        ways = [[_labelled_true(atom)] for atom in atoms[index + 1 :]]
        for own, atom in zip(ways, atoms[index + 1 :], strict=True):
            if atom.predicate == first.predicate:
                own.append(combine(tree.AND, (Operation("=", p) for p in zip(atom.parts, first.parts, strict=True))))
        yield from (combine(tree.AND, [*before, *after]) for after in product(*ways))
