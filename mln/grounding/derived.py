"""Computes derived predicates: those they read first, and recursive ones semi-naively."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from mln.errors import MlnError
from mln.grounding.joins import Planner
from mln.grounding.limits import blaming, check_size, too_large
from mln.grounding.store import Relation, Store, column_list
from mln.syntax import tree
from mln.syntax.datalog import aggregates_of, dependencies
from mln.syntax.normal_form import normal_form
from mln.syntax.program import Derivation
from mln.syntax.tree import Atom, Node

MAX_ROUNDS = 10_000
MAX_COUNTING_ROUNDS = 1_000  # of a recursion that computes new numbers, and so may never end
_NEW = "#new"


class Deriver:
    def __init__(self, store: Store, limit: int) -> None:
        self.store, self.limit = store, limit
        self._rules = store.program.derivations
        self._reach: dict[str, set[str]] = {}

    def reach(self, name: str) -> set[str]:
        if name not in self._reach:
            self._reach[name] = dependencies(name, self._rules)
        return self._reach[name]

    def require(self, names: Iterable[str]) -> None:
        """Afterwards the store has a relation for each of these predicates."""
        missing = set(names) - self.store.relations.keys()
        missing = missing.union(*map(self.reach, missing)) - self.store.relations.keys()
        # What a predicate reads reaches strictly less than it does, unless the two are mutually recursive.
        for name in sorted(missing, key=lambda name: (len(self.reach(name) | {name}), name)):
            if name in self.store.relations:
                continue
            if name not in self._rules:
                self.store.relations[name] = self.store.evidence(name)
            elif name in self.reach(name):
                self._fixpoint(sorted(other for other in self.reach(name) if name in self.reach(other)))
            else:
                self.store.relations[name] = self._derive(name)

    def rows(self, derivations: Iterable[Derivation]) -> str:
        """SQL for the heads of some rules, with repeats and before any aggregate."""
        selects = []
        for derivation in derivations:
            head, body = derivation.head, normal_form(derivation.body)
            with blaming(derivation.statement, head.predicate):
                variables = tree.free_variables(body)
                joins = Planner(self.store, derivation.types, computed=set(variables)).joins(variables, body)
                check_size(joins, self.limit)
                for join in joins:
                    columns = {}
                    for index, type_name in enumerate(self.store.signatures[head.predicate]):
                        term = head.parts[index]
                        value = join.term((*tree.parts_of(term), term)[0], type_name)
                        counted = tree.operator_of(term) == "count"
                        columns[f"c{index}"] = value if counted else f"{value}::{self.store.sql_type(type_name)}"
                    selects.append(join.select(columns))
        return " UNION ALL ".join(selects)

    def _derive(self, name: str) -> Relation:
        rules = self._rules[name]
        aggregates = aggregates_of(rules[0].head)
        columns = [
            f"{word}({'DISTINCT ' * (word == 'count')}c{index}) AS c{index}" if word else f"c{index}"
            for index, word in enumerate(aggregates)
        ]
        rows = f"WITH matched AS ({self.rows(rules)})"
        query = f"SELECT {', '.join(columns)} FROM matched GROUP BY ALL HAVING count(*) > 0"
        if not any(aggregates):
            query = "SELECT DISTINCT * FROM matched"
        if self.store.has_evidence(name):
            query += f" UNION SELECT * FROM {self.store.evidence(name).sql}"
        with blaming(rules[0].statement, name):
            relation = self.store.create(f"{rows} {query}", len(aggregates))
            if relation.rows > self.limit:
                raise too_large(f"{relation.rows:,}", self.limit)
        return relation

    def _fixpoint(self, group: list[str]) -> None:
        store, first = self.store, self._rules[group[0]][0]
        rules = {name: self._rules[name] for name in group}
        bodies = (rule.body for name in group for rule in rules[name])
        counting = any(tree.operator_of(node) in tree.ARITHMETIC for body in bodies for node in tree.walk(body))
        rounds = MAX_COUNTING_ROUNDS if counting else MAX_ROUNDS
        later = {name: [r for rule in rules[name] for r in _reading_new(rule, group)] for name in group}
        store.relations.update((name, store.evidence(name)) for name in group)
        try:
            with blaming(first.statement, group[0]):
                for _ in range(rounds):
                    if not self._advance(rules):
                        return
                    rules = later
                raise MlnError(f"its recursion still finds new rows after {rounds:,} rounds: bound it")
        except BaseException:
            for name in group:
                del store.relations[name]
            raise

    def _advance(self, rules: dict[str, list[Derivation]]) -> bool:
        store, found = self.store, {}
        for name, group in rules.items():
            whole = store.relations[name]
            columns = column_list(range(whole.arity))
            query = f"SELECT DISTINCT * FROM ({self.rows(group)}) ANTI JOIN {whole.sql} USING ({columns})"
            found[name] = store.create(query, whole.arity)
        for name, new in found.items():
            whole = store.relations[name]
            whole.rows += store.number(f"INSERT INTO {whole.sql} SELECT * FROM {new.sql}")
            whole.distinct = None
            if whole.rows > self.limit:
                raise too_large("more", self.limit)
            if old := store.relations.get(name + _NEW):
                store.drop(old)
            store.relations[name + _NEW], store.signatures[name + _NEW] = new, store.signatures[name]
        return any(new.rows for new in found.values())


def _reading_new(rule: Derivation, group: list[str]) -> Iterator[Derivation]:
    """The rule once for each of its recursive atoms, which then reads only the last round's rows."""

    def redirected(node: Node, chosen: Atom) -> Node:
        if node is chosen:
            return Atom(chosen.predicate + _NEW, chosen.parts)
        return tree.map_parts(node, lambda part: redirected(part, chosen))

    for atom in tree.atoms_in(rule.body):
        if atom.predicate in group:
            yield replace(rule, body=redirected(rule.body, atom))
