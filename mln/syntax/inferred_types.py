"""Gives every variable, and every argument of an undeclared predicate, its type."""

from collections import defaultdict
from collections.abc import Mapping

from mln.errors import Problem
from mln.syntax import tree
from mln.syntax.program import Predicate
from mln.syntax.source import Statement
from mln.syntax.tree import NUMERIC_TYPES, Atom, Constant, Node, Operation, Value, Variable


class _Cell:
    """The type of something, shared with all that must have the same one."""

    def __init__(self, name: str = "", origin: str = "") -> None:
        self.name, self.origin = name, origin
        self.parent: _Cell | None = None

    @property
    def root(self) -> "_Cell":
        cell = self
        while cell.parent:
            cell = cell.parent
        return cell


class TypeInference:
    """Feed it statements with `add`, then `finish` fills in their `types` and those of the predicates."""

    def __init__(self, predicates: Mapping[str, Predicate]) -> None:
        self.predicates = predicates
        self.problems: list[Problem] = []
        self.constants: dict[str, set[Value]] = defaultdict(set)
        self.compared: dict[str, set[Value]] = defaultdict(set)
        self._arguments = {
            name: [_Cell(type_name, name) for type_name in predicate.types] for name, predicate in predicates.items()
        }
        self._variables: list[tuple[dict[str, _Cell], dict[str, str]]] = []
        self._constants: list[tuple[Statement, Constant, _Cell, bool]] = []
        self._comparisons: list[tuple[Statement, Operation, dict[str, _Cell]]] = []

    def add(self, statement: Statement, types: dict[str, str], *nodes: Node) -> None:
        cells: dict[str, _Cell] = defaultdict(_Cell)
        self._variables.append((cells, types))
        for node in (part for root in nodes for part in tree.walk(root)):
            if isinstance(node, Atom):
                for term, cell in zip(node.parts, self._arguments[node.predicate], strict=True):
                    if isinstance(term, Constant):
                        self._constants.append((statement, term, cell, False))
                    elif tree.operator_of(term) == "count":
                        self._unify(statement, term, _Cell("int", "a count"), cell)
                    elif isinstance(variable := (*tree.parts_of(term), term)[0], Variable):
                        self._unify(statement, variable, cells[variable.name], cell)
            elif isinstance(node, Operation) and node.operator in tree.COMPARISONS:
                self._comparisons.append((statement, node, cells))

    def finish(self) -> None:
        for statement, comparison, cells in self._comparisons:
            self._compare(statement, comparison, cells)
        self._type_by_constants()
        for name, arguments in self._arguments.items():
            for index, cell in enumerate(arguments):
                cell.root.name = cell.root.name or f"{name}.{index + 1}"
            self.predicates[name].types = tuple(cell.root.name for cell in arguments)
        for cells, types in self._variables:
            types.update((name, cell.root.name) for name, cell in cells.items())
        for statement, constant, cell, compared in self._constants:
            self.add_constant(statement, constant, cell.root.name, compared)

    def add_constant(self, statement: Statement, constant: Constant, type_name: str, compared: bool = False) -> None:
        value = constant.value
        fraction = type_name == "int" and isinstance(value, float) and not compared
        if fraction or (type_name in NUMERIC_TYPES and isinstance(value, str)):
            self.problems.append(statement.problem(f"expected a number of type {type_name}, not {value}", constant.at))
        (self.compared if compared else self.constants)[type_name].add(value)

    def _unify(self, statement: Statement, node: Node, first: _Cell, second: _Cell) -> None:
        one, other = first.root, second.root
        if one is other:
            return
        if not one.name:
            one.parent = other
        elif not other.name:
            other.parent = one
        elif one.name != other.name and not {one.name, other.name} <= NUMERIC_TYPES:
            what = node.name.partition("#")[0] if isinstance(node, Variable) else "this"
            here = f" in {origin}" if (origin := second.origin or other.origin) else ""
            message = f"{what} has type {other.name}{here}, but type {one.name} in {one.origin}"
            self.problems.append(statement.problem(message, node.at))

    def _compare(self, statement: Statement, comparison: Operation, cells: dict[str, _Cell]) -> None:
        terms = [term for part in comparison.parts for term in tree.walk(part)]
        variables = [term for term in terms if isinstance(term, Variable)]
        if any(tree.operator_of(term) in tree.ARITHMETIC for term in terms):
            # Integer ids may be added to and subtracted, so the types may mix. The database checks the values.
            known = [cells[variable.name].root.name for variable in variables]
            fraction = any(tree.operator_of(t) == "/" or isinstance(getattr(t, "value", 0), float) for t in terms)
            symbols = [name for name in known if name and name not in NUMERIC_TYPES]
            result = "float" if fraction or "float" in known else symbols[0] if len(symbols) == 1 else "int"
            for variable in variables:
                if not cells[variable.name].root.name:
                    self._unify(statement, variable, cells[variable.name], _Cell(result, "arithmetic"))
            shared = _Cell("float")
        else:
            shared = cells[variables[0].name] if variables else _Cell()
            for variable in variables[1:]:
                self._unify(statement, variables[0], shared, cells[variable.name])
        self._constants.extend((statement, term, shared, True) for term in terms if isinstance(term, Constant))

    def _type_by_constants(self) -> None:
        kinds: dict[_Cell, set[type]] = defaultdict(set)
        for _, constant, cell, _ in self._constants:
            if not cell.root.name:
                kinds[cell.root].add(type(constant.value))
        for cell, found in kinds.items():
            if str not in found:
                cell.name = "float" if float in found else "int"
