"""Baselines that were measured once. Each stands beside the gold it was measured on, known by corpus and size."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from personfacts.corpora import Corpus
from personfacts.evaluation.sections import Cell, Section


class Recorded(NamedTuple):
    """It follows the first row of `table` that has the cells of `beside`."""

    corpora: tuple[str, ...]
    table: str
    beside: Mapping[str, Cell]
    label: str
    figures: Mapping[str, Cell]
    credit: str


_WEPS = ("weps1", "weps2")
_ATTRIBUTES = (
    "The baseline was measured once, on 12 of the WePS-2 training names of Artiles, Gonzalo and Sekine: spaCy's "
    "entities and noun chunks near the name, with logistic regression, in 4 folds by name."
)
_CLUSTERS = "TF-IDF with single link was measured once, at its best cut, on these names of Artiles, Gonzalo and Sekine."
_GENDER = "The baseline was measured once on AMiner's data: logistic regression on pronouns and the first name."
_EMAIL = 'The row "baseline" is a separate version of the prefix rule, measured once on these addresses from AMiner.'
_SIZE = {"values": 3927}

RECORDED = [
    Recorded(_WEPS, "attributes", _SIZE, "baseline", {"precision": 40.5, "recall": 27.6, "F": 32.8}, _ATTRIBUTES),
    Recorded(_WEPS, "probabilities", _SIZE, "baseline", {"candidate recall": 75.0}, ""),
    Recorded(_WEPS, "clusters", {"names": 11}, "baseline: TF-IDF", {"F0.5": 0.778}, _CLUSTERS),
    Recorded(_WEPS, "clusters", {"names": 35}, "baseline: TF-IDF", {"F0.5": 0.845}, _CLUSTERS),
    Recorded(("scholars",), "gender", {"split": "dev", "people": 1587}, "dev, baseline", {"macro-F1": 84.9}, _GENDER),
    Recorded(("scholars",), "gender", {"split": "test", "people": 761}, "test, baseline", {"macro-F1": 88.8}, _GENDER),
    Recorded(("scholars",), "email", {"method": "MagicFG"}, "baseline", {"F": 75.7}, _EMAIL),
]


def with_baselines(sections: Iterable[Section], corpus: Corpus | None) -> list[Section]:
    by_key = {section.key: section for section in sections}
    for baseline in RECORDED:
        if corpus and corpus.name in baseline.corpora and baseline.table in by_key:
            by_key[baseline.table] = _with_row(by_key[baseline.table], baseline)
    return list(by_key.values())


def _with_row(section: Section, baseline: Recorded) -> Section:
    for number, row in enumerate(section.records(), 1):
        if baseline.beside.items() <= row.items():
            cells = {**baseline.beside, **baseline.figures, section.columns[0]: baseline.label}
            rows = [*section.rows[:number], list(map(cells.get, section.columns)), *section.rows[number:]]
            method = section.method if baseline.credit in section.method else f"{section.method} {baseline.credit}"
            return replace(section, method=method, rows=rows)
    return section
