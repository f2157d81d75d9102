"""The attribute measure as tables: overall, by attribute and by name."""

from collections.abc import Collection, Mapping

from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.held_out import CrossValidation
from personfacts.evaluation.sections import Cell, Section
from personfacts.outputs.weps import read_attribute_answers
from personfacts.scoring.attributes import AttributeScores, Counts, score_attributes
from personfacts.scoring.bootstrap import interval

_COLUMNS = ("values", "precision", "recall", "F")


def attribute_tables(evaluation: Evaluation) -> list[Section]:
    if not evaluation.gold:
        return []
    if evaluation.answers:
        claimed = read_attribute_answers(evaluation.answers, sorted({name for name, _ in evaluation.gold}))
        return attribute_sections(score_attributes(evaluation.gold, claimed), "Another system's answers.", {})
    validation = evaluation.validation
    return attribute_sections(
        evaluation.score(evaluation.held_out.facts), _method_of(validation), _parts_of(validation)
    )


def attribute_sections(scores: AttributeScores, method: str, parts: Mapping[str, Collection[str]]) -> list[Section]:
    """`parts` names sets of names that also get a row of their own."""
    overall = [_with_interval("all values", scores.by_name)]
    overall += [
        _with_interval(part, {n: c for n, c in scores.by_name.items() if n in names}) for part, names in parts.items()
    ]
    overall.append(["mean over names", None, *(100 * measure for measure in scores.macro), None, None])
    by_attribute = [counts_row(*item) for item in scores.by_attribute.items()]
    by_name = [counts_row(*item) for item in scores.by_name.items()]
    return [
        Section("attributes", "Attributes", method, ("scope", *_COLUMNS, "F low", "F high"), overall),
        Section("by_attribute", "By attribute", "", ("attribute", *_COLUMNS), by_attribute),
        Section("by_name", "By name", "", ("name", *_COLUMNS), by_name),
    ]


def counts_row(label: str, counts: Counts) -> list[Cell]:
    return [label, counts.expected, 100 * counts.precision, 100 * counts.recall, 100 * counts.f]


def _with_interval(label: str, by_name: Mapping[str, Counts]) -> list[Cell]:
    spread = interval(by_name)
    return [*counts_row(label, sum(by_name.values(), Counts())), 100 * spread.low, 100 * spread.high]


def _parts_of(validation: CrossValidation) -> dict[str, list[str]]:
    folded = [name for fold in validation.folds.values() for name in fold]
    return {"cross-validated names": folded, "unseen names": validation.unseen} if folded and validation.unseen else {}


def _method_of(validation: CrossValidation) -> str:
    folded = sum(map(len, validation.folds.values()))
    ways = [
        f"{folded} names cross-validated in {len(validation.folds)} folds" * bool(folded),
        f"{len(validation.unseen)} names that the stored weights never saw" * bool(validation.unseen),
    ]
    return (
        f"Exact match, as WePS-2 scores it: {' and '.join(filter(None, ways))}. 95% interval by bootstrap over names."
    )
