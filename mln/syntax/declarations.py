"""Collects predicates, functions, abbreviations and domains, so that the order of statements does not matter."""

import re

from mln.errors import Problem
from mln.syntax import tree
from mln.syntax.dialects import Dialect
from mln.syntax.program import Definition, Predicate
from mln.syntax.reader import Entry
from mln.syntax.source import Statement
from mln.syntax.tree import Atom, Constant, Node, Variable, Wildcard

_MARKS = (tree.EXACTLY_ONE, tree.AT_MOST_ONE)


class Declarations:
    def __init__(self, entries: list[Entry], dialect: Dialect) -> None:
        self.dialect = dialect
        self.predicates: dict[str, Predicate] = {}
        self.definitions: dict[str, Definition] = {}
        self.domains: list[tuple[Statement, Atom]] = []
        self.problems: list[Problem] = []
        for entry in entries:
            if entry.parsed.kind == "define":
                self._define(entry.statement, *entry.parsed.parts)
            elif entry.parsed.kind == "domain":
                self.domains.append((entry.statement, entry.parsed.parts[0]))
        self.others = [e for e in entries if e.parsed.kind not in ("define", "domain") and not self._declare(e)]
        for entry in self.others:
            if entry.parsed.kind == "derivation" or self.is_fact(entry):
                self._derive(entry.statement, entry.parsed.parts[0], entry.parsed.kind == "derivation")

    def is_fact(self, entry: Entry) -> bool:
        atom = entry.parsed.parts[0]
        plain = self.dialect.native and entry.parsed.kind == "hard" and not entry.annotated
        return plain and isinstance(atom, Atom) and all(isinstance(term, Constant) for term in atom.parts)

    def _define(self, statement: Statement, short: Atom, long: Atom) -> None:
        parameters = tuple(tree.free_variables(short))
        if len(parameters) != len(short.parts) or not all(isinstance(term, Variable) for term in short.parts):
            self._report(statement, "the left side of `define` takes distinct variables", short)
        elif not all(isinstance(term, Variable | Constant | Wildcard) for term in long.parts):
            self._report(statement, "the right side of `define` takes variables, constants and `_`", long)
        elif odd := set(parameters) ^ set(tree.free_variables(long)):
            self._report(statement, f"{min(odd)} must stand on both sides of `define`", long)
        elif earlier := self.definitions.get(short.predicate):
            self._report(statement, f"{short.predicate} is already defined at {earlier.position}", short)
        else:
            self.definitions[short.predicate] = Definition(statement, short.predicate, parameters, long)

    def _declare(self, entry: Entry) -> bool:
        """A bare atom declares its predicate the first time, and is a formula after that."""
        statement, atom, function = entry.statement, entry.parsed.parts[0], entry.parsed.kind == "function"
        if entry.annotated or entry.parsed.kind not in ("sentence", "function"):
            return False
        closed = tree.operator_of(atom) == tree.BOTH_SIGNS and self.dialect.name == "tuffy"
        atom = atom.parts[0] if closed else atom
        if not isinstance(atom, Atom) or (atom.predicate in self.definitions and not function):
            return False
        marks = {index: mark for index, term in enumerate(atom.parts) if (mark := tree.operator_of(term)) in _MARKS}
        names = [tree.parts_of(term)[0] if index in marks else term for index, term in enumerate(atom.parts)]
        types = tuple(self._type_name(name) for name in names)
        earlier = self.predicates.get(atom.predicate)
        if not all(types):
            if function:
                self._report(statement, "expected a connective, or a function such as `person mother(person)`", atom)
            return function
        if earlier and not (marks or function or closed or (self.dialect.native and types == earlier.types)):
            return False
        exactly_one = tree.EXACTLY_ONE in marks.values() and self.dialect.name != "tuffy"  # whose `!` is only a key
        predicate = Predicate(statement, atom.predicate, types, tuple(marks), exactly_one, closed, function)
        if len(set(marks.values())) > 1:
            self._report(statement, "a predicate may have `!` arguments or `?` arguments, but not both", atom)
        if not earlier:
            self.predicates[atom.predicate] = predicate
        elif earlier.statement.source is statement.source or _signature(earlier) != _signature(predicate):
            advice = "if this is a formula, name its variables differently from its types"
            self._report(statement, f"{atom.predicate} is already declared at {earlier.position}; {advice}", atom)
        return True

    def _type_name(self, term: Node) -> str:
        if isinstance(term, Variable) and not term.template:
            numeric = self.dialect.name == "tuffy" and re.fullmatch(r"(int|float|double)\w*_", term.name)
            return numeric[1].replace("double", "float") if numeric else term.name
        capitalised = isinstance(term, Constant) and str(term.value).isidentifier() and not self.dialect.native
        return str(term.value) if isinstance(term, Constant) and capitalised else ""

    def _derive(self, statement: Statement, head: Atom, by_rule: bool) -> None:
        name, arity = head.predicate, len(head.parts)
        for _ in self.definitions:
            if name in self.definitions:
                name, arity = self.definitions[name].predicate, len(self.definitions[name].arguments)
        if name not in self.predicates:
            self.predicates[name] = Predicate(statement, name, ("",) * arity, derived=True, declared=False)
        self.predicates[name].derived |= by_rule

    def _report(self, statement: Statement, message: str, node: Node) -> None:
        self.problems.append(statement.problem(message, node.at))


def _signature(predicate: Predicate) -> tuple[object, ...]:
    return predicate.types, predicate.exclusive, predicate.exactly_one, predicate.function
