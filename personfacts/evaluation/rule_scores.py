"""The table of rules: what each fires on, and what the score would be without it."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import expit, logit

from mln.explanation import contributions
from mln.syntax.program import Rule
from personfacts.evaluation.candidate_scores import JudgedCandidates
from personfacts.evaluation.rule_columns import place_of, weight_cells
from personfacts.evaluation.sections import Cell, Section

_CASES_PER_COUNT = 100
_COLUMNS = ("fires on", "right", "wrong", "precision", "coverage", "lost", "gained", "F without it", "change")
_DIGITS = {"weight": 2, "F without it": 2, "change": 2}
_METHOD = (
    "A rule fires on the candidates whose log-odds it changes, reported or not; precision is the share of those that "
    "are right, and coverage the share of all gold values. Without it, the facts under “lost” fall below the threshold "
    "and those under “gained” rise above it. That takes away the rule's contribution and keeps all else as it is, with "
    "no learning or inference done again. Weights are the mean over the folds; a template shows how many it has."
)


def rule_section(judged: JudgedCandidates, rules: Sequence[Rule]) -> Section:
    shares, thresholds = _shares_by_rule(judged, rules), judged.held_out.thresholds[judged.atoms]
    # A probability rounded to 0 or 1 has lost its log-odds, which are then the sum of the contributions.
    is_inner = (judged.probabilities > 0.001) & (judged.probabilities < 0.999)
    log_odds = np.where(is_inner, logit(judged.probabilities), shares.sum(axis=1))
    weights = weight_cells(rules, [group.weights for group in judged.held_out.groups])
    f = judged.f_of(judged.reported)
    table: list[list[Cell]] = []
    listed: dict[tuple[Cell, str], list[int]] = {}
    for number, rule in enumerate(rules):
        own = slice(*shares.indptr[number : number + 2])
        fired, share = shares.indices[own], shares.data[own]
        passes = expit(log_odds[fired] - share) >= thresholds[fired]
        lost = fired[judged.reported[fired] & (share > 0) & ~passes]
        gained = fired[~judged.reported[fired] & (share < 0) & passes]
        without = judged.reported.copy()
        without[lost], without[gained] = False, True
        right, wrong = fired[judged.right[fired]], fired[~judged.right[fired]]
        precision = 100 * len(right) / len(fired) if len(fired) else None
        counts: list[Cell] = [len(fired), len(right), len(wrong), precision, 100 * len(right) / (judged.expected or 1)]
        counts += [len(lost), len(gained), 100 * judged.f_of(without), 100 * (judged.f_of(without) - f)]
        table.append([rule.name, place_of(rule), *weights[rule.name], *counts])
        behind = {"fires on": fired, "right": right, "wrong": wrong, "lost": lost, "gained": gained}
        listed |= {(rule.name, column): rows[:_CASES_PER_COUNT].tolist() for column, rows in behind.items()}
    found = judged.cases({row for rows in listed.values() for row in rows})
    cases = {cell: [found[row] for row in rows] for cell, rows in listed.items()}
    columns = ("rule", "file", "weight", "weights", *_COLUMNS)
    return Section("rules", "Rules", _METHOD, columns, table, cases=cases, printed=False, column_digits=_DIGITS)


def _shares_by_rule(judged: JudgedCandidates, rules: Sequence[Rule]) -> csc_array:
    """A candidates by rules matrix of contributions."""
    held_out = judged.held_out
    grounding = held_out.candidates.grounding
    number_of = {rule.name: number for number, rule in enumerate(rules)}
    pairs = [(slot, number_of[name]) for slot, (name, _) in enumerate(grounding.slots) if name in number_of]
    slots, numbers = np.array(pairs, np.int64).reshape(-1, 2).T
    by_rule = csr_array((np.ones(len(pairs)), (slots, numbers)), (len(grounding.slots), len(rules)))
    by_slot = contributions(grounding.network, held_out.ledger.weights, held_out.probabilities).by_slot()
    # A hard rule contributes infinity, from which nothing could be taken away.
    by_slot.data = by_slot.data.clip(-1e6, 1e6)
    shares = csc_array(by_slot[judged.atoms] @ by_rule)
    shares.sort_indices()
    return shares
