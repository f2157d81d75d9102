"""The attribute measure as tables: overall, by attribute and by name."""

from collections.abc import Collection, Mapping

from personfacts.evaluation.sections import Cell, Section
from personfacts.scoring.attributes import AttributeScores, Counts
from personfacts.scoring.bootstrap import interval

_COLUMNS = ("values", "precision", "recall", "F")


def attribute_sections(scores: AttributeScores, method: str, parts: Mapping[str, Collection[str]]) -> list[Section]:
    """`parts` names sets of names that also get a row of their own."""
    overall = [_with_interval("all values", scores.by_name)]
    overall += [
        _with_interval(part, {n: c for n, c in scores.by_name.items() if n in names}) for part, names in parts.items()
    ]
    overall.append(["mean over names", None, *(100 * measure for measure in scores.macro), None, None])
    by_attribute = [counts_row(*item) for item in scores.by_attribute.items()]
    by_name = [counts_row(*item) for item in scores.by_name.items()]
    return [
        Section("attributes", "Attributes", method, ("scope", *_COLUMNS, "F low", "F high"), overall),
        Section("by_attribute", "By attribute", "", ("attribute", *_COLUMNS), by_attribute),
        Section("by_name", "By name", "", ("name", *_COLUMNS), by_name),
    ]


def counts_row(label: str, counts: Counts) -> list[Cell]:
    return [label, counts.expected, 100 * counts.precision, 100 * counts.recall, 100 * counts.f]


def _with_interval(label: str, by_name: Mapping[str, Counts]) -> list[Cell]:
    spread = interval(by_name)
    return [*counts_row(label, sum(by_name.values(), Counts())), 100 * spread.low, 100 * spread.high]
