"""Terms and formulas. `at` is an offset into the source, and takes no part in equality."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

Value = str | int | float


@dataclass(frozen=True, slots=True)
class Variable:
    name: str
    at: int = field(default=0, compare=False)
    template: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class Constant:
    value: Value
    at: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class Wildcard:
    at: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class Operation:
    """A connective, comparison, arithmetic operator or mark, by the spelling that the printer gives it.

    Quantifiers hold their variables and then their body; `in` holds a term and then the members of its set.
    """

    operator: str
    parts: tuple["Node", ...]
    at: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class Atom:
    """A predicate with its arguments or, in the place of a term, a function with its own."""

    predicate: str
    parts: tuple["Node", ...]
    at: int = field(default=0, compare=False)


Node = Variable | Constant | Wildcard | Operation | Atom

NOT, AND, OR, IMPLIES, IFF, EXIST, FORALL, IN = "!", "^", "v", "=>", "<=>", "EXIST", "FORALL", "in"
BOTH_SIGNS, EXACTLY_ONE, AT_MOST_ONE = "both signs", "exactly one", "at most one"
QUANTIFIERS = frozenset({EXIST, FORALL})
CONNECTIVES = frozenset({NOT, AND, OR, IMPLIES, IFF, BOTH_SIGNS})
COMPARISONS = frozenset({"=", "!=", "<", "<=", ">", ">=", IN})
ARITHMETIC = frozenset("+-*/%")
AGGREGATES = frozenset({"count", "min", "max"})
NUMERIC_TYPES = frozenset({"int", "float"})
TRUE, FALSE = Operation(AND, ()), Operation(OR, ())


def operator_of(node: Node) -> str:
    return node.operator if isinstance(node, Operation) else ""


def parts_of(node: Node) -> tuple[Node, ...]:
    return node.parts if isinstance(node, Operation | Atom) else ()


def operands(node: Node, operator: str) -> tuple[Node, ...]:
    """The conjuncts or disjuncts of a formula: itself alone if it has another connective."""
    return parts_of(node) if operator_of(node) == operator else (node,)


def walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(parts_of(node)[::-1])


def atoms_in(node: Node) -> list[Atom]:
    return [part for part in walk(node) if isinstance(part, Atom)]


def map_parts(node: Node, change: Callable[[Any], Node]) -> Node:
    if isinstance(node, Atom):
        return Atom(node.predicate, tuple(map(change, node.parts)), node.at)
    if isinstance(node, Operation):
        return Operation(node.operator, tuple(map(change, node.parts)), node.at)
    return node


def substitute(node: Node, terms: Mapping[str, Node]) -> Node:
    if isinstance(node, Variable):
        return terms.get(node.name, node)
    if operator_of(node) in QUANTIFIERS:
        terms = {name: term for name, term in terms.items() if name not in quantified(node)}
    return map_parts(node, lambda part: substitute(part, terms))


def quantified(node: Node) -> list[str]:
    return [part.name for part in parts_of(node)[:-1] if isinstance(part, Variable)]


def free_variables(*nodes: Node) -> list[str]:
    """In order of first appearance."""
    names: dict[str, None] = {}
    for node in nodes:
        if isinstance(node, Variable):
            names[node.name] = None
        elif parts := parts_of(node):
            bound = quantified(node) if operator_of(node) in QUANTIFIERS else ()
            names.update((name, None) for name in free_variables(*parts) if name not in bound)
    return list(names)
