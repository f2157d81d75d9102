"""`personfacts evaluate`: every table of scores that a source's gold allows."""

from collections.abc import Callable, Iterable

from personfacts.errors import UserError
from personfacts.evaluation.ablation import ablation_tables
from personfacts.evaluation.attribute_tables import attribute_tables
from personfacts.evaluation.category_tables import category_tables
from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.email_tables import email_tables
from personfacts.evaluation.links import link_tables
from personfacts.evaluation.people_tables import people_tables
from personfacts.evaluation.recorded_baselines import with_baselines
from personfacts.evaluation.reporting import report_on
from personfacts.evaluation.sections import Section
from personfacts.outputs.folder import OutputFolder

# Each gives nothing for a source that lacks its kind of gold.
SECTION_MAKERS: list[Callable[[Evaluation], Iterable[Section]]] = [
    attribute_tables,
    ablation_tables,
    link_tables,
    people_tables,
    email_tables,
    category_tables,
]


def evaluate_source(evaluation: Evaluation, folder: OutputFolder) -> list[Section]:
    """Writes report.html and scores.json."""
    sections = with_baselines((section for make in SECTION_MAKERS for section in make(evaluation)), evaluation.corpus)
    if not sections:
        raise UserError(f"{evaluation.source} has no labels to score against. docs/formats.md has the format.")
    report_on(evaluation, sections, folder)
    return sections
