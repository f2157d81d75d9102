"""Which tables can supply a formula's variables, so that no cross product of domains is formed.

A generator is an atom that must be in its table, an equation or a membership. A requirement is a list of
alternatives, each a tuple of generators; a binding meets it by satisfying all of some alternative.
"""

from collections.abc import Iterable

from mln.syntax import tree
from mln.syntax.datalog import bound_variables
from mln.syntax.tree import Atom, Node, Operation, Wildcard

Alternative = tuple[Node, ...]
Requirement = list[Alternative]
_MAX_ALTERNATIVES = 256


def requirements(formula: Node) -> list[Requirement]:
    """What a binding must meet unless the evidence makes this formula, in normal form, false."""
    operator, parts = tree.operator_of(formula), tree.parts_of(formula)
    if isinstance(formula, Atom) or operator in ("=", tree.IN):
        return [[(formula,)]]
    if operator == tree.AND:
        return [requirement for part in parts for requirement in requirements(part)]
    if operator == tree.EXIST:
        hidden = set(tree.quantified(formula))
        found = [[_hide(alternative, hidden) for alternative in options] for options in requirements(parts[-1])]
        return [options for options in found if all(options)]
    if operator != tree.OR or not parts:
        return []
    options = [option for part in parts for option in _spread(requirements(part))]
    if not all(options):
        return []
    common = tuple(generator for generator in options[0] if all(generator in option for option in options))
    return [[common], options] if common else [options]


def _hide(alternative: Alternative, hidden: set[str]) -> Alternative:
    blanks = dict.fromkeys(hidden, Wildcard())
    return tuple(
        tree.substitute(generator, blanks)
        for generator in alternative
        if isinstance(generator, Atom) or hidden.isdisjoint(tree.free_variables(generator))
    )


def alternatives(required: list[Requirement], variables: Iterable[str], known: Iterable[str] = ()) -> Requirement:
    """Joins whose union covers every binding. A choice is made only where each of its options binds a variable."""
    wanted, given = set(variables), frozenset(known)

    def bound(alternative: Alternative) -> frozenset[str]:
        return bound_variables(Operation(tree.AND, alternative), given) & wanted

    pending = [tuple(generator for options in required if len(options) == 1 for generator in options[0])]
    chosen: Requirement = []
    while pending:
        base = pending.pop()
        room = _MAX_ALTERNATIVES - len(chosen) - len(pending)
        choices = (options for options in required if 1 < len(options) <= room)
        if options := next((o for o in choices if all(bound(base + option) > bound(base) for option in o)), None):
            pending += [base + option for option in reversed(options)]
        else:
            chosen.append(base)
    return list(dict.fromkeys(tuple(dict.fromkeys(alternative)) for alternative in chosen))


def _spread(required: list[Requirement]) -> Requirement:
    """All the requirements as one, leaving out those that would make it too long."""
    chosen: Requirement = [()]
    for options in required:
        if len(chosen) * len(options) <= _MAX_ALTERNATIVES:
            chosen = [base + option for base in chosen for option in options]
    return chosen
