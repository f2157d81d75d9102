"""Digests of what a rule means, so that results are kept for as long as it means the same.

Comments, layout and file names do not count. The rules of every derived predicate that a rule reads do.
"""

from collections.abc import Iterable

import mln
from mln.syntax.datalog import dependencies
from mln.syntax.printer import to_text
from mln.syntax.program import Derivation
from mln.syntax.tree import atoms_in
from personfacts.cache import digest


class Signatures:
    """`scope` changes when the candidates may, and `rules[name]` when the candidates or that rule's factors may."""

    def __init__(self, program: "mln.Program") -> None:
        self._program = program
        self._predicates = {
            name: digest(
                repr((name, predicate.types, predicate.exclusive, predicate.exactly_one, program.facts.get(name))),
                *self._texts(program.derivations.get(name, ())),
            )
            for name, predicate in program.predicates.items()
        }
        scopes = program.scopes.get("Fact", ())
        read = {"Fact", "Located"}.union(*(scope.reads for scope in scopes))
        self.scope = digest(*self._texts(scopes), self._reading(read))
        self.rules = {
            rule.name: digest(
                self.scope,
                to_text(rule.formula, program.dialect),
                repr((rule.template_variables, rule.once, rule.times, rule.hard, rule.weight is None)),
                self._reading({atom.predicate for atom in atoms_in(rule.formula)}),
            )
            for rule in program.rules
        }

    @property
    def whole(self) -> str:
        """Of all the rules, with their names and written weights."""
        rules = sorted((rule.name, self.rules[rule.name], repr(rule.weight)) for rule in self._program.rules)
        return digest(self.scope, repr(rules))

    def _texts(self, derivations: Iterable[Derivation]) -> list[str]:
        dialect = self._program.dialect
        return sorted(f"{to_text(rule.head, dialect)} :- {to_text(rule.body, dialect)}" for rule in derivations)

    def _reading(self, names: set[str]) -> str:
        reached = names.union(*(dependencies(name, self._program.derivations) for name in names))
        return digest(*(self._predicates.get(name, "") for name in sorted(reached)))
