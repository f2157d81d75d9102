"""What makes `:-` rules computable: safe variables, and an order in which to compute them."""

from collections.abc import Iterator, Mapping

from mln.errors import Problem
from mln.syntax import tree
from mln.syntax.normal_form import normal_form
from mln.syntax.program import Derivation
from mln.syntax.tree import Atom, Node, Variable


def aggregates_of(head: Atom) -> list[str]:
    return [tree.operator_of(term) for term in head.parts]


def dependencies(name: str, derivations: Mapping[str, list[Derivation]]) -> set[str]:
    """The predicates that `name` is computed from, directly or not. It is among them if it is recursive."""
    found: set[str] = set()
    pending = [name]
    while pending:
        for derivation in derivations.get(pending.pop(), ()):
            fresh = derivation.reads - found
            found |= fresh
            pending.extend(fresh)
    return found


def bound_variables(formula: Node, known: frozenset[str] = frozenset()) -> frozenset[str]:
    """The variables to which a formula in normal form gives values, when those in `known` have them."""
    operator, parts = tree.operator_of(formula), tree.parts_of(formula)
    if isinstance(formula, Atom):
        return known.union(tree.free_variables(formula))
    if operator == tree.AND:
        before = None
        while before != known:
            before = known
            for part in parts:
                known = bound_variables(part, known)
    elif operator == tree.OR and parts:
        return frozenset.intersection(*(bound_variables(part, known) for part in parts))
    elif operator == tree.EXIST:
        return bound_variables(parts[-1], known)
    elif operator == tree.IN and isinstance(parts[0], Variable):
        return known | {parts[0].name}
    elif operator == "=":
        for target, value in (parts, parts[::-1]):
            if isinstance(target, Variable) and known.issuperset(tree.free_variables(value)):
                return known | {target.name}
    return known


def unsafe_variables(derivation: Derivation) -> Iterator[Problem]:
    unsafe = set(tree.free_variables(derivation.head, derivation.body))
    unsafe -= bound_variables(normal_form(derivation.body))
    for node in (*tree.walk(derivation.body), *tree.walk(derivation.head)):
        if isinstance(node, Variable) and node.template:
            yield derivation.statement.problem("`+` belongs in a weighted formula", node.at)
        if isinstance(node, Variable) and node.name in unsafe and "#" not in node.name:
            unsafe.remove(node.name)
            message = f"{node.name} is unsafe: no positive atom of the body gives it a value (`_` stands for any)"
            yield derivation.statement.problem(message, node.at)


def stratification_problems(derivations: Mapping[str, list[Derivation]]) -> Iterator[Problem]:
    reach = {name: dependencies(name, derivations) for name in derivations}
    for name, group in derivations.items():
        for derivation in group:
            if aggregates_of(derivation.head) != aggregates_of(group[0].head):
                message = f"every rule for {name} must have the same aggregates as the one at {group[0].position}"
                yield derivation.statement.problem(message, derivation.head.at)
            if name not in reach[name]:
                continue
            aggregating = any(aggregates_of(derivation.head))
            for atom, negated in _signed_atoms(normal_form(derivation.body), False):
                if (negated or aggregating) and name in reach.get(atom.predicate, ()):
                    how = "an aggregate over" if aggregating else "the negation of"
                    message = f"{name} depends on itself through {how} {atom.predicate}, so it has no single meaning"
                    yield derivation.statement.problem(message, atom.at)


def _signed_atoms(formula: Node, negated: bool) -> Iterator[tuple[Atom, bool]]:
    if isinstance(formula, Atom):
        yield formula, negated
    else:
        for part in tree.parts_of(formula):
            yield from _signed_atoms(part, negated or tree.operator_of(formula) in (tree.NOT, tree.FORALL))
