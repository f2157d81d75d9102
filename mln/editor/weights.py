"""Learned weights kept beside rule files, in `*.weights.tsv`: a rule's name, a weight and its template's constants."""

import csv
import io
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from mln.errors import MlnError
from mln.syntax.program import Rule
from mln.syntax.source import read_text

_SHOWN = 8


def describe_weight(rule: Rule) -> str:
    if rule.weight is not None:
        return "hard" if rule.hard else f"weight {rule.weight:g} (written)"
    learned = sorted(_learned(Path(rule.position.file).parent)[rule.name], key=lambda row: -abs(row[0]))
    if not learned:
        return "no weight yet"
    if not rule.template_variables:
        return f"weight {learned[0][0]:g} (learned)"
    lines = (f"  {weight:+g}  {', '.join(constants)}" for weight, constants in learned[:_SHOWN])
    return "\n".join([f"{len(learned):,} learned weights by {', '.join(rule.template_variables)}; largest:", *lines])


def _learned(folder: Path) -> dict[str, list[tuple[float, list[str]]]]:
    """A hover is no place to complain, so rows that are not weights are passed over."""
    found = defaultdict(list)
    for path in sorted(folder.glob("*.weights.tsv")):
        with suppress(MlnError, csv.Error):
            for row in csv.reader(io.StringIO(read_text(path), newline=""), dialect="excel-tab"):
                with suppress(ValueError, IndexError):
                    found[row[0]].append((float(row[1]), [cell for cell in row[2:] if cell]))
    return found
