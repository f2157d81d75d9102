"""Ground clauses, as arrays of atom ids, to factors: drops what the evidence decides, and repeats under `@once`."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mln.grounding.clauses import Literal
from mln.grounding.columns import Array
from mln.grounding.joins import FALSE_ATOM, TRUE_ATOM


class Factors(NamedTuple):
    """Factor `f` came from binding `rows[f]`. `broken` are the bindings that the evidence makes false."""

    rows: Array
    clause_counts: Array
    literal_counts: Array
    literals: Array
    broken: Array

    def where(self, kept: Array) -> "Factors":
        clauses = np.repeat(kept, self.clause_counts)
        literals = self.literals[np.repeat(clauses, self.literal_counts)]
        return Factors(self.rows[kept], self.clause_counts[kept], self.literal_counts[clauses], literals, self.broken)


def one_clause_each(literals: Sequence[Literal], ids: Sequence[Array]) -> Factors:
    """The common case, without sorting: each binding is one clause, which no literal satisfies yet."""
    codes = [2 * column + literal.negated for literal, column in zip(literals, ids, strict=True)]
    useful = np.ones(len(codes[0]), bool)
    for first, second in combinations(range(len(literals)), 2):
        if literals[first].atom.predicate == literals[second].atom.predicate:
            same = (ids[first] == ids[second]) & (ids[first] >= 0)
            if literals[first].negated == literals[second].negated:
                codes[second][same] = -1
            else:
                useful &= ~same
    present = [(column >= 0) & useful for column in codes]
    counts = sum(present, np.zeros(len(useful), np.int16))
    rows = np.flatnonzero(counts).astype(np.int32)
    flat = np.stack(codes, axis=1)[np.stack(present, axis=1)]
    return Factors(rows, np.broadcast_to(1, len(rows)), counts[rows], flat, np.flatnonzero(useful & (counts == 0)))


class ClauseCollector:
    """The general case: clauses for any bindings in any order, and their literals likewise."""

    def __init__(self) -> None:
        self._owners: list[Array] = [np.empty(0, np.int64)]
        self._satisfied: list[Array] = [np.empty(0, np.int64)]
        self._entries: list[Array] = [np.empty(0, np.int64)]
        self.size = 0

    def add_clauses(self, rows: Array) -> Array:
        """One clause for each of these bindings. Returns their numbers."""
        first = sum(map(len, self._owners))
        self._owners.append(rows)
        return np.arange(first, first + len(rows))

    def add_literal(self, clauses: Array, ids: Array, negated: bool) -> None:
        self._satisfied.append(clauses[ids == (FALSE_ATOM if negated else TRUE_ATOM)])
        unknown = ids >= 0
        self._entries.append(clauses[unknown] << 32 | (2 * ids[unknown] + negated))
        self.size += len(self._entries[-1])

    def factors(self, binding_count: int) -> Factors:
        owners = np.concatenate(self._owners)
        order = np.argsort(owners, kind="stable")
        rank = np.empty_like(order)
        rank[order] = np.arange(len(order))
        entries = np.concatenate(self._entries)
        entries = np.sort(rank[entries >> 32] << 32 | entries & 0xFFFFFFFF)
        entries = entries[np.diff(entries, prepend=-1) != 0]
        owners, clauses = owners[order], entries >> 32
        kept = np.ones(len(owners), bool)
        kept[rank[np.concatenate(self._satisfied)]] = False
        kept[clauses[1:][entries[1:] == entries[:-1] ^ 1]] = False
        counts = np.bincount(clauses, minlength=len(owners))
        broken = np.zeros(binding_count, bool)
        broken[owners[kept & (counts == 0)]] = True
        kept &= ~broken[owners]
        clause_counts = np.bincount(owners[kept], minlength=binding_count)
        rows = np.flatnonzero(clause_counts)
        literals = (entries[kept[clauses]] & 0xFFFFFFFF).astype(np.int32)
        return Factors(rows, clause_counts[rows], counts[kept], literals, np.flatnonzero(broken))


def fingerprints(factors: Factors) -> Array:
    """64 bits for each factor that depend only on its set of clauses, each as a set of literals."""
    clauses = _mix(np.add.reduceat(_mix(factors.literals.astype(np.uint64)), _starts(factors.literal_counts)))
    if len(clauses) == len(factors.rows):
        return clauses
    owners = np.repeat(np.arange(len(factors.rows)), factors.clause_counts)
    clauses = clauses[np.lexsort((clauses, owners))]
    clauses[1:][(clauses[1:] == clauses[:-1]) & (owners[1:] == owners[:-1])] = 0
    return np.add.reduceat(clauses, _starts(factors.clause_counts))


def group_rows(columns: Sequence[Array]) -> tuple[Array, Array]:
    """For each distinct row, in sorted order, one place where it stands; and for each row, its group."""
    key, size = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        if column.dtype != np.int32 or column.min(initial=0) < 0:
            column = np.unique(column, return_inverse=True)[1]
        if size >= 2**31:
            key, size = np.unique(key, return_inverse=True)[1], len(key)
        width = int(column.max(initial=0)) + 1
        key, size = key * width + column, size * width
    if size > 8 * len(key):
        groups = np.unique(key, return_inverse=True)[1]
    else:
        used = np.zeros(size, bool)
        used[key] = True
        groups = (np.cumsum(used) - 1)[key]
    places = np.empty(groups.max(initial=-1) + 1, np.int64)
    places[groups] = np.arange(len(groups))
    return places, groups


def _starts(counts: Array) -> Array:
    return np.cumsum(counts) - counts


def _mix(values: Array) -> Array:
    """The finaliser of SplitMix64."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
