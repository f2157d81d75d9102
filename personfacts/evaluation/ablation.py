"""What each part of the attribute step adds: every row is learned again, fold by fold, without that part."""

import pickle
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from personfacts.analysis import Analysed
from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.held_out import CrossValidation, HeldOut
from personfacts.evaluation.sections import Cell, Section
from personfacts.scoring.bootstrap import interval, paired_interval

_WORD_SENSES = ("Sense", "SenseClass")
_LEFT_OUT = {
    "templates alone": ("structured", "verb", "noun", "joint"),
    "+ structured": ("verb", "noun", "joint"),
    "+ verb": ("noun", "joint"),
    "+ noun (all but joint)": ("joint",),
}
_COLUMNS = ("rules", "precision", "recall", "F", "F low", "F high", "change", "change low", "change high")
_METHOD = "The change is from all rules, paired by name. 95% intervals by bootstrap over names."


def ablation_tables(evaluation: Evaluation) -> list[Section]:
    if not evaluation.ablation or evaluation.answers or not evaluation.gold or not evaluation.validation.folds:
        return []
    whole = evaluation.score(evaluation.held_out.facts).by_name
    rows: list[list[Cell]] = []
    for label, held_out in _variants(evaluation):
        scores = evaluation.score(held_out.facts)
        spread, change = interval(scores.by_name), paired_interval(whole, scores.by_name)
        figures = (scores.overall.precision, scores.overall.recall, spread.estimate, spread.low, spread.high)
        rows.append([label, *(100 * figure for figure in (*figures, change.estimate, change.low, change.high))])
        del held_out  # It would otherwise outlive the making of the next one.
    return [Section("ablation", "Ablation", _METHOD, _COLUMNS, rows)]


def _variants(evaluation: Evaluation) -> Iterator[tuple[str, HeldOut]]:
    validation = evaluation.validation
    for label, files in _LEFT_OUT.items():
        rules = {rule.name for rule in validation.step.program.rules if Path(rule.position.file).stem in files}
        yield label, validation.run(rules)
    yield "all rules", evaluation.held_out
    yield "all rules, by diagonal Newton", validation.run(learner="diagonal_newton")
    # Two groundings at once would be the peak of the whole command.
    validation.release()
    plain = [_without_senses(analysed) for analysed in validation.pages]
    yield "without word senses", CrossValidation(plain, evaluation.settings, evaluation.folds).run()


def _without_senses(analysed: Analysed) -> Analysed:
    tables = {predicate: columns for predicate, columns in analysed.tables.items() if predicate not in _WORD_SENSES}
    return replace(analysed, packed=pickle.dumps(tables))
