"""The report of an evaluation: its tables, and profiles made from the very facts that were scored."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.sections import Section
from personfacts.outputs.folder import OutputFolder
from personfacts.pipeline import records_from, run
from personfacts.report import Report
from personfacts.report.run_scores import RunScores

# Names without attribute labels are extracted only to be looked at, which must not take longer than the scoring.
_MOST_UNLABELLED_PAGES = 1_000


def report_on(evaluation: Evaluation, sections: Sequence[Section], folder: OutputFolder) -> None:
    report = Report(evaluation.settings, [evaluation.source], evaluation.data)
    sizes = Counter(item.name for item in report.watch(evaluation.items))
    remark = ""
    if not evaluation.answers:
        labelled = {name for name, _ in evaluation.gold}
        others = [name for name in sizes if name not in labelled]
        totals = accumulate(sizes[name] for name in others)
        shown = {name for name, total in zip(others, totals, strict=True) if total <= _MOST_UNLABELLED_PAGES}
        for record in _records(evaluation, labelled, shown):
            report.add(record)
        if len(shown) < len(others):
            remark = (
                f"This report has the profiles of {len(labelled) + len(shown):,} of the {len(sizes):,} names. "
                "The scores cover every labelled name, and personfacts extract gives every profile."
            )
    report.write_scored(folder, RunScores(sections), remark)


def _records(evaluation: Evaluation, labelled: set[str], others: set[str]) -> Iterator[object]:
    if labelled:
        yield from records_from(evaluation.analysed_of(labelled), evaluation.held_out.facts, evaluation.settings)
    if others:
        yield from run(
            (item for item in evaluation.items if item.name in others), evaluation.settings, evaluation.progress
        )
