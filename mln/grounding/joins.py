"""Builds the SQL that finds the bindings of some variables."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count

from mln.errors import MlnError
from mln.grounding.generators import Alternative, Requirement, alternatives, requirements
from mln.grounding.store import Relation, Store, number_sql
from mln.syntax import tree
from mln.syntax.normal_form import negation
from mln.syntax.tree import Atom, Constant, Node, Variable, Wildcard

TRUE_ATOM, FALSE_ATOM = -1, -2  # in place of an atom's id, where the evidence decides it


@dataclass
class Planner:
    """What the joins for one statement share.

    `opened` has a table for each predicate with unknown atoms. Its rows are the atoms that are not false, and its
    last column is their id or `TRUE_ATOM`. `ranging` variables keep to their domain even if an equation sets them,
    while `computed` ones may have numbers beyond it.
    """

    store: Store
    types: dict[str, str]
    opened: Mapping[str, Relation] = field(default_factory=dict)
    ranging: set[str] = field(default_factory=set)
    computed: set[str] = field(default_factory=set)
    aliases: "count[int]" = field(default_factory=count)

    def is_closed(self, formula: Node) -> bool:
        """Whether the evidence alone decides it."""
        if isinstance(formula, Atom):
            return formula.predicate not in self.opened
        return all(map(self.is_closed, tree.parts_of(formula)))

    def joins(
        self,
        variables: list[str],
        condition: Node,
        also: Iterable[Requirement] = (),
        outer: Mapping[str, str] | None = None,
        source: str = "",
    ) -> list["Join"]:
        """Together, perhaps with repeats, they give the bindings that satisfy a closed condition and meet `also`.

        `outer` has the SQL for variables that already have values, from an enclosing query or from `source`.
        """
        options = alternatives([*requirements(condition), *also], variables, outer or ())
        return [Join(self, variables, condition, option, outer or {}, source) for option in options]


class Join:
    def __init__(
        self,
        planner: Planner,
        variables: list[str],
        condition: Node,
        generators: Alternative,
        outer: Mapping[str, str],
        source: str,
    ) -> None:
        self.planner, self.store = planner, planner.store
        self.values = dict(outer)
        self._sources = [source] if source else []
        self._lookups: list[str] = []
        self._filters: list[str] = []
        self._ids: dict[Atom, str] = {}
        self._holding: set[Node] = set()
        self._tables: list[tuple[Relation, tuple[Node, ...]]] = []
        self._equations = [generator for generator in generators if tree.operator_of(generator) == "="]
        for atom in generators:
            if isinstance(atom, Atom) and tree.free_variables(atom):
                self._add_atom(atom)
        self._bind_rest(variables, [generator for generator in generators if not isinstance(generator, Atom)])
        for conjunct in tree.operands(condition, tree.AND):
            if conjunct not in self._holding:
                self._filters.append(self.condition(conjunct))

    def select(self, columns: Mapping[str, str]) -> str:
        selected = ", ".join(f"{sql} AS {name}" for name, sql in columns.items()) or "1"
        sources = " CROSS JOIN ".join(self._sources) or "(SELECT 1)"
        return f"SELECT {selected} FROM {sources} {' '.join(self._lookups)} WHERE {all_of(self._filters)}"

    def atom_id(self, atom: Atom) -> str:
        """SQL for the id of an atom of an open predicate, or `TRUE_ATOM` or `FALSE_ATOM`."""
        if atom not in self._ids:
            alias, relation = self._alias(), self._relation(atom)
            self._lookups.append(f"LEFT JOIN {relation.sql} {alias} ON {all_of(self._matching(atom, alias))}")
            self._ids[atom] = f"coalesce({alias}.c{len(atom.parts)}, {FALSE_ATOM})"
        return self._ids[atom]

    def condition(self, formula: Node) -> str:
        """SQL, never null, for a closed formula in normal form."""
        operator, parts = tree.operator_of(formula), tree.parts_of(formula)
        if formula in self._holding:
            return "true"
        if isinstance(formula, Atom):
            alias = self._alias()
            table = self._relation(formula).sql
            return f"EXISTS (SELECT 1 FROM {table} {alias} WHERE {all_of(self._matching(formula, alias))})"
        if operator == tree.NOT:
            return f"NOT {self.condition(parts[0])}"
        if operator in (tree.AND, tree.OR):
            return (all_of if operator == tree.AND else any_of)(map(self.condition, parts))
        if operator not in tree.QUANTIFIERS:
            return self._comparison(operator, parts)
        body = parts[-1] if operator == tree.EXIST else negation(parts[-1])
        joins = self.planner.joins(tree.quantified(formula), body, outer=self.values)
        return "NOT " * (operator == tree.FORALL) + any_of(f"EXISTS ({join.select({})})" for join in joins)

    def term(self, term: Node, type_name: str) -> str:
        if isinstance(term, Variable):
            return self.values[term.name]
        if isinstance(term, Constant):
            return self.store.literal(type_name, term.value)
        return self._number(term)

    def account_for(self, source: Relation, variables: list[str]) -> None:
        """Counts the rows of `source`, which has a row for each binding of these variables, into the size."""
        sizes = [len(self.store.symbols(self.planner.types[name]).domain) for name in variables]
        distinct = [float(max(1, min(size, source.rows))) for size in sizes]
        self._tables.append(
            (Relation(source.sql, 0, source.rows, (distinct, distinct)), tuple(map(Variable, variables)))
        )

    def size_bound(self) -> float:
        return math.prod(float(relation.rows) for relation, _ in self._tables)

    def size_estimate(self, skewed: bool = False) -> float:
        """The rows that meet the equations, if columns are independent.

        Values count as equally common unless `skewed`, which errs towards too many rows instead.
        """
        size = self.size_bound()
        counts = defaultdict(list)
        for relation, terms in self._tables:
            plain, effective = self.store.distinct_counts(relation)
            for term, distinct, fewer in zip(terms, plain, effective, strict=False):
                if isinstance(term, Variable):
                    counts[term.name].append(fewer if skewed else distinct)
                else:
                    size /= distinct
        for equation in self._equations:
            if all(name in counts for name in tree.free_variables(equation)):
                size /= max((min(counts[name]) for name in tree.free_variables(equation)), default=1)
        return size / math.prod(distinct for found in counts.values() for distinct in sorted(found)[1:])

    def _alias(self) -> str:
        return f"r{next(self.planner.aliases)}"

    def _relation(self, atom: Atom) -> Relation:
        return self.planner.opened.get(atom.predicate) or self.store.relations[atom.predicate]

    def _matching(self, atom: Atom, alias: str) -> list[str]:
        return [
            f"{alias}.c{index} = {self.term(term, self.store.signatures[atom.predicate][index])}"
            for index, term in enumerate(atom.parts)
            if not isinstance(term, Wildcard)
        ]

    def _add_atom(self, atom: Atom) -> None:
        alias, relation = self._alias(), self._relation(atom)
        kept = [index for index, term in enumerate(atom.parts) if not isinstance(term, Wildcard)]
        whole = len(kept) == len(atom.parts)
        table = relation.sql if whole else f"(SELECT DISTINCT {', '.join(f'c{i}' for i in kept)} FROM {relation.sql})"
        self._sources.append(f"{table} {alias}")
        self._tables.append((relation, atom.parts))
        for index, term in enumerate(atom.parts):
            if isinstance(term, Variable) and term.name not in self.values:
                self.values[term.name] = f"{alias}.c{index}"
            elif isinstance(term, Variable):
                self._filters.append(f"{alias}.c{index} = {self.values[term.name]}")
            elif isinstance(term, Constant):
                self._filters.append(
                    f"{alias}.c{index} = {self.term(term, self.store.signatures[atom.predicate][index])}"
                )
        if atom.predicate not in self.planner.opened:
            self._holding.add(atom)
        elif whole:
            self._ids[atom] = f"{alias}.c{len(atom.parts)}"

    def _bind_rest(self, variables: list[str], equations: list[Node]) -> None:
        """By an equation or a membership where there is one, and otherwise from the variable's domain."""
        settings: list[tuple[str, tuple[Node, ...]]] = []
        for equation in equations:
            parts = tree.parts_of(equation)
            for target, *values in (parts, parts[::-1]) if tree.operator_of(equation) == "=" else (parts,):
                if isinstance(target, Variable) and values:
                    settings.append((target.name, tuple(values)))
        while unbound := [name for name in variables if name not in self.values]:
            ready = (s for s in settings if s[0] in unbound and self.values.keys() >= set(tree.free_variables(*s[1])))
            if setting := next(ready, None):
                self._set(*setting)
            else:
                name = min(unbound, key=lambda name: any(name == target for target, _ in settings))
                if name in self.planner.computed and not self.store.symbols(self.planner.types[name]).is_text:
                    raise MlnError(f"{name} gets its values in too many ways: write the alternatives as separate rules")
                alias, relation = self._alias(), self.store.domain(self.planner.types[name])
                self._sources.append(f"{relation.sql} {alias}")
                self._tables.append((relation, (Variable(name),)))
                self.values[name] = f"{alias}.c0"

    def _set(self, name: str, values: tuple[Node, ...]) -> None:
        type_name = self.planner.types[name]
        choices = list(dict.fromkeys(self.term(value, type_name) for value in values))
        self.values[name] = choices[0]
        if len(choices) > 1:
            alias = self._alias()
            self._sources.append(f"(VALUES {', '.join(f'({choice})' for choice in choices)}) {alias}(c0)")
            self.values[name] = f"{alias}.c0"
        if name in self.planner.ranging and not self.store.symbols(type_name).is_text:
            self._filters.append(f"{self.values[name]} IN (SELECT c0 FROM {self.store.domain(type_name).sql})")

    def _comparison(self, operator: str, terms: tuple[Node, ...]) -> str:
        names = tree.free_variables(*terms)
        constants = [term.value for term in terms if isinstance(term, Constant)]
        ordered = operator not in ("=", tree.IN) and any(not isinstance(value, str) for value in constants)
        computed = any(tree.operator_of(term) for term in terms)
        if not names and any(isinstance(value, str) for value in constants):
            sides = [str(sorted(map(str, constants)).index(str(value))) for value in constants]
        elif computed or ordered or not names:
            sides = [self._number(term) for term in terms]
        else:
            sides = [self.term(term, self.planner.types[names[0]]) for term in terms]
        if len(sides) == 1:
            return "false"
        test = f"{sides[0]} IN ({', '.join(sides[1:])})" if operator == tree.IN else f" {operator} ".join(sides)
        return f"coalesce({test}, false)" if "nullif" in test else f"({test})"

    def _number(self, term: Node) -> str:
        """Null where a division by zero leaves it undefined."""
        if isinstance(term, Constant) and not isinstance(term.value, str):
            return number_sql(term.value)
        if isinstance(term, Variable):
            symbols = self.store.symbols(self.planner.types[term.name])
            if symbols.texts:
                message = f"{term.name} is used as a number, but its type {symbols.name} holds text"
                raise MlnError(f"{message} such as {symbols.texts[-1]!r}")
            return self.values[term.name]
        operator, (left, right) = tree.operator_of(term), map(self._number, tree.parts_of(term))
        # Adding a 64-bit zero widens 32-bit codes, and leaves fractions as they are.
        return f"(({left} + 0::BIGINT) {operator} {f'nullif({right}, 0)' if operator in '/%' else right})"


def all_of(conditions: Iterable[str]) -> str:
    return f"({' AND '.join(conditions) or 'true'})"


def any_of(conditions: Iterable[str]) -> str:
    return f"({' OR '.join(conditions) or 'false'})"
