"""A checked program: what the passes of `mln.syntax` make and `mln.grounding` reads."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from mln.errors import MlnError, Position, Problem, did_you_mean
from mln.syntax.dialects import Dialect
from mln.syntax.source import Statement
from mln.syntax.tree import Atom, Node, Value, atoms_in

SlotKey = tuple[str, tuple[Value, ...]]


@dataclass
class Stated:
    statement: Statement

    @property
    def position(self) -> Position:
        return self.statement.position

    @property
    def comment(self) -> str:
        return self.statement.comment


@dataclass
class Predicate(Stated):
    """A function is the predicate that holds of its result and its arguments, in that order."""

    name: str
    types: tuple[str, ...]
    exclusive: tuple[int, ...] = ()  # the arguments marked `!` or `?`
    exactly_one: bool = False
    closed: bool = False  # by its declaration
    function: bool = False
    derived: bool = False
    declared: bool = True


@dataclass
class Definition(Stated):
    """`name(parameters)` abbreviates `predicate(arguments)`."""

    name: str
    parameters: tuple[str, ...]
    atom: Atom

    @property
    def predicate(self) -> str:
        return self.atom.predicate

    @property
    def arguments(self) -> tuple[Node, ...]:
        """Each a `Variable` (with `.name`), a `Constant` (with `.value`) or a `Wildcard`."""
        return self.atom.parts


@dataclass
class Derivation(Stated):
    """`head :- body`, for a derived predicate or a scope."""

    head: Atom
    body: Node
    types: dict[str, str]  # of its variables

    @cached_property
    def reads(self) -> set[str]:
        return {atom.predicate for atom in atoms_in(self.body)}


@dataclass
class Rule(Stated):
    """A weighted or hard formula. `formula` is `written` with abbreviations and functions spelled out."""

    name: str
    text: str
    weight: float | None
    written: Node
    formula: Node
    types: dict[str, str]  # of its variables
    template_variables: tuple[str, ...] = ()
    once: bool = False
    fixed: bool = False
    times: str | None = None
    named: bool = False  # by its comment, as opposed to after its text

    @cached_property
    def atoms(self) -> list[Atom]:
        return atoms_in(self.formula)

    @property
    def hard(self) -> bool:
        return self.weight == math.inf


@dataclass
class Program:
    dialect: Dialect
    predicates: dict[str, Predicate]
    definitions: dict[str, Definition]
    rules: tuple[Rule, ...]
    derivations: dict[str, list[Derivation]]
    scopes: dict[str, list[Derivation]]
    facts: dict[str, list[tuple[Value, ...]]]
    domains: dict[str, list[Value]]  # as declared
    constants: dict[str, set[Value]]  # by type: declared, or written as an argument
    compared: dict[str, set[Value]]  # by type: written in a comparison or a set
    statements: tuple[Statement, ...]  # all but the formulas, includes and defaults, in reading order

    @cached_property
    def rules_by_name(self) -> Mapping[str, Rule]:
        return {rule.name: rule for rule in self.rules}

    @property
    def all_derivations(self) -> list[Derivation]:
        """The rules of derived predicates, and those of scopes."""
        return [rule for group in (*self.derivations.values(), *self.scopes.values()) for rule in group]

    def rule(self, name: str) -> Rule:
        if name not in self.rules_by_name:
            raise MlnError(f"there is no rule named {name}{did_you_mean(name, self.rules_by_name)}")
        return self.rules_by_name[name]

    def predicate(self, name: str) -> Predicate:
        if name not in self.predicates:
            raise MlnError(Problem(f"there is no predicate {name}{did_you_mean(name, self.predicates)}"))
        return self.predicates[name]

    def only(self, rule_names: Iterable[str]) -> "Program":
        """The same predicates, constants and atoms, with only these formulas."""
        kept = {self.rule(name).name for name in rule_names}
        return replace(self, rules=tuple(rule for rule in self.rules if rule.name in kept))

    def without(self, rule_names: Iterable[str]) -> "Program":
        return self.only(self.rules_by_name.keys() - {self.rule(name).name for name in rule_names})
