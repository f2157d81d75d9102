"""The constants of one type, and the numbers that stand for them in the database."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np

from mln.errors import MlnError
from mln.grounding.columns import Array, Column, Texts, row_count
from mln.syntax.tree import NUMERIC_TYPES, Value

_ROOMY_INT32 = 2**30


class Symbols:
    """Numbers stand for themselves, and a text for its rank, so codes sort as their constants do."""

    def __init__(self, name: str, columns: list[Column], written: Collection[Value], compared: Collection[Value]):
        self.name = name
        self._columns = filled = [column for column in columns if row_count(column)]
        self._written = written
        constants = [*written, *compared]
        self.is_text = any(isinstance(item, str | Texts) for item in (*filled, *constants))
        if self.is_text and name in NUMERIC_TYPES:
            raise MlnError(f"an argument of type {name} has text for evidence")
        numbers = [column for column in columns if not isinstance(column, Texts)]
        self.is_text |= not (numbers or constants or name in NUMERIC_TYPES)
        self.texts: list[str] = []
        self.dtype: Any = np.int32
        if self.is_text:
            texts = set(map(str, constants))
            for column in filled:
                texts.update(_as_texts(column).texts)
            self.texts = sorted(texts)
            return
        numbers = [column for column in (*numbers, np.array(list(written))) if len(column)]
        if not all(np.isfinite(column).all() for column in numbers if column.dtype.kind == "f"):
            raise MlnError(f"an argument of type {name} is given a number that is not finite")
        fractions = any(column.dtype.kind == "f" and (column % 1).any() for column in numbers)
        if fractions and name == "int":
            raise MlnError("an argument of type int has fractions for evidence: declare it float")
        if fractions or name == "float":
            self.dtype = np.float64
        elif name == "int" or any(column.max() > _ROOMY_INT32 or column.min() < -_ROOMY_INT32 for column in numbers):
            self.dtype = np.int64

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {text: code for code, text in enumerate(self.texts)}

    @cached_property
    def _objects(self) -> Array:
        return np.array(self.texts, dtype=object)

    @cached_property
    def _arrow(self) -> Any:
        import pyarrow as pa

        return pa.array(self.texts, pa.string())

    @cached_property
    def domain(self) -> Array:
        if self.is_text:
            return np.arange(len(self.texts), dtype=self.dtype)
        written = np.array(list(self._written), self.dtype)
        return np.unique(np.concatenate([written, *map(self.encode, self._columns)]))

    def code(self, value: Value) -> int | float | None:
        """None for a constant that this type cannot hold."""
        if self.is_text:
            return self._codes.get(str(value))
        return None if isinstance(value, str) else value

    def encode(self, column: Column) -> Array:
        if self.is_text:
            codes, texts = _as_texts(column)
            return np.fromiter(map(self._codes.__getitem__, texts), np.int32, len(texts))[codes]
        return np.ascontiguousarray(column.codes if isinstance(column, Texts) else column, self.dtype)

    def decode(self, codes: Array) -> list[Value]:
        return (self._objects[codes] if self.is_text else codes).tolist()

    def to_arrow(self, codes: Array) -> Any:
        import pyarrow as pa

        if self.is_text:
            return self._arrow.take(codes)
        return pa.array(codes.astype(np.float64 if self.dtype == np.float64 else np.int64))


def _as_texts(column: Column) -> Texts:
    if isinstance(column, Texts):
        return column
    values, codes = np.unique(column, return_inverse=True)
    return Texts(codes, list(map(str, values.tolist())))
