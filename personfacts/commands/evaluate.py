"""`personfacts evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from personfacts.commands.options import Data, Jobs, Model, NoCache, Out, Rules, Source, Threshold, settings_from
from personfacts.commands.terminal import note, progress_bars


def evaluate(
    source: Source,
    out: Out,
    rules: Rules = None,
    data: Data = None,
    folds: Annotated[
        int | None,
        Option(min=2, metavar="K", help="Cross-validate all names. Default: 4 folds, of the names learned from."),
    ] = None,
    answers: Annotated[Path | None, Option(metavar="DIR", help="Score another system's answer files instead.")] = None,
    ablation: Annotated[
        bool, Option("--ablation", help="Add the slow tables, which learn again with each group of rules left out.")
    ] = False,
    threshold: Threshold = None,
    jobs: Jobs = None,
    model: Model = None,
    no_cache: NoCache = False,
) -> None:
    """Score the rules on labelled pages, never on a name with weights that were learned from it."""
    from personfacts.evaluation.context import Evaluation
    from personfacts.evaluation.run import evaluate_source
    from personfacts.outputs.folder import OutputFolder
    from personfacts.report import REPORT_FILE, SCORES_FILE

    settings = settings_from(no_cache, rules=rules, threshold=threshold, jobs=jobs, model=model)
    folder = OutputFolder(out, expect=[REPORT_FILE, SCORES_FILE], records=False, keep_earlier=True, notify=note)
    with folder, progress_bars() as progress:
        evaluation = Evaluation(source, data, settings, folds, answers, ablation, progress, note)
        sections = evaluate_source(evaluation, folder)
    for section in sections:
        if section.printed:
            print(section.as_text())
    print(f"The report is {out.rstrip('/')}/{REPORT_FILE}, and {SCORES_FILE} beside it has every table.")
