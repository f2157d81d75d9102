"""Pseudo-likelihood flips one atom at a time, so it learns nothing from a clause that two true literals satisfy."""

from itertools import islice, product

from mln.grounding.clauses import Clause
from mln.grounding.store import Store
from mln.syntax import tree
from mln.syntax.normal_form import combine
from mln.syntax.tree import Atom, Node, Operation

_MAX_CASES = 64
_LABELS = "#labels"


def label_cases(clauses: list[Clause], store: Store) -> list[Node]:
    """Closed conditions that together cover the groundings with at most one true negative literal.

    Each joins the few atoms that are labelled true, in place of whole domains.
    """
    if len(clauses) != 1 or clauses[0].universals or clauses[0].somes:
        return [tree.TRUE]
    atoms = [atom for atom, negated in clauses[0].literals if negated]
    # A block's move flips two atoms.
    if len(atoms) < 2 or any(store.program.predicates[atom.predicate].exclusive for atom in atoms):
        return [tree.TRUE]

    def ways_to_be_no_other(atom: Atom, spared: Atom) -> list[Node]:
        name = atom.predicate + _LABELS
        store.relations[name], store.signatures[name] = (
            store.relations[atom.predicate],
            store.signatures[atom.predicate],
        )
        if atom.predicate != spared.predicate:
            return [Atom(name, atom.parts)]
        equations = (Operation("=", pair) for pair in zip(atom.parts, spared.parts, strict=True))
        return [Atom(name, atom.parts), combine(tree.AND, equations)]

    every = (
        combine(tree.AND, ways)
        for spared in atoms
        for ways in product(*(ways_to_be_no_other(atom, spared) for atom in atoms if atom != spared))
    )
    cases = list(islice(every, _MAX_CASES + 1))
    return cases if len(cases) <= _MAX_CASES else [tree.TRUE]
