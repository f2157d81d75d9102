"""The baselines for a categorical attribute that need no training."""

from collections.abc import Callable, Iterator

import numpy as np

from nlp.evidence.keywords import Use
from nlp.given_names import female_log_odds
from personfacts.population.graph import name_parts
from personfacts.population.rows import GENDER, Row
from personfacts.scoring.categories import Classes
from personfacts.training.population import PopulationTraining


def simple_baselines(training: PopulationTraining, attribute: str, commonest: int) -> Iterator[tuple[str, Classes]]:
    """Each one's name and its class for every person. A tie goes to the `commonest` class."""
    values, lexicon = training.categories.values[attribute], training.categories.lexicon

    def by(votes: Callable[[Row, str], float]) -> Classes:
        table = np.array([[votes(row, value) for value in values] for row in training.rows], float)
        return np.where(table[:, commonest] == table.max(axis=1), commonest, table.argmax(axis=1))

    yield "rule: most keywords", by(lambda row, value: row.uses.get(Use(attribute, value, "anywhere"), 0))
    if attribute == GENDER:
        yield "name list", by(lambda row, value: f"{value}-name" in lexicon.lists_of(_first_name(row), any_case=True))
        yield "name records", by(lambda row, value: (value == "female") * (female_log_odds(_first_name(row)) or 0))


def _first_name(row: Row) -> str:
    return name_parts(row.name)[0][1].replace("-", "")
