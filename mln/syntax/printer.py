"""Trees back to text that parses to the same tree."""

import re

from mln.syntax import tree
from mln.syntax.dialects import Dialect
from mln.syntax.source import STRING
from mln.syntax.tree import Atom, Constant, Node, Value, Variable, Wildcard

BARE_CONSTANT = re.compile(r"[A-Z]\w*(-\w+)*'*|-?[0-9]{1,18}")
_SELF_SPELLED = re.compile(rf"{BARE_CONSTANT.pattern}|{STRING}|-?[0-9]+\.(0|[0-9]*[1-9])(e[-+][0-9]+)?")
_LEVELS = {tree.IFF: 1, tree.IMPLIES: 2, tree.OR: 3, tree.AND: 4, tree.NOT: 5, tree.BOTH_SIGNS: 5}
_LEVELS |= dict.fromkeys(tree.COMPARISONS, 6) | dict.fromkeys("+-", 7) | dict.fromkeys("*/%", 8)
_KEYWORDS = frozenset({"NOT", "AND", "OR", "EXIST", "EXISTS", "FORALL"})


def constant_text(value: Value, dialect: Dialect) -> str:
    if not isinstance(value, str):
        return repr(value)
    if (BARE_CONSTANT.fullmatch(value) and value.upper() not in _KEYWORDS) or dialect.quotes_matter:
        return value
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


def is_writable(value: Value, dialect: Dialect) -> bool:
    """Whether its text reads back as this constant. Evidence from Python can hold any text at all."""
    if not isinstance(value, str):
        return True
    if not dialect.quotes_matter:
        return not re.search(r"[\0\r\n]", value)
    return bool(_SELF_SPELLED.fullmatch(value) or (dialect.marked_variables and value.isidentifier()))


def to_text(node: Node, dialect: Dialect, context: int = 0) -> str:
    """`context` is the binding strength below which the text needs brackets."""
    if isinstance(node, Variable):
        return "+" * node.template + node.name.partition("#")[0]
    if isinstance(node, Constant):
        return constant_text(node.value, dialect)
    if isinstance(node, Wildcard):
        return "_"
    if isinstance(node, Atom):
        return f"{node.predicate}({', '.join(to_text(part, dialect) for part in node.parts)})"
    operator, parts, level = node.operator, node.parts, _LEVELS.get(node.operator, 0)
    if operator in tree.QUANTIFIERS:
        text = f"{operator} {', '.join(to_text(p, dialect) for p in parts[:-1])} ({to_text(parts[-1], dialect)})"
    elif operator in (tree.NOT, tree.BOTH_SIGNS):
        text = ("!" if operator == tree.NOT else "*") + to_text(parts[0], dialect, 7)
    elif operator in tree.AGGREGATES:
        text = f"{operator} {to_text(parts[0], dialect)}"
    elif operator == tree.IN:
        text = f"{to_text(parts[0], dialect)} in {{{', '.join(to_text(p, dialect) for p in parts[1:])}}}"
    else:
        text = f" {operator} ".join(to_text(part, dialect, level + 1) for part in parts)
    return f"({text})" if level < context else text
