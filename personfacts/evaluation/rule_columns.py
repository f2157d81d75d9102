"""The cells that describe a rule in a table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from mln.syntax.program import Rule
from personfacts.evaluation.sections import Cell
from personfacts.weights import Weights


def place_of(rule: Rule) -> str:
    return f"{Path(rule.position.file).name}:{rule.position.line}"


def weight_cells(rules: Iterable[Rule], fits: Sequence[Weights]) -> Mapping[str, tuple[Cell, Cell]]:
    """Each rule's weight, or else the number of weights that it has as a template."""
    learned = defaultdict(list)
    for fit in fits:
        for (name, _), value in fit.values.items():
            learned[name].append(value)

    def cells(rule: Rule) -> tuple[Cell, Cell]:
        if rule.weight is not None:
            return "hard" if rule.hard else float(rule.weight), None
        if rule.template_variables:
            return None, round(len(learned[rule.name]) / len(fits))
        return fmean(learned[rule.name] or [0.0]), None

    return {rule.name: cells(rule) for rule in rules}
