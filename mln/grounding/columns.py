"""Evidence tables, whatever their form, as plain columns."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mln.errors import MlnError

Array = NDArray[Any]
FALSE_PREFIX, UNKNOWN_PREFIX, SOFT_PREFIX, DOMAIN_PREFIX = "!", "?", "~", "="


class Texts(NamedTuple):
    """Row `i` holds `texts[codes[i]]`. Every text is used."""

    codes: Array
    texts: list[str]

    @classmethod
    def of(cls, values: Sequence[str]) -> "Texts":
        index = {text: code for code, text in enumerate(dict.fromkeys(values))}
        return cls(np.fromiter(map(index.__getitem__, values), np.int32, len(values)), list(index))


Column = Texts | Array


class Columns(NamedTuple):
    """The table that `read_evidence` makes, which needs no Arrow."""

    columns: list[Column]


def row_count(column: Column) -> int:
    return len(column.codes if isinstance(column, Texts) else column)


def checked_tables(evidence: object) -> Mapping[str, Any]:
    if not isinstance(evidence, Mapping):
        advice = "mln.read_evidence(program, path) reads a file"
        raise MlnError(f"evidence maps predicates to their rows, and is no {type(evidence).__name__}: {advice}")
    return evidence


def columns_of(name: str, table: Any, arity: int) -> list[Column]:
    if isinstance(table, Columns):
        return table.columns
    if hasattr(table, "itertuples"):  # a pandas DataFrame, told without importing pandas
        table = table.itertuples(index=False, name=None)
    if hasattr(table, "schema"):
        if table.num_columns != arity:
            raise MlnError(f"the table for {name} has {table.num_columns} columns, but needs {arity}")
        return [_arrow_column(name, column) for column in table.columns]
    rows = list(table)
    for row in rows:
        if not isinstance(row, tuple | list) or len(row) != arity:
            raise MlnError(f"each row for {name} must be a tuple of {arity}, not {row!r}")
    return [_python_column(name, [row[index] for row in rows]) for index in range(arity)]


def _python_column(name: str, values: list[Any]) -> Column:
    kinds = set(map(type, values))
    if not all(issubclass(kind, str | int | float | np.integer | np.floating) for kind in kinds):
        raise MlnError(f"the evidence for {name} holds something that is neither text nor a number")
    if not values or any(issubclass(kind, str) for kind in kinds):
        if float in kinds and any(value != value for value in values):
            raise MlnError(f"the table for {name} has missing values")
        return Texts.of([str(value) for value in values])
    try:
        return np.array(values, np.float64 if any(issubclass(k, float | np.floating) for k in kinds) else np.int64)
    except OverflowError:
        raise MlnError(f"the evidence for {name} holds a number beyond 64 bits") from None


def _arrow_column(name: str, column: Any) -> Column:
    import pyarrow as pa

    if column.null_count:
        raise MlnError(f"the table for {name} has missing values")
    if not len(column):
        numeric = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        return column.to_numpy() if numeric else Texts.of([])
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return column.to_numpy()
    column = column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
    if "string" not in str(column.type.value_type):
        raise MlnError(f"the table for {name} has a column of {column.type.value_type}, not of text or numbers")
    codes = column.indices.to_numpy()
    used = np.zeros(len(column.dictionary), bool)
    used[codes] = True
    if used.all():
        return Texts(codes, column.dictionary.to_pylist())
    return Texts((np.cumsum(used, dtype=np.int32) - 1)[codes], column.dictionary.filter(used).to_pylist())
