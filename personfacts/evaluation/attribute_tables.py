"""Every table about the attribute step, from one held-out run."""

from collections.abc import Sequence

from personfacts.authoring.losses import STAGES, Loss, losses
from personfacts.evaluation.attribute_scores import (
    answered_cases,
    attribute_sections,
    held_out_method,
    held_out_parts,
)
from personfacts.evaluation.candidate_scores import JudgedCandidates, explained
from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.held_out import HeldOut
from personfacts.evaluation.probability_scores import probability_sections
from personfacts.evaluation.rule_scores import rule_section
from personfacts.evaluation.sections import Case, Cell, Section
from personfacts.outputs.weps import read_attribute_answers
from personfacts.scoring.attributes import score_attributes


def attribute_tables(evaluation: Evaluation) -> list[Section]:
    if not evaluation.gold:
        return []
    if evaluation.answers:
        claimed = read_attribute_answers(evaluation.answers, sorted({name for name, _ in evaluation.gold}))
        scores = score_attributes(evaluation.gold, claimed)
        cases = [*answered_cases(scores, ()), *(Case(answer, "missed") for answer in scores.missed)]
        method = "Answer files as given. The score is fair only if their system did not learn from these names."
        return attribute_sections(scores, method, {}, cases)
    validation, held_out = evaluation.validation, evaluation.held_out
    scores, judged = evaluation.score(held_out.facts), JudgedCandidates(evaluation)
    lost = sorted(losses(held_out, scores.missed), key=lambda loss: -(loss.probability or 0))
    missed = _missed_cases(lost, held_out)
    folds = list(validation.folds.values())
    overall, *breakdowns = attribute_sections(
        scores,
        held_out_method(folds, validation.unseen),
        held_out_parts(folds, validation.unseen),
        [*answered_cases(scores, held_out.facts), *missed],
    )
    return [
        overall,
        *probability_sections(judged.probabilities, judged.right, judged.expected),
        *breakdowns,
        _loss_section(lost, missed, judged.expected),
        rule_section(judged, validation.training.candidates.grounding, validation.step.program.rules),
    ]


def _missed_cases(lost: Sequence[Loss], held_out: HeldOut) -> list[Case]:
    """A missed value that was a candidate comes with the rules that kept it down."""
    facts = explained(held_out, [loss.atom for loss in lost if loss.atom is not None])
    cases = []
    for loss in lost:
        note = ": ".join(filter(None, [loss.stage.capitalize(), loss.detail]))
        cases.append(Case(loss.answer, "missed", None if loss.atom is None else facts[loss.atom], note, loss.span))
    return cases


def _loss_section(lost: Sequence[Loss], missed: Sequence[Case], expected: int) -> Section:
    cases: dict[tuple[Cell, str], list[Case]] = {(stage, "missed"): [] for stage in STAGES}
    for loss, case in zip(lost, missed, strict=True):
        cases[loss.stage, "missed"].append(case)
    counts = {stage: len(cases[stage, "missed"]) for stage in STAGES}
    rows: list[list[Cell]] = [[stage, n, 100 * n / (expected or 1), STAGES[stage]] for stage, n in counts.items()]
    method = "The first stage that lost each missed value, and its share of all gold values."
    return Section("losses", "Losses by stage", method, ("stage", "missed", "share", "meaning"), rows, cases=cases)
