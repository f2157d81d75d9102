"""The DuckDB connection and its tables. Only numbers and names made here ever become SQL text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from threading import TIMEOUT_MAX, Timer
from typing import Any

import duckdb
import numpy as np

from mln.errors import MlnError, Problem
from mln.grounding.columns import (
    DOMAIN_PREFIX,
    FALSE_PREFIX,
    SOFT_PREFIX,
    UNKNOWN_PREFIX,
    Array,
    Column,
    columns_of,
    row_count,
)
from mln.grounding.symbols import Symbols
from mln.syntax.program import Program
from mln.syntax.tree import Value

OUT_OF_TIME = "out-of-time"
_SAMPLE = 2_000
_SQL_TYPES = {np.int32: "INTEGER", np.int64: "BIGINT", np.float64: "DOUBLE"}


@dataclass
class Relation:
    """A table of distinct rows, with columns `c0`, `c1`, ..."""

    sql: str
    arity: int
    rows: int
    distinct: tuple[list[float], list[float]] | None = None  # see `Store.distinct_counts`


def column_list(indices: Iterable[int]) -> str:
    return ", ".join(f"c{index}" for index in indices)


class Store:
    """Evidence is interned and loaded when first used. `relations` holds the finished table of each predicate."""

    def __init__(self, program: Program, evidence: Mapping[str, Any], threads: int) -> None:
        self.program = program
        self.relations: dict[str, Relation] = {}
        self._given: dict[str, list[list[Column]]] = defaultdict(list)
        self.signatures = {name: predicate.types for name, predicate in program.predicates.items()}
        for key, table in (*evidence.items(), *program.facts.items()):
            if predicate := program.predicates.get(key.lstrip(FALSE_PREFIX + UNKNOWN_PREFIX + SOFT_PREFIX)):
                self.signatures[key] = predicate.types + (("float",) if key.startswith(SOFT_PREFIX) else ())
            elif key.startswith(DOMAIN_PREFIX):
                self.signatures[key] = (key.lstrip(DOMAIN_PREFIX),)
            if key in self.signatures:
                self._given[key].append(columns_of(key, table, len(self.signatures[key])))
        self._symbols: dict[str, Symbols] = {}
        self._domains: dict[str, Relation] = {}
        self._numbers = count()
        settings: dict[str, Any] = {"threads": threads, "temp_directory": ""}
        settings |= {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        # Otherwise a look-up may build its hash table from the many bindings, not from the few atoms.
        settings["disabled_optimizers"] = "build_side_probe_side"
        self.connection = duckdb.connect(config=settings)
        self.connection.execute("SET enable_progress_bar = false")
        self._timer: Timer | None = None
        self._expired = False

    def stop_after(self, seconds: float) -> None:
        """Then the running query and all later ones fail."""
        self._timer = Timer(min(seconds, TIMEOUT_MAX), self._expire)
        self._timer.daemon = True
        self._timer.start()

    def _expire(self) -> None:
        self._expired = True
        self.connection.interrupt()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()
        self.connection.close()

    def has_evidence(self, key: str) -> bool:
        return any(row_count(columns[0]) for columns in self._given.get(key, ()))

    def symbols(self, type_name: str) -> Symbols:
        if type_name not in self._symbols:
            columns = [
                column
                for key, tables in self._given.items()
                for table in tables
                for column, column_type in zip(table, self.signatures[key], strict=True)
                if column_type == type_name
            ]
            written, compared = self.program.constants.get(type_name, ()), self.program.compared.get(type_name, ())
            self._symbols[type_name] = Symbols(type_name, columns, written, compared)
        return self._symbols[type_name]

    def literal(self, type_name: str, value: Value) -> str:
        code = self.symbols(type_name).code(value)
        return "NULL" if code is None else number_sql(code)

    def sql_type(self, type_name: str) -> str:
        return _SQL_TYPES[self.symbols(type_name).dtype]

    def domain(self, type_name: str) -> Relation:
        if type_name not in self._domains:
            self._domains[type_name] = self.upload([self.symbols(type_name).domain])
        return self._domains[type_name]

    def evidence(self, key: str) -> Relation:
        """A new table of the rows given under this key."""
        arrays = []
        for index, type_name in enumerate(self.signatures[key]):
            symbols = self.symbols(type_name)
            pieces = [symbols.encode(table[index]) for table in self._given.get(key, ())]
            arrays.append(pieces[0] if len(pieces) == 1 else np.concatenate([np.empty(0, symbols.dtype), *pieces]))
        return self.upload(arrays, distinct=_may_repeat(arrays))

    def upload(self, arrays: Sequence[Array], distinct: bool = False) -> Relation:
        # Joins over a real table are many times faster than over a view of the arrays.
        with self._running():
            self.connection.register("given", {f"c{index}": array for index, array in enumerate(arrays)})
        return self.create(f"SELECT {'DISTINCT' if distinct else ''} * FROM given", len(arrays))

    def create(self, query: str, arity: int) -> Relation:
        name = f"t{next(self._numbers)}"
        return Relation(name, arity, self.number(f"CREATE TABLE {name} AS {query}"))

    def drop(self, *relations: Relation) -> None:
        for relation in relations:
            self.fetch(f"DROP TABLE {relation.sql}")

    def fetch(self, query: str) -> dict[str, Array]:
        with self._running():
            found: Any = self.connection.execute(query).fetchnumpy()
        return found

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Turns what can stop a query into the engine's own errors."""
        if self._expired:
            raise _out_of_time()
        try:
            yield
        except (duckdb.OutOfRangeException, duckdb.ConversionException):
            raise MlnError("a computed number is too large for its type") from None
        except duckdb.OutOfMemoryException:
            raise MlnError("there is not enough memory for this join") from None
        except (RuntimeError, duckdb.Error) as error:
            if self._expired:
                raise _out_of_time() from None
            if isinstance(error, RuntimeError) and "interrupted" in str(error):
                raise KeyboardInterrupt from None
            raise

    def number(self, query: str) -> int:
        return int(next(iter(self.fetch(query).values()))[0])

    def distinct_counts(self, relation: Relation) -> tuple[list[float], list[float]]:
        """For each column, about how many values it has; and how many equally common ones would join as often."""
        if not relation.distinct:
            counts = ", ".join(f"approx_count_distinct(c{index}) AS c{index}" for index in range(relation.arity))
            plain = [max(float(found[0]), 1) for found in self.fetch(f"SELECT {counts} FROM {relation.sql}").values()]
            sample = self.fetch(f"SELECT * FROM {relation.sql} WHERE rowid % {relation.rows // _SAMPLE | 1} = 0")
            effective = []
            for column, distinct in zip(sample.values(), plain, strict=True):
                repeats = np.unique(column, return_counts=True)[1]
                pairs = float(repeats @ (repeats - 1))
                effective.append(min(distinct, len(column) * (len(column) - 1) / pairs) if pairs else distinct)
            relation.distinct = (plain, effective)
        return relation.distinct

    def to_arrow(self, columns: Iterable[Array], types: Iterable[str], names: Iterable[str]) -> Any:
        import pyarrow as pa

        arrays = [self.symbols(type_name).to_arrow(codes) for codes, type_name in zip(columns, types, strict=True)]
        return pa.table(arrays, names=list(names))


def _out_of_time() -> MlnError:
    advice = "narrow this with evidence or a scope, or allow more time"
    return MlnError(Problem(f"the time ran out in grounding, before any answer: {advice}", code=OUT_OF_TIME))


def number_sql(number: int | float) -> str:
    return f"({float(number):.17e})" if isinstance(number, float) else f"({int(number)})"


def _may_repeat(arrays: Sequence[Array]) -> bool:
    """Sorting a hash of each row costs far less than DISTINCT, and most evidence has no repeats."""
    hashes = np.zeros(len(arrays[0]), np.uint64)
    for array in arrays:
        hashes += (array + 0.0).view(np.uint64) if array.dtype.kind == "f" else array.astype(np.uint64)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    hashes.sort()
    return bool((hashes[1:] == hashes[:-1]).any())
