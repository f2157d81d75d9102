"""Joins the evidence of many pages into one table for each predicate."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from personfacts.analysis import Analysed

PLACES = ("token", "mention")


def batch_tables(pages: Sequence[Analysed], types: Mapping[str, Sequence[str]]) -> dict[str, pa.Table]:
    """`types` gives the argument types of the predicates wanted. Token and mention ids become unique in the batch."""
    parts: defaultdict[str, list[tuple[tuple[Any, ...], ...]]] = defaultdict(list)
    bases: defaultdict[str, list[int]] = defaultdict(list)
    base = 0
    for page in pages:
        for predicate, columns in page.tables.items():
            if predicate in types:
                parts[predicate].append(columns)
                bases[predicate].append(base)
        base += page.places
    tables = {}
    for predicate, pieces in parts.items():
        offsets = np.repeat(bases[predicate], [len(columns[0]) for columns in pieces])
        arrays = []
        for kind, column in zip(types[predicate], zip(*pieces, strict=True), strict=True):
            values = chain.from_iterable(column)
            arrays.append(
                np.fromiter(values, np.int64, len(offsets)) + offsets if kind in PLACES else pa.array(list(values))
            )
        tables[predicate] = pa.table(arrays, names=[f"c{number}" for number in range(len(arrays))])
    return tables
