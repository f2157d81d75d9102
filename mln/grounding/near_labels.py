"""Pseudo-likelihood flips one atom at a time, so it learns nothing from a clause that two true literals satisfy."""

from collections.abc import Iterator
from itertools import chain, islice, product

from mln.grounding.clauses import Clause
from mln.grounding.store import Store
from mln.syntax import tree
from mln.syntax.normal_form import combine, negation
from mln.syntax.tree import Atom, Node, Operation

_MAX_CASES = 64
_LABELS = "#labels"


def label_cases(clauses: list[Clause], store: Store) -> list[Node]:
    """Disjoint closed conditions that together cover the groundings with at most one true negative literal.

    Each joins the few atoms that are labelled true, in place of whole domains.
    """
    if len(clauses) != 1 or clauses[0].universals or clauses[0].somes:
        return [tree.TRUE]
    atoms = [atom for atom, negated in clauses[0].literals if negated]
    # A block's move flips two atoms.
    if len(atoms) < 2 or any(store.program.predicates[atom.predicate].exclusive for atom in atoms):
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
