"""Conjunctive normal form over the atoms that evidence leaves open. Closed subformulas stay whole, for SQL."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from mln.errors import MlnError
from mln.syntax import tree
from mln.syntax.normal_form import combine
from mln.syntax.tree import AND, EXIST, FORALL, OR, Atom, Node, Operation

MAX_CLAUSES = 1_024


class NotClausal(MlnError):
    """The normal form would be too large, or needs a quantifier spelled out."""


class Literal(NamedTuple):
    atom: Atom
    negated: bool

    @property
    def formula(self) -> Node:
        return Operation(tree.NOT, (self.atom,)) if self.negated else self.atom


class Some(NamedTuple):
    """The disjunction of a literal over the values of `variables` that satisfy a closed guard."""

    variables: tuple[str, ...]
    guard: Node
    literal: Literal


class Clause(NamedTuple):
    """A disjunction, which must hold for all values of `universals`."""

    universals: tuple[str, ...] = ()
    conditions: tuple[Node, ...] = ()
    literals: tuple[Literal, ...] = ()
    somes: tuple[Some, ...] = ()


def clauses_of(
    formula: Node, is_closed: Callable[[Node], bool], spell_out: Callable[[Node], Node] | None = None
) -> list[Clause]:
    operator, parts = tree.operator_of(formula), tree.parts_of(formula)
    if formula == tree.FALSE:
        return [Clause()]
    if is_closed(formula):
        return [Clause(conditions=(formula,))]
    if literal := _literal(formula):
        return [Clause(literals=(literal,))]
    if operator == EXIST:
        if somes := _somes(formula, (), tree.TRUE, is_closed):
            return [Clause(somes=tuple(somes))]
        if not spell_out:
            raise NotClausal("EXIST over a conjunction of query atoms has no compact clausal form")
        return clauses_of(spell_out(formula), is_closed, spell_out)
    if operator == FORALL:
        names = tuple(tree.quantified(formula))
        return [c._replace(universals=names + c.universals) for c in clauses_of(parts[-1], is_closed, spell_out)]
    clauses = [] if operator == AND else [Clause()]
    for part in parts:
        more = clauses_of(part, is_closed, spell_out)
        if (len(clauses) + len(more) if operator == AND else len(clauses) * len(more)) > MAX_CLAUSES:
            raise NotClausal(f"its normal form has over {MAX_CLAUSES:,} clauses: give a part of it its own predicate")
        clauses = clauses + more if operator == AND else [_either(*pair) for pair in product(clauses, more)]
    return clauses


def _either(first: Clause, second: Clause) -> Clause:
    return Clause._make(tuple(dict.fromkeys(one + other)) for one, other in zip(first, second, strict=True))  # type: ignore[operator]


def _literal(formula: Node) -> Literal | None:
    negated = tree.operator_of(formula) == tree.NOT
    atom = tree.parts_of(formula)[0] if negated else formula
    return Literal(atom, negated) if isinstance(atom, Atom) else None


def _somes(formula: Node, names: tuple[str, ...], guard: Node, is_closed: Callable[[Node], bool]) -> list[Some] | None:
    operator, parts = tree.operator_of(formula), tree.parts_of(formula)
    if is_closed(formula):
        return None
    if literal := _literal(formula):
        return [Some(names, guard, literal)]
    if operator == EXIST:
        return _somes(parts[-1], names + tuple(tree.quantified(formula)), guard, is_closed)
    opened = [part for part in parts if not is_closed(part)]
    if operator == AND and len(opened) == 1:
        return _somes(opened[0], names, combine(AND, [guard, *filter(is_closed, parts)]), is_closed)
    if operator != OR:
        return None
    found = [_somes(part, names, guard, is_closed) for part in parts]
    return [some for somes in found for some in somes or ()] if all(found) else None
