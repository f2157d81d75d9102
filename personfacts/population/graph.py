"""The one graph over all people: its evidence, its ground network and what inference makes of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mln
from mln.explanation import contributions
from mln.inference import marginals
from nlp.given_names import female_log_odds
from personfacts.attributes import reasons_for
from personfacts.model import Fact
from personfacts.population.rows import GENDER, Categories, Row, parsed_name
from personfacts.weights import Slot

# No value is reported below this probability, whatever the threshold for facts.
SURE = 0.9
CIRCLE = 6
_DIGITS = 4


@dataclass(frozen=True)
class Graph:
    """Atom `i` says that `rows[person[i]]` has `value[i]` for `attribute[i]`; `attested[i]`, that their text does."""

    rows: Sequence[Row]
    grounding: "mln.Grounding"
    person: NDArray[np.int64]
    attribute: NDArray[Any]
    value: NDArray[Any]
    attested: NDArray[np.bool_]

    def probabilities(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return marginals(self.grounding.network, weights, "bp").probabilities.round(_DIGITS)

    def reported(self, probabilities: NDArray[np.float64], threshold: float | None = None) -> NDArray[np.bool_]:
        return self.attested & (probabilities >= max(SURE, threshold or 0.0))

    def runner_up(self, atom: int, probabilities: NDArray[np.float64], values: int) -> int:
        """The likeliest of the person's other values, whose atoms lie next to this one; itself if there is none."""
        near = range(max(atom - values + 1, 0), min(atom + values, len(self.person)))
        same = (self.person[atom], self.attribute[atom])
        rivals = [other for other in near if other != atom and (self.person[other], self.attribute[other]) == same]
        return max(rivals, key=lambda other: probabilities[other], default=atom)


def build_graph(rows: Sequence[Row], categories: Categories, only_slots: Collection[Slot] | None = None) -> Graph:
    with mln.Database(categories.step.program, _evidence(rows, categories)) as database:
        grounding = database.ground(["Category"], only_slots=only_slots)
        attested = set(zip(*(column.to_pylist() for column in database.table("Attested").columns), strict=True))
    person, attribute, value, _ = (column.to_pylist() for column in grounding.atoms["Category"].columns)
    is_attested = np.array([atom in attested for atom in zip(person, attribute, value, strict=True)], bool)
    return Graph(
        rows, grounding, np.array(person, np.int64), np.array(attribute, object), np.array(value, object), is_attested
    )


def infer_categories(
    rows: Sequence[Row], categories: Categories, threshold: float | None
) -> Iterator[tuple[int, Fact]]:
    """The values that are sure enough to report, each with the number of its row."""
    graph = build_graph(rows, categories, categories.step.weights.values)
    weights = graph.grounding.weights(categories.step.weights.values)
    probabilities = graph.probabilities(weights)
    shares = contributions(graph.grounding.network, weights, probabilities)
    for atom in np.flatnonzero(graph.reported(probabilities, threshold)).tolist():
        number, attribute, value = int(graph.person[atom]), graph.attribute[atom], graph.value[atom]
        row, own = rows[number], shares.of(atom)
        # A rule that argues for a rival value argues against this one.
        slots, signed = shares.slot[own].tolist(), shares.value[own].tolist()
        rival = shares.of(graph.runner_up(atom, probabilities, len(categories.values[attribute])))
        if rival != own:
            slots, signed = slots + shares.slot[rival].tolist(), signed + (-shares.value[rival]).tolist()
        page, probability = row.best_pages.get((attribute, value), ""), float(probabilities[atom])
        because = reasons_for(graph.grounding.slots, slots, signed)
        yield number, Fact(row.name, page, attribute, value, value, probability, "inferred", None, None, *because)


def name_parts(name: str) -> list[tuple[str, str]]:
    """The words of a name, each as "first", "middle" or "last". Initials are passed over."""
    parsed = parsed_name(name)
    given = [word for part in parsed.given if len((word := part.strip('()"')).replace("-", "")) > 1]
    return [*(("middle" if place else "first", word) for place, word in enumerate(given)), ("last", parsed.surname)]


def _evidence(rows: Sequence[Row], categories: Categories) -> dict[str, Any]:
    import pyarrow as pa

    @cache
    def lists_of(word: str) -> list[str]:
        lists = categories.lexicon.lists_of(word, any_case=True)
        return sorted(lists or categories.lexicon.lists_of(word.replace("-", ""), any_case=True))

    @cache
    def leaning(word: str) -> list[tuple[str, float]]:
        odds = female_log_odds(word.replace("-", "")) or female_log_odds(word) if GENDER in categories.values else None
        return [("female" if odds > 0 else "male", round(abs(odds), 2))] if odds else []

    tables: defaultdict[str, list[tuple[object, ...]]] = defaultdict(list)
    bearers = defaultdict(list)
    for number, row in enumerate(rows):
        tables["Asked"] += ((number, attribute) for attribute in categories.values)
        tables["Says"] += ((number, *use, count) for use, count in row.uses.items())
        for part, word in name_parts(row.name):
            tables["NameListed"] += ((number, part, listed) for listed in lists_of(word))
            tables["NameLeans"] += ((number, part, *way) for way in leaning(word))
            if part == "first":
                bearers[word.replace("-", "")].append(number)
    for numbers in bearers.values():
        tables["SameFirstName"] += (pair for circle in _circles(numbers, rows) for pair in permutations(circle, 2))
    return {
        predicate: pa.table({f"c{place}": column for place, column in enumerate(zip(*table, strict=True))})
        for predicate, table in tables.items()
        if table
    }


def _circles(numbers: list[int], rows: Sequence[Row]) -> Iterator[list[int]]:
    """Dealt in turn, those with the most keywords first, so that every circle gets its share of the evidence."""
    ordered = sorted(numbers, key=lambda number: (-sum(rows[number].uses.values()), *rows[number][:2]))
    count = -(-len(ordered) // CIRCLE)
    return (ordered[start::count] for start in range(count))
