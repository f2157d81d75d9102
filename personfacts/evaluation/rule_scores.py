"""The table of rules: what each fires on, and what the score would be without it."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np

import mln
from mln.syntax.program import Rule
from personfacts.evaluation.candidate_scores import JudgedCandidates
from personfacts.evaluation.rule_columns import place_of, weight_cells
from personfacts.evaluation.rule_effects import firings, reported_without
from personfacts.evaluation.sections import Cell, Section

_CASES_PER_COUNT = 200
_COUNTS = ("fires on", "right", "wrong", "precision", "coverage", "lost", "gained")
_DIGITS = {"weight": 2, "F without it": 2, "change": 2}
_METHOD = (
    "The rules that F would miss most come first. Change, F without it, lost and gained come from inference with the "
    "rule left out and the other weights as they are. A weight is the mean over the folds; a template shows how many "
    "it has. A rule fires on candidates, reported or not and whatever its weight. Precision is the share of those that "
    "are right, and coverage their share of all gold values."
)


def rule_section(judged: JudgedCandidates, grounding: "mln.Grounding", rules: Sequence[Rule]) -> Section:
    """`grounding` is the whole one. The judged network lacks the formulas whose weight was learned to be zero."""
    names = [rule.name for rule in rules]
    weights = weight_cells(rules, [group.weights for group in judged.held_out.groups])
    f = 100 * judged.f_of(judged.reported)
    table: list[list[Cell]] = []
    listed: dict[tuple[Cell, str], list[int]] = {}
    for rule, *masks in zip(rules, firings(grounding, names), reported_without(judged.held_out, names), strict=True):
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
        counts = [fires, right, wrong, *shares, lost, gained]
        table.append([rule.name, f_without - f, f_without, *weights[rule.name], *counts, place_of(rule)])
        for column, mask in behind.items():
            listed[rule.name, column] = np.flatnonzero(mask)[:_CASES_PER_COUNT].tolist()
    found = judged.cases({row for rows in listed.values() for row in rows})
    cases = {cell: [found[row] for row in rows] for cell, rows in listed.items()}
    table.sort(key=itemgetter(1))
    columns = ("rule", "change", "F without it", "weight", "weights", *_COUNTS, "file")
    return Section("rules", "Rules", _METHOD, columns, table, cases=cases, printed=False, column_digits=_DIGITS)
