"""The table of rules: what each fires on, and what the score would be without it."""

from collections.abc import Sequence

import numpy as np

from mln.syntax.program import Rule
from personfacts.evaluation.candidate_scores import JudgedCandidates
from personfacts.evaluation.rule_columns import place_of, weight_cells
from personfacts.evaluation.rule_effects import effects
from personfacts.evaluation.sections import Cell, Section

_CASES_PER_COUNT = 200
_COLUMNS = ("fires on", "right", "wrong", "precision", "coverage", "lost", "gained", "F without it", "change")
_DIGITS = {"weight": 2, "F without it": 2, "change": 2}
_METHOD = (
    "A rule fires on candidates, reported or not. Precision is the share of those that are right, and coverage their "
    "share of all gold values. Lost, gained and F without it come from inference with the rule left out and the other "
    "weights as they are. A weight is the mean over the folds; a template shows how many weights it has."
)


def rule_section(judged: JudgedCandidates, rules: Sequence[Rule]) -> Section:
    weights = weight_cells(rules, [group.weights for group in judged.held_out.groups])
    f = 100 * judged.f_of(judged.reported)
    table: list[list[Cell]] = []
    listed: dict[tuple[Cell, str], list[int]] = {}
    for rule, masks in zip(rules, effects(judged.held_out, [rule.name for rule in rules]), strict=True):
        fired, without = (mask[judged.atoms] for mask in masks)
        behind = {
            "fires on": fired,
            "right": fired & judged.right,
            "wrong": fired & ~judged.right,
            "lost": judged.reported & ~without,
            "gained": ~judged.reported & without,
        }
        fires, right, wrong, lost, gained = (int(mask.sum()) for mask in behind.values())
        shares = [100 * right / fires if fires else None, 100 * right / (judged.expected or 1)]
        f_without = 100 * judged.f_of(without)
        described = [rule.name, place_of(rule), *weights[rule.name]]
        table.append([*described, fires, right, wrong, *shares, lost, gained, f_without, f_without - f])
        for column, mask in behind.items():
            listed[rule.name, column] = np.flatnonzero(mask)[:_CASES_PER_COUNT].tolist()
    found = judged.cases({row for rows in listed.values() for row in rows})
    cases = {cell: [found[row] for row in rows] for cell, rows in listed.items()}
    columns = ("rule", "file", "weight", "weights", *_COLUMNS)
    return Section("rules", "Rules", _METHOD, columns, table, cases=cases, printed=False, column_digits=_DIGITS)
