"""Rewrites quantifiers so that each covers as little as it can, or spells them out over their domains."""

from itertools import product

from mln.errors import MlnError
from mln.grounding.joins import Planner
from mln.syntax import tree
from mln.syntax.normal_form import combine, normal_form
from mln.syntax.tree import AND, EXIST, OR, Atom, Constant, Node, Operation, Variable, Wildcard

MAX_SPELLED_OUT = 50


def prepare(formula: Node, planner: Planner) -> Node:
    """The normal form, with `_` in open atoms made a quantifier, and every quantifier narrowed."""
    return _narrow(normal_form(_name_wildcards(formula, planner)), planner)


def _name_wildcards(node: Node, planner: Planner) -> Node:
    if not isinstance(node, Atom):
        return tree.map_parts(node, lambda part: _name_wildcards(part, planner))
    if node.predicate not in planner.opened or Wildcard() not in node.parts:
        return node
    terms, variables = list(node.parts), []
    for index, type_name in enumerate(planner.store.signatures[node.predicate]):
        if isinstance(terms[index], Wildcard):
            terms[index] = _fresh("_", type_name, planner)
            variables.append(terms[index])
    return Operation(EXIST, (*variables, Atom(node.predicate, tuple(terms))))


def _fresh(name: str, type_name: str, planner: Planner) -> Variable:
    variable = Variable(f"{name}#q{next(planner.aliases)}")
    planner.types[variable.name] = type_name
    if name in planner.ranging:
        planner.ranging.add(variable.name)
    return variable


def _narrow(node: Node, planner: Planner) -> Node:
    operator, parts = tree.operator_of(node), tree.parts_of(node)
    if operator in (AND, OR):
        return combine(operator, (_narrow(part, planner) for part in parts))
    if operator not in tree.QUANTIFIERS:
        return node
    # The domain of a numeric type lacks the values that rules compute, so its being empty shows nothing.
    types = {planner.types[name] for name in tree.quantified(node)} - tree.NUMERIC_TYPES
    if not all(len(planner.store.symbols(type_name).domain) for type_name in types):
        return tree.FALSE if operator == EXIST else tree.TRUE
    return _quantify(operator, tree.quantified(node), _narrow(parts[-1], planner), planner)


def _quantify(quantifier: str, names: list[str], body: Node, planner: Planner) -> Node:
    spreading, other = (OR, AND) if quantifier == EXIST else (AND, OR)
    names = [name for name in names if name in tree.free_variables(body)]
    if not names:
        return body
    if tree.operator_of(body) == spreading:
        return combine(spreading, (_quantify(quantifier, names, part, planner) for part in tree.parts_of(body)))
    inside = [part for part in tree.operands(body, other) if set(names) & set(tree.free_variables(part))]
    outside = [part for part in tree.operands(body, other) if part not in inside]
    if outside:
        return combine(other, [*outside, _quantify(quantifier, names, combine(other, inside), planner)])
    # New names keep apart the copies of one quantifier that `<=>` and spreading make.
    renamed = {name: _fresh(name, planner.types[name], planner) for name in names}
    return Operation(quantifier, (*renamed.values(), tree.substitute(body, renamed)))


def spell_out(node: Node, planner: Planner) -> Node:
    """An existential quantifier as the disjunction over its variables' domains."""
    names = tree.quantified(node)
    symbols = [planner.store.symbols(planner.types[name]) for name in names]
    instances: list[Node] = []
    for values in product(*(each.decode(each.domain) for each in symbols)):
        if len(instances) == MAX_SPELLED_OUT:
            advice = "give that conjunction a predicate of its own"
            raise MlnError(f"EXIST over a conjunction of query atoms is limited to {MAX_SPELLED_OUT} values: {advice}")
        constants = dict(zip(names, map(Constant, values), strict=True))
        instances.append(_narrow(tree.substitute(tree.parts_of(node)[-1], constants), planner))
    return combine(OR, instances)
