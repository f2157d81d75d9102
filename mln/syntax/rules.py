"""A parsed formula to its rules: weight, name, template variables, and one rule for each choice of `*` signs."""

import math
import re
from collections.abc import Iterator
from hashlib import blake2b
from itertools import product

from mln.errors import MlnError, Problem
from mln.syntax import tree
from mln.syntax.dialects import Dialect
from mln.syntax.printer import to_text
from mln.syntax.program import Rule
from mln.syntax.reader import Entry
from mln.syntax.tree import Node, Operation, Variable

MAX_STARS = 10
_NAME = re.compile(r"([a-z][\w.-]*):(?:\s|$)")


def rules_of(entry: Entry, dialect: Dialect) -> list[Rule]:
    """The rules are not yet expanded or typed, and those without a written name have none."""
    statement, marks, formula = entry.statement, entry.annotations, entry.parsed.parts[0]
    hard = entry.parsed.kind == "hard"
    if hard and (marks.weight is not None or marks.times):
        raise MlnError(statement.problem("a formula has a weight or a full stop, but not both", statement.end - 1))
    if marks.fixed and marks.weight is None and not hard:
        raise MlnError(statement.problem("@fixed needs a written weight"))
    if marks.times and marks.times not in tree.free_variables(formula):
        raise MlnError(statement.problem(f"@times needs a variable of the formula, which has no {marks.times}"))
    nodes = list(tree.walk(formula))
    templates = tuple(dict.fromkeys(node.name for node in nodes if isinstance(node, Variable) and node.template))
    if templates and not dialect.plus_is_template:
        raise MlnError(statement.problem(f"{dialect.name} has no `+` before a variable"))
    stars = sum(tree.operator_of(node) == tree.BOTH_SIGNS for node in nodes)
    if stars > MAX_STARS:
        raise MlnError(statement.problem(f"a formula may have at most {MAX_STARS} `*`"))
    named = _NAME.match(statement.comment) if dialect.native else None
    rules = []
    for number, signs in enumerate(product((False, True), repeat=stars), 1):
        written = _signed(formula, iter(signs)) if stars else formula
        name = (f"{named[1]}.{number}" if stars else named[1]) if named else ""
        weight = math.inf if hard else marks.weight
        text = to_text(written, dialect)
        once = bool(marks.once)
        rules.append(
            Rule(
                statement,
                name,
                text,
                weight,
                written,
                written,
                {},
                templates,
                once,
                marks.fixed,
                marks.times,
                bool(named),
            )
        )
    return rules


def _signed(node: Node, signs: Iterator[bool]) -> Node:
    if tree.operator_of(node) != tree.BOTH_SIGNS:
        return tree.map_parts(node, lambda part: _signed(part, signs))
    negated, inner = next(signs), _signed(tree.parts_of(node)[0], signs)
    return Operation(tree.NOT, (inner,), node.at) if negated else inner


def name_rules(rules: list[Rule]) -> Iterator[Problem]:
    named: dict[str, Rule] = {}
    repeats: dict[str, int] = {}
    for rule in rules:
        if not rule.name:
            stem = "rule-" + blake2b(rule.text.encode(errors="replace"), digest_size=4).hexdigest()
            repeats[stem] = repeats.get(stem, 0) + 1
            rule.name = stem if repeats[stem] == 1 else f"{stem}-{repeats[stem]}"
        if (earlier := named.setdefault(rule.name, rule)) is not rule:
            yield rule.statement.problem(f"the rule at {earlier.position} is already named {rule.name}")
