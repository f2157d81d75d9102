"""The report of an evaluation: its tables, and where it can, profiles made from the very facts that were scored."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, chain

from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.sections import Section
from personfacts.outputs.folder import OutputFolder
from personfacts.pipeline import records_from, run
from personfacts.report import Report
from personfacts.report.run_scores import RunScores
from personfacts.rulebook import load_rulebook

# Names without attribute labels are extracted only to be looked at, which must not take longer than the scoring.
_MOST_UNLABELLED_PAGES = 1_000


def report_on(evaluation: Evaluation, sections: Sequence[Section], folder: OutputFolder) -> None:
    report = Report(evaluation.settings, [evaluation.source], evaluation.data)
    sizes = Counter(item.name for item in report.watch(evaluation.items))
    remark = "" if evaluation.answers else _add_profiles(report, evaluation, sizes)
    report.write_scored(folder, RunScores(sections), remark)


def _add_profiles(report: Report, evaluation: Evaluation, sizes: Counter[str]) -> str:
    """Returns what the reader must be told about them."""
    settings, labelled = evaluation.settings, {name for name, _ in evaluation.gold}
    others = [name for name in sizes if name not in labelled]
    totals = accumulate(sizes[name] for name in others)
    shown = labelled | {name for name, total in zip(others, totals, strict=True) if total <= _MOST_UNLABELLED_PAGES}
    # A fold learns nothing about an attribute that has no labels, and would report all of its candidates.
    is_whole = set(chain.from_iterable(evaluation.gold.values())) >= set(load_rulebook(settings.rules).attributes)
    from_folds = labelled if is_whole or (labelled and not evaluation.validation.folds) else set()
    if from_folds:
        for record in records_from(evaluation.analysed_of(from_folds), evaluation.held_out.facts, settings):
            report.add(record)
    if rest := shown - from_folds:
        for record in run((item for item in evaluation.items if item.name in rest), settings, evaluation.progress):
            report.add(record)
    remarks = []
    if len(shown) < len(sizes):
        remarks.append(
            f"This report has the profiles of {len(shown):,} of the {len(sizes):,} names; extract gives all."
        )
    if labelled - from_folds:
        remarks.append("The profiles use the stored weights. The scores use each name's cross-validation fold.")
    return " ".join(remarks)
