"""Tells terms from formulas, checks names and arities, and spells out abbreviations and functions.

Afterwards an atom's arguments are variables, constants and wildcards, and no two quantifiers share a variable.
Variables made here have `#` in their name, which no written one can have.
"""

from collections.abc import Mapping
from itertools import count

from mln.errors import Problem, did_you_mean
from mln.syntax import tree
from mln.syntax.program import Definition, Predicate
from mln.syntax.source import Statement
from mln.syntax.tree import Atom, Constant, Node, Operation, Variable, Wildcard

# Alchemy's names for the operators.
_BUILT_IN = {"greaterThan": ">", "greaterThanEq": ">=", "lessThan": "<", "lessThanEq": "<="}
_BUILT_IN |= {"plus": "+", "minus": "-", "times": "*", "dividedBy": "/", "mod": "%"}
_MISPLACED = {
    tree.EXACTLY_ONE: "`!` after an argument belongs in the predicate's declaration",
    tree.AT_MOST_ONE: "`?` after an argument belongs in the predicate's declaration",
} | {word: f"`{word}` belongs in the head of a `:-` rule" for word in tree.AGGREGATES}


class Expander:
    """Expands one statement. Its result means nothing if it has added to `problems`."""

    def __init__(
        self, statement: Statement, predicates: Mapping[str, Predicate], definitions: Mapping[str, Definition]
    ) -> None:
        self.statement, self.predicates, self.definitions = statement, predicates, definitions
        self.problems: list[Problem] = []
        self._guards: list[tuple[Variable, Node]] = []  # a new variable, and what gives it its value
        self._numbers = count(1)

    def rule(self, formula: Node) -> Node:
        """A grounding counts only where its functions are defined."""
        body = self._formula(formula)
        guards = tuple(guard for _, guard in self._guards)
        return Operation(tree.IMPLIES, (Operation(tree.AND, guards), body)) if guards else body

    def derivation(self, head: Atom, body: Node) -> tuple[Atom, Node]:
        head, body = self.atom(head, aggregates=True), self._formula(body)
        for term in head.parts:
            if isinstance(term, Wildcard):
                self._report("`_` cannot stand in a head", term)
        return head, Operation(tree.AND, (*tree.operands(body, tree.AND), *(guard for _, guard in self._guards)))

    def atom(self, atom: Atom, aggregates: bool = False) -> Atom:
        arguments = tuple(
            term if aggregates and tree.operator_of(term) in tree.AGGREGATES else self._argument(term)
            for term in atom.parts
        )
        name, seen = atom.predicate, set()
        while name in self.definitions and name not in seen:
            seen.add(name)
            definition = self.definitions[name]
            if not self._has_arity(atom, arguments, definition.parameters):
                return atom
            given = dict(zip(definition.parameters, arguments, strict=True))
            arguments = tuple(_passed(term, given, atom.at) for term in definition.arguments)
            name = definition.predicate
        if name in seen:
            self._report(f"{name} is defined in terms of itself", atom)
        elif name not in self.predicates:
            self._report(f"{name} is not declared{did_you_mean(name, [*self.predicates, *self.definitions])}", atom)
        elif self.predicates[name].function:
            self._report(f"{name} is a function: use it as a term, as in y = {name}(x)", atom)
        else:
            self._has_arity(atom, arguments, self.predicates[name].types)
        return Atom(name, arguments, atom.at)

    def _formula(self, node: Node) -> Node:
        operator = tree.operator_of(node)
        if isinstance(node, Atom) and self._is_built_in(node):
            return self._formula(Operation(_BUILT_IN[node.predicate], node.parts, node.at))
        if isinstance(node, Atom):
            return self.atom(node)
        if operator == tree.BOTH_SIGNS:
            self._report("`*` goes before an atom of a weighted formula", node)
        elif operator in tree.CONNECTIVES:
            return tree.map_parts(node, self._formula)
        elif operator in tree.COMPARISONS:
            return tree.map_parts(node, self._term)
        elif operator in tree.QUANTIFIERS:
            return self._quantifier(node, operator)
        else:
            self._report("expected an atom such as Name(x), or a comparison", node)
        return node

    def _quantifier(self, node: Node, operator: str) -> Node:
        variables = {name: Variable(f"{name}#{next(self._numbers)}", node.at) for name in tree.quantified(node)}
        written = tree.parts_of(node)[-1]
        for term in tree.walk(written):
            if isinstance(term, Variable) and term.template and term.name in variables:
                self._report("a quantified variable cannot have `+`", term)
        for name in variables.keys() - tree.free_variables(written):
            self._report(f"{operator} binds {name}, which its formula does not use", node)
        body = self._formula(_renamed(written, variables))
        bound = {variable.name: variable for variable in variables.values()}
        inner = []
        for variable, guard in list(self._guards):
            if bound.keys() & tree.free_variables(guard):
                bound[variable.name] = variable
                inner.append(guard)
                self._guards.remove((variable, guard))
        if inner:
            connective = tree.AND if operator == tree.EXIST else tree.IMPLIES
            body = Operation(connective, (Operation(tree.AND, tuple(inner)), body))
        return Operation(operator, (*bound.values(), body), node.at)

    def _argument(self, node: Node) -> Node:
        term = node if isinstance(node, Wildcard) else self._term(node)
        if tree.operator_of(term) not in tree.ARITHMETIC:
            return term
        variable = Variable(f"value#{next(self._numbers)}", node.at)
        self._guards.append((variable, Operation("=", (variable, term), node.at)))
        return variable

    def _term(self, node: Node) -> Node:
        operator = tree.operator_of(node)
        if isinstance(node, Variable | Constant):
            return node
        if operator in tree.ARITHMETIC:
            return tree.map_parts(node, self._term)
        if isinstance(node, Atom):
            return self._call(node)
        if isinstance(node, Wildcard):
            self._report("`_` can only be an argument of an atom", node)
        else:
            self._report(_MISPLACED.get(operator, "expected a variable or a constant, not a formula"), node)
        return node

    def _call(self, call: Atom) -> Node:
        function = self.predicates.get(call.predicate)
        result = Variable(f"{call.predicate}#{next(self._numbers)}", call.at)
        if function and function.function:
            self._has_arity(call, call.parts, function.types[1:])
            self._guards.append((result, Atom(call.predicate, (result, *map(self._argument, call.parts)), call.at)))
        elif self._is_built_in(call):
            return self._term(Operation(_BUILT_IN[call.predicate], call.parts, call.at))
        elif call.predicate == "succ" and len(call.parts) == 1:
            return Operation("+", (self._term(call.parts[0]), Constant(1, call.at)), call.at)
        else:
            advice = did_you_mean(call.predicate, [name for name, known in self.predicates.items() if known.function])
            self._report(f"{call.predicate} is not a declared function{advice}", call)
        return result

    def _is_built_in(self, atom: Atom) -> bool:
        declared = atom.predicate in self.predicates or atom.predicate in self.definitions
        return atom.predicate in _BUILT_IN and len(atom.parts) == 2 and not declared

    def _has_arity(self, atom: Atom, arguments: tuple[Node, ...], expected: tuple[str, ...]) -> bool:
        if len(arguments) != len(expected):
            names = f" ({', '.join(expected)})" if all(expected) else ""
            takes = f"{len(expected)} argument{'s' * (len(expected) != 1)}{names}"
            self._report(f"{atom.predicate} takes {takes}, not {len(arguments)}", atom)
        return len(arguments) == len(expected)

    def _report(self, message: str, node: Node) -> None:
        self.problems.append(self.statement.problem(message, node.at))


def _passed(term: Node, given: Mapping[str, Node], at: int) -> Node:
    if isinstance(term, Variable):
        return given[term.name]
    return Constant(term.value, at) if isinstance(term, Constant) else Wildcard(at)


def _renamed(node: Node, variables: Mapping[str, Variable]) -> Node:
    """Like substitution, but each occurrence keeps its place for messages."""
    if isinstance(node, Variable):
        return Variable(variables[node.name].name, node.at) if node.name in variables else node
    if tree.operator_of(node) in tree.QUANTIFIERS:
        variables = {name: new for name, new in variables.items() if name not in tree.quantified(node)}
    return tree.map_parts(node, lambda part: _renamed(part, variables))
