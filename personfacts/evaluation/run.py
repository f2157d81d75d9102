"""`personfacts evaluate`: every table of scores that a source's gold allows."""

import json
from collections.abc import Callable, Iterable

from personfacts.errors import UserError
from personfacts.evaluation.attribute_tables import attribute_tables
from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.sections import Section
from personfacts.outputs.folder import OutputFolder

SCORES_FORMAT = 1

# Each gives nothing for a source that lacks its kind of gold.
SECTION_MAKERS: list[Callable[[Evaluation], Iterable[Section]]] = [
    attribute_tables,
]


def evaluate_source(evaluation: Evaluation, folder: OutputFolder) -> list[Section]:
    sections = [section for make in SECTION_MAKERS for section in make(evaluation)]
    if not sections:
        raise UserError(f"{evaluation.source} has no labels to score against. docs/formats.md has the format.")
    with folder.open("scores.json") as file:
        json.dump({"format": SCORES_FORMAT, **{section.key: section.as_json() for section in sections}}, file, indent=1)
    return sections
