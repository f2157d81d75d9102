"""Learned weights kept beside rule files, in `*.weights.tsv`: a rule's name, a weight and its template's constants."""

import csv
import io
import math
from pathlib import Path

from mln.errors import MlnError, Problem
from mln.syntax.program import Program, SlotKey
from mln.syntax.source import read_text

FORMAT = "1"


def weight_files(program: Program) -> list[Path]:
    """Those in the folders of the rules that have no written weight."""
    folders = {Path(rule.position.file).parent for rule in program.rules if rule.weight is None}
    return sorted(path for folder in folders for path in folder.glob("*.weights.tsv"))


def read_weights(paths: list[Path]) -> dict[SlotKey, float]:
    """Constants stay text. Rows that start with `@` are notes; `@text RULE` says that a rule was fitted."""
    weights: dict[SlotKey, float] = {}
    for path in paths:
        rows = csv.reader(io.StringIO(read_text(path), newline=""), dialect="excel-tab")
        try:
            for row in rows:
                while row and not row[-1]:  # a spreadsheet pads every row to the longest
                    row.pop()
                match row:
                    case ["@format", version] if version != FORMAT:
                        raise MlnError(Problem("this was written by a later release: upgrade to read it", str(path)))
                    case ["@text", name, *_]:
                        weights.setdefault((name, ()), 0.0)
                    case [name, weight, *constants] if name[:1] != "@" and math.isfinite(float(weight)):
                        weights[name, tuple(constants)] = float(weight)
                    case [name, *_] if name[:1] != "@":
                        raise ValueError
        except (ValueError, csv.Error):
            raise MlnError(Problem("expected a rule's name, a tab and a weight", str(path), rows.line_num)) from None
    return weights
