"""The learned weights of one step, as a tab-separated file beside the rules.

@format     1
@threshold  0.28                            the probability from which a fact is reported
@name       DIGEST                          a name they were learned from, so never to be scored with them
@text       RULE    DIGEST                  the rule's text at the time
RULE        WEIGHT  CONSTANT...             with the constants of a template
"""

import csv
import io
import os
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import isfinite
from pathlib import Path

from personfacts.cache import digest
from personfacts.errors import UserError

FORMAT = 1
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
    from w3lib.encoding import html_to_unicode

    values: dict[Slot, float] = {}
    texts, names, threshold = {}, set(), 0.5
    rows = csv.reader(io.StringIO(html_to_unicode(None, path.read_bytes())[1], newline=""), dialect="excel-tab")
    try:
        for cells in rows:
            row = [unicodedata.normalize("NFC", cell.strip(" ")) for cell in cells]
            # A spreadsheet pads every row to the longest.
            while row and not row[-1]:
                row.pop()
            match row:
                case []:
                    continue
                case ["@format", version] if int(version) > FORMAT:
                    raise UserError(f"{path} was written by a later release of personfacts. Upgrade to read it.")
                case ["@format", _]:
                    continue
                case ["@threshold", probability] if 0 <= float(probability) <= 1:
                    threshold = float(probability)
                case ["@name", name]:
                    names.add(name)
                case ["@text", rule, text]:
                    texts[rule] = text
                case [rule, weight, *constants] if isfinite(float(weight)) and not rule.startswith("@"):
                    values[rule, tuple(constants)] = float(weight)
                case _:
                    raise ValueError
    except (ValueError, csv.Error):
        raise UserError(
            f"{path}, line {rows.line_num}: expected a rule's name, a tab and its weight, such as 1.25. "
            "Correct the line, or write the file again with `personfacts learn`."
        ) from None
    return Weights(values, texts, frozenset(names), threshold)


def write_weights(path: Path, weights: Weights) -> None:
    rows: list[tuple[object, ...]] = [("@format", FORMAT), ("@threshold", weights.threshold)]
    rows += (("@name", name) for name in sorted(weights.names))
    rows += (("@text", *text) for text in sorted(weights.texts.items()))
    rows += ((rule, value, *constants) for (rule, constants), value in sorted(weights.values.items()))
    partial = path.with_suffix(".partial")
    with partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, dialect="excel-tab", lineterminator="\n").writerows(rows)
    os.replace(partial, path)
