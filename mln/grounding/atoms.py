"""Finds and numbers the atoms whose truth is unknown, with their blocks, labels and soft evidence."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from mln.errors import MlnError
from mln.grounding.columns import FALSE_PREFIX, SOFT_PREFIX, UNKNOWN_PREFIX, Array
from mln.grounding.derived import Deriver
from mln.grounding.joins import TRUE_ATOM
from mln.grounding.limits import blaming, too_large
from mln.grounding.store import Relation, Store, column_list
from mln.syntax.printer import constant_text
from mln.syntax.program import Predicate

UNLABELLED = -1


@dataclass
class AtomSet:
    """The unknown atoms of one predicate, sorted. Their ids run on from `first`."""

    predicate: Predicate
    first: int
    columns: list[Array]
    relation: Relation  # as `Planner.opened` describes
    labels: Array  # in training
    blocks: list[Array]  # the atoms of all blocks, and the size of each
    soft: list[Array]  # atoms with soft evidence, and its probabilities
    excluded: list[Array]  # the columns of atoms that are false because another of their block is true

    @property
    def count(self) -> int:
        return len(self.columns[0])


def atom_texts(store: Store, name: str, columns: Iterable[Array]) -> list[str]:
    """As `Name(A,B)`."""
    columns, types, dialect = list(columns), store.signatures[name], store.program.dialect
    pieces = []
    for index, (codes, type_name) in enumerate(zip(columns, types, strict=False)):
        used, inverse = np.unique(codes, return_inverse=True)
        before, after = f"{name}(" if index == 0 else ",", ")" if index == len(types) - 1 else ""
        texts = [before + constant_text(value, dialect) + after for value in store.symbols(type_name).decode(used)]
        pieces.append(np.array(texts, dtype=object)[inverse].tolist())
    return list(map("".join, zip(*pieces, strict=True)))


def number_atoms(
    deriver: Deriver, query: Collection[str], hidden: Collection[str], training: bool
) -> dict[str, AtomSet]:
    """Query predicates come first, then the other open ones, then closed ones with some unknown atoms."""
    store = deriver.store
    doubted = {
        name
        for name in store.program.predicates
        if store.has_evidence(UNKNOWN_PREFIX + name) or store.has_evidence(SOFT_PREFIX + name)
    }
    sets: dict[str, AtomSet] = {}
    for name in dict.fromkeys([*sorted(query), *sorted(hidden), *sorted(doubted)]):
        finder = _Finder(deriver, store.program.predicate(name), sum(atoms.count for atoms in sets.values()))
        with blaming(finder.predicate.statement, name):
            sets[name] = finder.find(name in query or name in hidden, training and name in query)
    check_evidence(deriver, besides=sets)
    return sets


def check_evidence(deriver: Deriver, besides: Collection[str] = ()) -> None:
    """Raises `MlnError` if an atom is given as both true and false, or two in one block as true."""
    store = deriver.store
    for name, predicate in store.program.predicates.items():
        may_clash = store.has_evidence(name) and (predicate.exclusive or store.has_evidence(FALSE_PREFIX + name))
        if may_clash and name not in besides:
            with blaming(predicate.statement, name):
                _Finder(deriver, predicate, 0).check_closed()


class _Finder:
    def __init__(self, deriver: Deriver, predicate: Predicate, first: int) -> None:
        self.deriver, self.store, self.predicate, self.first = deriver, deriver.store, predicate, first
        self.name, self.arity = predicate.name, len(predicate.types)
        self.all = column_list(range(self.arity))
        self.key = [index for index in range(self.arity) if index not in predicate.exclusive]
        self.scopes = self.store.program.scopes.get(self.name, [])

    def find(self, whole: bool, labelled: bool) -> AtomSet:
        store, predicate = self.store, self.predicate
        if self.name in store.program.derivations:
            raise MlnError("it is derived by `:-`, so it cannot also be inferred")
        self.deriver.require([self.name])
        true = store.relations[self.name]
        false, unknown, soft = (self._given(prefix) for prefix in (FALSE_PREFIX, UNKNOWN_PREFIX, SOFT_PREFIX))
        self._check_evidence(true, false)
        doubted = [f"SELECT {self.all} FROM {relation.sql}" for relation in (unknown, soft) if relation]
        candidates = self._candidates() if whole else f"SELECT DISTINCT * FROM ({' UNION ALL '.join(doubted)})"
        label, excluded = f"{UNLABELLED}", []
        if labelled:
            cases = [f"WHEN ({self.all}) IN ({rows}) THEN {UNLABELLED}" for rows in doubted]
            label = f"CASE WHEN ({self.all}) IN (SELECT {self.all} FROM {true.sql}) THEN 1 {' '.join(cases)} ELSE 0 END"
        else:
            for known in (true, false):
                if known and known.rows:
                    candidates = f"SELECT * FROM ({candidates}) ANTI JOIN {known.sql} USING ({self.all})"
            if predicate.exclusive and true.rows:
                key = f"({column_list(self.key)}) IN (SELECT {column_list(self.key)} FROM {true.sql})"
                taken = key if self.key else "true"
                excluded = list(store.fetch(f"SELECT * FROM ({candidates}) WHERE {taken} ORDER BY ALL").values())
                candidates = f"SELECT * FROM ({candidates}) WHERE NOT {taken}"
        *columns, labels = store.fetch(f"SELECT *, ({label})::TINYINT AS label FROM ({candidates})").values()
        if len(labels) > self.deriver.limit:
            raise too_large(f"{len(labels):,}", self.deriver.limit)
        order = np.lexsort(columns[::-1])
        columns, labels = [column[order] for column in columns], labels[order]
        relation = store.upload([*columns, np.arange(self.first, self.first + len(labels), dtype=np.int32)])
        if true.rows and not labelled:
            relation.rows += store.number(f"INSERT INTO {relation.sql} SELECT *, {TRUE_ATOM} FROM {true.sql}")
        blocks = self._blocks(columns, labels, labelled) if predicate.exclusive else []
        if predicate.exactly_one and whole and not self.scopes and not labelled:
            self._check_choices(relation)
        priors = self._priors(relation, soft) if soft and not labelled else []
        return AtomSet(predicate, self.first, columns, relation, labels, blocks, priors, excluded)

    def check_closed(self) -> None:
        self.deriver.require([self.name])
        self._check_evidence(self.store.relations[self.name], self._given(FALSE_PREFIX))

    def _given(self, prefix: str) -> Relation | None:
        return self.store.evidence(prefix + self.name) if self.store.has_evidence(prefix + self.name) else None

    def _candidates(self) -> str:
        if self.scopes:
            self.deriver.require(name for scope in self.scopes for name in scope.reads)
            return f"SELECT DISTINCT * FROM ({self.deriver.rows(self.scopes)})"
        size = math.prod(len(self.store.symbols(type_name).domain) for type_name in self.predicate.types)
        if size > self.deriver.limit:
            raise too_large(f"{size:,}", self.deriver.limit)
        return self._product(range(self.arity))

    def _product(self, indices: Iterable[int]) -> str:
        tables = (f"{self.store.domain(self.predicate.types[index]).sql} d{index}(c{index})" for index in indices)
        return f"SELECT * FROM {', '.join(tables)}"

    def _check_evidence(self, true: Relation, false: Relation | None) -> None:
        if false and (both := self._examples(f"SELECT * FROM {true.sql} INTERSECT SELECT * FROM {false.sql}")):
            raise MlnError(f"the evidence has {both[0]} as both true and false")
        if self.predicate.exclusive and true.rows > 1:
            window = f"PARTITION BY {column_list(self.key)}" if self.key else ""
            rivals = f"SELECT * FROM {true.sql} QUALIFY count(*) OVER ({window}) > 1"
            if both := self._examples(rivals, column_list([*self.key, *self.predicate.exclusive])):
                raise MlnError(f"the evidence has both {both[0]} and {both[1]}, but at most one may be true")

    def _check_choices(self, relation: Relation) -> None:
        if not self.key:
            if not relation.rows:
                raise MlnError("exactly one of its atoms must be true, but the evidence leaves none")
            return
        empty = f"{self._product(self.key)} EXCEPT SELECT {column_list(self.key)} FROM {relation.sql}"
        found = self.store.fetch(f"SELECT * FROM ({empty}) ORDER BY ALL LIMIT 1")
        if len(found[f"c{self.key[0]}"]):
            types = self.predicate.types
            values = (self.store.symbols(types[index]).decode(found[f"c{index}"])[0] for index in self.key)
            raise MlnError(f"exactly one atom for {', '.join(map(str, values))} must be true, but none can be")

    def _examples(self, query: str, order: str = "ALL") -> list[str]:
        found = self.store.fetch(f"SELECT * FROM ({query}) ORDER BY {order} LIMIT 2")
        return atom_texts(self.store, self.name, found.values())

    def _blocks(self, columns: list[Array], labels: Array, labelled: bool) -> list[Array]:
        keys = [columns[index] for index in self.key] or [np.zeros(len(labels), np.int8)]
        order = np.lexsort(keys[::-1])
        opens = np.ones(len(order), bool)
        opens[1:] = np.any([key[order][1:] != key[order][:-1] for key in keys], axis=0)
        sizes = np.diff(np.append(np.flatnonzero(opens), len(order)))
        if labelled and self.predicate.exactly_one and len(order):
            # Where no value is given, one is true all the same: the block is unlabelled, not impossible.
            answered = np.add.reduceat(labels[order] != 0, np.flatnonzero(opens)) > 0
            labels[order[~np.repeat(answered, sizes)]] = UNLABELLED
        return [order + self.first, sizes]

    def _priors(self, relation: Relation, soft: Relation) -> list[Array]:
        last = f"c{self.arity}"
        query = f"SELECT a.{last} AS atom, s.{last} AS p FROM {relation.sql} a JOIN {soft.sql} s USING ({self.all})"
        atoms, probabilities = self.store.fetch(f"{query} WHERE a.{last} >= 0 ORDER BY ALL").values()
        if ((probabilities <= 0) | (probabilities >= 1)).any():
            raise MlnError("soft evidence needs probabilities strictly between 0 and 1")
        return [atoms, probabilities]
