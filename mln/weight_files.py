"""Learned weights kept beside rule files, in `*.weights.tsv`.

@format     1
@threshold  0.28                            the probability from which an atom is reported
@name       DIGEST                          a name they were learned from, so never to be scored with them
@text       RULE    DIGEST                  a rule that was fitted, and its text at the time
RULE        WEIGHT  CONSTANT...             with the constants of a template
"""

import csv
import io
import unicodedata
from dataclasses import dataclass, field
from math import isfinite
from pathlib import Path

from mln.errors import MlnError, Problem
from mln.syntax.program import Program, SlotKey
from mln.syntax.source import read_text

FORMAT = 1


@dataclass
class WeightFile:
    """Constants stay text."""

    values: dict[SlotKey, float] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    threshold: float = 0.5


def weight_files(program: Program) -> list[Path]:
    """Those in the folders of the rules that have no written weight."""
    folders = {Path(rule.position.file).parent for rule in program.rules if rule.weight is None}
    return sorted(path for folder in folders for path in folder.glob("*.weights.tsv"))


def read_weights(paths: list[Path]) -> dict[SlotKey, float]:
    """A rule that was fitted and has no row weighs zero."""
    weights: dict[SlotKey, float] = {}
    for stored in map(read_weight_file, paths):
        weights = {(name, ()): 0.0 for name in stored.texts} | weights | stored.values
    return weights


def read_weight_file(path: Path) -> WeightFile:
    stored = WeightFile()
    rows = csv.reader(io.StringIO(unicodedata.normalize("NFC", read_text(path)), newline=""), dialect="excel-tab")
    try:
        for cells in rows:
            row = [cell.strip(" ") for cell in cells]
            while row and not row[-1]:  # a spreadsheet pads every row to the longest
                row.pop()
            match row:
                case ["@format", version] if int(version) > FORMAT:
                    raise MlnError(Problem("this was written by a later release: upgrade to read it", str(path)))
                case [] | ["@format", _]:
                    continue
                case ["@threshold", probability] if 0 <= float(probability) <= 1:
                    stored.threshold = float(probability)
                case ["@name", name]:
                    stored.names.add(name)
                case ["@text", rule, text]:
                    stored.texts[rule] = text
                case [rule, weight, *constants] if isfinite(float(weight)) and not rule.startswith("@"):
                    stored.values[rule, tuple(constants)] = float(weight)
                case _:
                    raise ValueError
    except (ValueError, csv.Error):
        message = "expected a rule's name, a tab and its weight, such as 1.25"
        raise MlnError(Problem(message, str(path), rows.line_num)) from None
    return stored
