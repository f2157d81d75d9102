"""The order of the passes. Each goes on past a faulty statement, so that all problems come at once."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from mln.errors import MlnError, Problem
from mln.syntax import tree
from mln.syntax.datalog import stratification_problems, unsafe_variables
from mln.syntax.declarations import Declarations
from mln.syntax.dialects import dialect_named
from mln.syntax.expansion import Expander
from mln.syntax.inferred_types import TypeInference
from mln.syntax.normal_form import normal_size
from mln.syntax.program import Derivation, Program, Rule
from mln.syntax.reader import Entry, Reader
from mln.syntax.rules import name_rules, rules_of
from mln.syntax.source import Source, Statement
from mln.syntax.tree import Constant, Node

MAX_LITERALS = 2_000
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def path_list(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def load(paths: Paths, dialect: str = "native") -> Program:
    """Reads one or several files as one program. Raises `MlnError` with all that is wrong in them."""
    return _checked(*analyse(paths, dialect))


def parse(text: str, dialect: str = "native", file: str = "<text>") -> Program:
    """Like `load`, from text. Its includes are looked for beside `file`."""
    reader = Reader(dialect_named(dialect), {})
    reader.read(Source(text, file))
    return _checked(*_Assembly(reader).finish())


def analyse(
    paths: Paths, dialect: str = "native", unsaved: Mapping[Path, str] | None = None
) -> tuple[Program, list[Problem]]:
    """The sound statements as a program, and the errors in the others."""
    reader = Reader(dialect_named(dialect), unsaved or {})
    for path in path_list(paths):
        try:
            reader.read_file(path)
        except MlnError as error:
            reader.problems.extend(error.problems)
    return _Assembly(reader).finish()


def _checked(program: Program, problems: list[Problem]) -> Program:
    if problems:
        raise MlnError(problems)
    return program


class _Assembly:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.declared = declared = Declarations(reader.entries, reader.dialect)
        self.problems = [*reader.problems, *declared.problems]
        self.typing = TypeInference(declared.predicates)
        self.rules: list[Rule] = []
        self.program = Program(
            reader.dialect, declared.predicates, declared.definitions, (), {}, {}, {}, {}, {}, {}, ()
        )

    def finish(self) -> tuple[Program, list[Problem]]:
        program, declared = self.program, self.declared
        self._add_definitions()
        # Heads take their types from their own bodies first, so that a clash is reported where a head is misused.
        for entry in sorted(declared.others, key=lambda entry: entry.parsed.kind != "derivation"):
            try:
                if entry.parsed.kind in ("derivation", "scope"):
                    self._add_derivation(entry)
                elif declared.is_fact(entry):
                    self._add_fact(entry)
                else:
                    self._add_rules(entry)
            except MlnError as error:
                self.problems.extend(error.problems)
        self._add_domains()
        self.typing.finish()
        self.problems += [*self.typing.problems, *name_rules(self.rules), *stratification_problems(program.derivations)]
        for rule in self.rules:
            self._check_variables(rule)
        program.rules = tuple(self.rules)
        program.constants, program.compared = dict(self.typing.constants), dict(self.typing.compared)
        formulas = {rule.statement for rule in self.rules}
        program.statements = tuple(e.statement for e in self.reader.entries if e.statement not in formulas)
        return program, self._first_causes()

    def _expander(self, statement: Statement) -> Expander:
        return Expander(statement, self.program.predicates, self.program.definitions)

    def _accept(self, expander: Expander, formula: Node) -> None:
        if expander.problems:
            raise MlnError(expander.problems)
        if normal_size(formula) > MAX_LITERALS:
            raise MlnError(expander.statement.problem(f"spelled out, this has over {MAX_LITERALS:,} literals"))

    def _add_definitions(self) -> None:
        expanded = {}
        for name, definition in self.program.definitions.items():
            expander = self._expander(definition.statement)
            atom = expander.atom(definition.atom)
            self.problems += expander.problems
            if not expander.problems:
                expanded[name] = atom
                self.typing.add(definition.statement, {}, atom)
        for name, atom in expanded.items():
            self.program.definitions[name].atom = atom

    def _add_derivation(self, entry: Entry) -> None:
        expander = self._expander(entry.statement)
        head, body = expander.derivation(*entry.parsed.parts)
        self._accept(expander, body)
        derivation = Derivation(entry.statement, head, body, {})
        if entry.parsed.kind == "scope" and any(map(tree.operator_of, head.parts)):
            raise MlnError(entry.statement.problem("a scope cannot have aggregates: derive them first", head.at))
        self.problems.extend(unsafe_variables(derivation))
        self.typing.add(entry.statement, derivation.types, body, head)
        group = self.program.scopes if entry.parsed.kind == "scope" else self.program.derivations
        group.setdefault(head.predicate, []).append(derivation)

    def _add_fact(self, entry: Entry) -> None:
        expander = self._expander(entry.statement)
        atom = expander.atom(entry.parsed.parts[0])
        self._accept(expander, atom)
        values = tuple(term.value for term in atom.parts if isinstance(term, Constant))
        if len(values) < len(atom.parts):
            raise MlnError(entry.statement.problem("a fact needs every argument, and this abbreviation has `_`"))
        self.typing.add(entry.statement, {}, atom)
        self.program.facts.setdefault(atom.predicate, []).append(values)

    def _add_rules(self, entry: Entry) -> None:
        for rule in rules_of(entry, self.program.dialect):
            expander = self._expander(entry.statement)
            rule.formula = expander.rule(rule.written)
            self._accept(expander, rule.formula)
            self.typing.add(entry.statement, rule.types, rule.formula)
            self.rules.append(rule)

    def _add_domains(self) -> None:
        for statement, domain in self.declared.domains:
            members = [member for member in domain.parts if isinstance(member, Constant)]
            self.program.domains.setdefault(domain.predicate, []).extend(member.value for member in members)
            for member in members:
                self.typing.add_constant(statement, member, domain.predicate)

    def _check_variables(self, rule: Rule) -> None:
        for name, type_name in rule.types.items():
            if not type_name:
                message = f"the type of {name.partition('#')[0]} is unknown: it is in no atom"
                self.problems.append(rule.statement.problem(message))
        if rule.times and rule.types[rule.times] not in tree.NUMERIC_TYPES:
            message = f"@times needs an int or a float, but {rule.times} has type {rule.types[rule.times]}"
            self.problems.append(rule.statement.problem(message))

    def _first_causes(self) -> list[Problem]:
        """In reading order, and silent about uses of a predicate whose own statement could not be parsed."""
        heads = (re.match(r"(?:define\s+)?(\w+)\s*\(", statement.code) for statement in self.reader.unread)
        echoes = tuple(f"{head[1]} is not declared" for head in heads if head)
        problems = [problem for problem in dict.fromkeys(self.problems) if not problem.message.startswith(echoes)]
        return sorted(problems, key=lambda problem: (problem.file, problem.line, problem.column))
