"""Rules that differ only in the constants of their atoms are grounded together, by one query."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

import numpy as np

from mln.grounding.store import Store
from mln.syntax import tree
from mln.syntax.program import Rule
from mln.syntax.tree import Atom, Constant, Node, Operation, Value, Variable

MEMBER = "member#"  # the variable that holds a rule's index in its group
_SMALLEST_GROUP = 4  # for fewer, a query that can filter by its constants is as quick


def _constants(rule: Rule) -> list[Value]:
    return [term.value for atom in rule.atoms for term in atom.parts if isinstance(term, Constant)]


def _with_terms(node: Node, terms: Iterator[Node]) -> Node:
    if isinstance(node, Atom):
        return tree.map_parts(node, lambda term: next(terms) if isinstance(term, Constant) else term)
    return tree.map_parts(node, lambda part: _with_terms(part, terms))


def group_by_shape(rules: Iterable[Rule]) -> Iterator[list[Rule]]:
    groups = defaultdict(list)
    for rule in rules:
        shape = _with_terms(rule.formula, (Constant(index) for index in count()))
        groups[shape, rule.hard, rule.once, rule.times, rule.template_variables].append(rule)
    for group in groups.values():
        yield from [group] if len(group) >= _SMALLEST_GROUP else ([rule] for rule in group)


def generalise(group: list[Rule], store: Store) -> tuple[Node, dict[str, str]]:
    """One formula for a group, and its variables' types. Its first atom reads the constants from a new table."""
    first = group[0]
    types = first.types | {MEMBER: "int"}
    argument_types = [
        type_name
        for atom in first.atoms
        for term, type_name in zip(atom.parts, store.signatures[atom.predicate], strict=True)
        if isinstance(term, Constant)
    ]
    variables: dict[tuple[str, tuple[Value, ...]], Variable] = {}
    terms: list[Node] = []
    for type_name, values in zip(argument_types, zip(*map(_constants, group), strict=True), strict=True):
        if len(set(values)) == 1:
            terms.append(Constant(values[0]))
        else:
            variable = variables.setdefault((type_name, values), Variable(f"constant#c{len(variables)}"))
            types[variable.name] = type_name
            terms.append(variable)
    arrays = [np.arange(len(group), dtype=np.int32)]
    for type_name, values in variables:
        symbols = store.symbols(type_name)
        arrays.append(np.array([symbols.code(value) for value in values], symbols.dtype))
    relation = store.upload(arrays)
    name = f"#{relation.sql}"
    store.relations[name], store.signatures[name] = relation, ("int", *(type_name for type_name, _ in variables))
    member = Atom(name, (Variable(MEMBER), *variables.values()))
    return Operation(tree.IMPLIES, (member, _with_terms(first.formula, iter(terms)))), types
