"""The learned weights of one step, as a file beside the rules. `mln.weight_files` has the format."""

import csv
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mln.errors import MlnError
from mln.weight_files import FORMAT, read_weight_file
from personfacts.cache import digest
from personfacts.errors import UserError

Slot = tuple[str, tuple[str | int | float, ...]]


def short_digest(text: str) -> str:
    return digest(text)[:10]


def name_digest(name: str) -> str:
    return short_digest(" ".join(name.casefold().split()))


@dataclass(frozen=True)
class Weights:
    """`texts` has the digest of every rule that took part in the fit, also of those left with no weight but zero."""

    values: Mapping[Slot, float] = field(default_factory=dict)
    texts: Mapping[str, str] = field(default_factory=dict)
    names: frozenset[str] = frozenset()
    threshold: float = 0.5

    def learned_from(self, name: str) -> bool:
        return name_digest(name) in self.names

    def names_besides(self, names: Iterable[str]) -> int:
        """How many other names they were learned from."""
        return len(self.names.difference(map(name_digest, names)))


def read_weights(path: Path) -> Weights:
    """With no file there are no learned weights."""
    if not path.exists():
        return Weights()
    try:
        stored = read_weight_file(path)
    except MlnError as error:
        raise UserError(f"{error}\n`personfacts learn` writes this file.") from None
    return Weights(stored.values, stored.texts, frozenset(stored.names), stored.threshold)


def write_weights(path: Path, weights: Weights) -> None:
    rows: list[tuple[object, ...]] = [("@format", FORMAT), ("@threshold", weights.threshold)]
    rows += (("@name", name) for name in sorted(weights.names))
    rows += (("@text", *text) for text in sorted(weights.texts.items()))
    rows += ((rule, value, *constants) for (rule, constants), value in sorted(weights.values.items()))
    partial = path.with_suffix(".partial")
    with partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, dialect="excel-tab", lineterminator="\n").writerows(rows)
    os.replace(partial, path)
