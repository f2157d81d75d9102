"""Alchemy's meaning for a weighted formula: its clauses, each with an equal share of the weight."""

from itertools import product

from mln.errors import MlnError
from mln.grounding.clauses import MAX_CLAUSES
from mln.grounding.joins import Planner
from mln.grounding.quantifiers import spell_out
from mln.syntax import tree
from mln.syntax.normal_form import combine, negation
from mln.syntax.tree import AND, OR, Node


def split_weight(formula: Node, planner: Planner) -> list[Node]:
    """The parts of a formula in normal form. Its unit clauses, if it has several, stay together as one."""
    distinct = {frozenset(clause): clause for clause in _clauses(formula, planner)}
    clauses = [clause for members, clause in distinct.items() if not any(negation(p) in members for p in clause)]
    units = [clause[0] for clause in clauses if len(clause) == 1 and tree.operator_of(clause[0]) != tree.EXIST]
    others = [combine(OR, clause) for clause in clauses if len(clause) != 1 or clause[0] not in units]
    return others + ([combine(AND, units)] if units else [])


def _clauses(formula: Node, planner: Planner) -> list[tuple[Node, ...]]:
    operator, parts = tree.operator_of(formula), tree.parts_of(formula)
    if operator == tree.FORALL:
        return _clauses(parts[-1], planner)
    if operator == tree.EXIST and any(tree.operator_of(node) in (AND, tree.FORALL) for node in tree.walk(formula)):
        return _clauses(spell_out(formula, planner), planner)
    if operator not in (AND, OR):
        return [(formula,)]
    clauses: list[tuple[Node, ...]] = [] if operator == AND else [()]
    for part in parts:
        more = _clauses(part, planner)
        if (len(clauses) + len(more) if operator == AND else len(clauses) * len(more)) > MAX_CLAUSES:
            raise MlnError(f"its normal form has over {MAX_CLAUSES:,} clauses")
        clauses = clauses + more if operator == AND else [(*dict.fromkeys(a + b),) for a, b in product(clauses, more)]
    return clauses
