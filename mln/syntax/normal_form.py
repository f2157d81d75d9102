"""Negation normal form: only `^`, `v` and quantifiers, above literals."""

from collections.abc import Iterable

from mln.syntax import tree
from mln.syntax.tree import AND, EXIST, FALSE, FORALL, NOT, OR, TRUE, Node, Operation

_DUAL = {AND: OR, OR: AND, EXIST: FORALL, FORALL: EXIST}


def combine(operator: str, parts: Iterable[Node]) -> Node:
    """A flat conjunction or disjunction, with no repeated part and no constant one."""
    flat = tuple(dict.fromkeys(operand for part in parts for operand in tree.operands(part, operator)))
    absorbing = FALSE if operator == AND else TRUE
    if absorbing in flat:
        return absorbing
    return flat[0] if len(flat) == 1 else Operation(operator, flat)


def normal_form(node: Node, negated: bool = False) -> Node:
    operator, parts = tree.operator_of(node), tree.parts_of(node)
    if operator == NOT:
        return normal_form(parts[0], not negated)
    if operator == tree.IMPLIES:
        return combine(AND if negated else OR, [normal_form(parts[0], not negated), normal_form(parts[1], negated)])
    if operator == tree.IFF:
        halves = ([normal_form(parts[0], sign), normal_form(parts[1], sign == negated)] for sign in (True, False))
        return combine(AND, (combine(OR, half) for half in halves))
    if operator in (AND, OR):
        return combine(_DUAL[operator] if negated else operator, (normal_form(part, negated) for part in parts))
    if operator in tree.QUANTIFIERS:
        return Operation(_DUAL[operator] if negated else operator, (*parts[:-1], normal_form(parts[-1], negated)))
    if operator == "!=":
        return normal_form(Operation("=", parts, node.at), not negated)
    return Operation(NOT, (node,), node.at) if negated else node


def negation(node: Node) -> Node:
    return normal_form(node, negated=True)


def normal_size(node: Node) -> int:
    """The literals in the normal form, without making it: each `<=>` doubles what it holds."""
    operator = tree.operator_of(node)
    if operator in tree.CONNECTIVES or operator in tree.QUANTIFIERS:
        return sum(map(normal_size, tree.parts_of(node))) * (2 if operator == tree.IFF else 1)
    return 1
