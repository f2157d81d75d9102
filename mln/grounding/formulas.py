"""Grounds one formula: SQL finds the bindings that evidence leaves undecided, and NumPy makes their factors."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from itertools import chain

import numpy as np

from mln.grounding.clauses import Clause, Literal, NotClausal, clauses_of
from mln.grounding.columns import Array
from mln.grounding.factors import ClauseCollector, Factors, one_clause_each
from mln.grounding.generators import Requirement, requirements
from mln.grounding.joins import FALSE_ATOM, TRUE_ATOM, Join, Planner, all_of, any_of
from mln.grounding.limits import check_size, too_large
from mln.grounding.quantifiers import spell_out
from mln.grounding.store import Relation
from mln.syntax import tree
from mln.syntax.normal_form import combine, negation
from mln.syntax.tree import AND, OR, Atom, Node, Wildcard

_FEW_CLAUSES = 16
_ROWS_PER_QUERY = 20_000  # planning a query costs about as much as joining these


def split_guard(formula: Node, planner: Planner, hard: bool) -> tuple[Node, Node]:
    """A closed condition without which the evidence decides the formula, and what is left of it where that holds."""
    guards: list[Node] = []
    before = None
    while before != formula:
        before = formula
        for operator in (OR,) if hard else (OR, AND):
            parts = tree.operands(formula, operator)
            closed = [part for part in parts if planner.is_closed(part)]
            if closed and formula not in (tree.TRUE, tree.FALSE):
                guards.extend(map(negation, closed) if operator == OR else closed)
                formula = combine(operator, (part for part in parts if part not in closed))
    return combine(AND, guards), formula


class FormulaGrounder:
    """`formula` is in normal form. `sign` is -1 if the factors are those of its negation, which may be smaller."""

    def __init__(self, formula: Node, variables: list[str], planner: Planner, hard: bool, limit: int) -> None:
        self.variables, self.planner, self.hard, self.limit = variables, planner, hard, limit
        self.store = planner.store
        self.guard, self.core = split_guard(formula, planner, hard)
        self.sign, self.clauses = self._clausal_form()
        self.cases: list[Node] = [tree.TRUE]  # disjoint closed conditions, one of which a binding must meet
        self.quantified = any(clause.universals or clause.somes for clause in self.clauses)
        self.atoms = list(dict.fromkeys(literal.atom for clause in self.clauses for literal in clause.literals))
        self.conditions = list(dict.fromkeys(part for clause in self.clauses for part in clause.conditions))

    @property
    def is_unit(self) -> bool:
        return len(self.clauses) == 1 and len(self.atoms) == 1 and not self.quantified

    @property
    def is_vacuous(self) -> bool:
        """It needs an atom of a predicate that has none, so no query need be run."""
        needed = (part for part in tree.operands(self.guard, AND) if isinstance(part, Atom))
        return any(not self.store.relations[atom.predicate].rows for atom in needed)

    def _bindings(self) -> str:
        """SQL for each binding that may give a factor, once, with the ids of its atoms."""
        cases = [self._joins(combine(AND, [case, self.guard])) for case in self.cases]
        check_size([join for joins in cases for join in joins], self.limit)
        selects = (" UNION ".join(join.select(self._columns(join)) for join in joins) for joins in cases)
        return " UNION ALL ".join(f"({select})" for select in selects)

    def _joins(self, condition: Node) -> list[Join]:
        required = requirements(negation(self.core))
        if not self.hard:
            required += [*requirements(self.core), self._some_atom_is_open()]
        split = self.planner.joins(self.variables, condition, required)
        if len(split) == 1:
            return split
        # Starting from each open atom in turn pays where scopes make them few, but not where they fill their domains.
        closed = [o for o in required if len(o) == 1 or any(map(self.planner.is_closed, chain.from_iterable(o)))]
        plain = self.planner.joins(self.variables, condition, closed)
        return min(plain, split, key=lambda joins: sum(join.size_estimate() + _ROWS_PER_QUERY for join in joins))

    def ground(
        self, wanted: list[str], merged: list[str] | None = None, atom: int | None = None
    ) -> tuple[Factors, list[Array]]:
        """The factors, and for the bindings they point to, the values of the wanted variables.

        With `merged`, bindings that differ in no atom and no wanted variable may become one; it has an aggregate's name
        for each wanted variable that need not agree. With `atom`, bindings without that atom may be left out.
        """
        rows = self._bindings()
        names = [f"v{self.variables.index(name)}" for name in wanted]
        if self.quantified:
            return self._ground_quantified(rows, names)
        ids = [f"a{index}" for index in range(len(self.atoms))]
        filters = [self._undecided(), *([any_of(f"{name} = {atom}" for name in ids)] if atom is not None else [])]
        selected = [*ids, *(f"f{index}" for index in range(len(self.conditions)))]
        selected += [f"{merged[index] if merged else ''}({name}) AS w{index}" for index, name in enumerate(names)]
        query = f"SELECT {', '.join(selected) or 1} FROM ({rows}) WHERE {all_of(filters)}"
        found = self._fetch(query + (" GROUP BY ALL" if merged is not None else ""))
        return self._factors(found), [found[f"w{index}"] for index in range(len(names))]

    def _clausal_form(self) -> tuple[int, list[Clause]]:
        forms = []
        for sign in (1,) if self.hard else (1, -1):
            with suppress(NotClausal):
                forms.append(
                    (sign, clauses_of(self.core if sign == 1 else negation(self.core), self.planner.is_closed))
                )
                if len(forms[0][1]) <= _FEW_CLAUSES:
                    break
        if forms:
            return min(forms, key=lambda form: len(form[1]))
        return 1, clauses_of(self.core, self.planner.is_closed, partial(spell_out, planner=self.planner))

    def _some_atom_is_open(self) -> Requirement:
        atoms = [atom for atom in tree.atoms_in(self.core) if atom.predicate in self.planner.opened]
        blanks = {name: Wildcard() for name in tree.free_variables(*atoms) if name not in self.variables}
        return list(dict.fromkeys((tree.substitute(atom, blanks),) for atom in atoms))

    def _columns(self, join: Join) -> dict[str, str]:
        columns = {f"v{index}": join.values[name] for index, name in enumerate(self.variables)}
        if not self.quantified:
            columns |= {f"a{index}": join.atom_id(atom) for index, atom in enumerate(self.atoms)}
            columns |= {f"f{index}": join.condition(part) for index, part in enumerate(self.conditions)}
        return columns

    def _undecided(self) -> str:
        """Some clause is not yet true and, unless breaking the formula is an error to report, none is false."""

        def may_be(truth: bool, clause: Clause) -> list[str]:
            tests = [f"{'' if truth else 'NOT '}f{self.conditions.index(part)}" for part in clause.conditions]
            for atom, negated in clause.literals:
                tests.append(f"a{self.atoms.index(atom)} <> {FALSE_ATOM if truth != negated else TRUE_ATOM}")
            return tests

        if len(self.clauses) > _FEW_CLAUSES:
            return "true"  # NumPy drops decided bindings too, and DuckDB is slow to plan a long condition
        untrue = any_of(all_of(may_be(False, clause)) for clause in self.clauses)
        return untrue if self.hard else all_of([untrue, *(any_of(may_be(True, clause)) for clause in self.clauses)])

    def _fetch(self, query: str) -> dict[str, Array]:
        found = self.store.fetch(f"{query} LIMIT {self.limit + 1}")
        if len(next(iter(found.values()))) > self.limit:
            raise too_large("more", self.limit)
        return found

    def _factors(self, found: Mapping[str, Array]) -> Factors:
        def ids(literal: Literal) -> Array:
            return found[f"a{self.atoms.index(literal.atom)}"]

        if len(self.clauses) == 1 and (literals := self.clauses[0].literals):
            return one_clause_each(literals, [ids(literal) for literal in literals])
        count, collector = len(next(iter(found.values()))), ClauseCollector()
        for clause in self.clauses:
            unmet = np.ones(count, bool)
            for part in clause.conditions:
                unmet &= ~found[f"f{self.conditions.index(part)}"]
            numbers = collector.add_clauses(np.flatnonzero(unmet))
            for literal in clause.literals:
                collector.add_literal(numbers, ids(literal)[unmet], literal.negated)
            if collector.size > 4 * self.limit:
                raise too_large("more clauses in its", self.limit)
        return collector.factors(count)

    def _numbered(self, selects: list[str]) -> Relation:
        rows = f"SELECT * FROM ({' UNION '.join(selects)}) LIMIT {self.limit + 1}"
        table = self.store.create(f"SELECT row_number() OVER () - 1 AS n, * FROM ({rows})", 0)
        if table.rows > self.limit:
            raise too_large("more", self.limit)
        return table

    def _ground_quantified(self, rows: str, names: list[str]) -> tuple[Factors, list[Array]]:
        bindings = self._numbered([rows])
        collector = ClauseCollector()
        for clause in self.clauses:
            self._collect(clause, bindings, collector)
        found = self.store.fetch(f"SELECT * FROM {bindings.sql} ORDER BY n")
        self.store.drop(bindings)
        return collector.factors(bindings.rows), [found[name] for name in names]

    def _extended(
        self, table: Relation, known: list[str], more: tuple[str, ...], guard: Node, needed: Node, atoms: list[Literal]
    ) -> list[str]:
        """Selects each row of `table` as `owner`, with the values of more variables, and the ids of some atoms."""
        outer = {name: f"b.v{index}" for index, name in enumerate(known)}
        joins = self.planner.joins(list(more), guard, requirements(needed), outer, f"{table.sql} b")
        for join in joins:
            join.account_for(table, known)
        check_size(joins, self.limit)
        return [
            join.select(
                {"owner": "b.n"}
                | {f"v{index}": join.values[name] for index, name in enumerate([*known, *more])}
                | {f"a{index}": join.atom_id(literal.atom) for index, literal in enumerate(atoms)}
            )
            for join in joins
        ]

    def _collect(self, clause: Clause, bindings: Relation, collector: ClauseCollector) -> None:
        unmet = negation(combine(OR, clause.conditions))
        untrue = negation(combine(OR, (literal.formula for literal in clause.literals)))
        literals, known = list(clause.literals), [*self.variables, *clause.universals]
        table = self._numbered(self._extended(bindings, self.variables, clause.universals, unmet, untrue, literals))
        found = self.store.fetch(f"SELECT * FROM {table.sql} ORDER BY n")
        numbers = collector.add_clauses(found["owner"])
        for index, literal in enumerate(literals):
            collector.add_literal(numbers, found[f"a{index}"], literal.negated)
        for variables, guard, literal in clause.somes:
            selects = self._extended(table, known, variables, guard, literal.formula, [literal])
            found = self._fetch(f"SELECT owner, a0 FROM ({' UNION ALL '.join(selects)})")
            collector.add_literal(numbers[found["owner"]], found["a0"], literal.negated)
        self.store.drop(table)
