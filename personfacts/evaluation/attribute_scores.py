"""The attribute measure as tables: overall, by attribute and by name."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from personfacts.evaluation.sections import Case, Cell, Outcome, Section
from personfacts.model import Fact
from personfacts.scoring.attributes import Answer, AttributeScores, Counts
from personfacts.scoring.bootstrap import interval

_COLUMNS = ("values", "precision", "recall", "F")
_MOST_PRINTED_ROWS = 50
_OUTCOMES: tuple[Outcome, ...] = ("right", "wrong", "missed")


def attribute_sections(
    scores: AttributeScores,
    method: str,
    parts: Mapping[str, Collection[str]],
    cases: Sequence[Case] = (),
) -> list[Section]:
    """`parts` names sets of names that also get a row of their own."""
    by_name = scores.by_name
    scopes = {"all values": by_name} | {part: {n: by_name[n] for n in by_name if n in parts[part]} for part in parts}
    overall = [_with_interval(*scope) for scope in scopes.items()]
    overall.append(["mean over names", None, *(100 * measure for measure in scores.macro), None, None])
    return [
        Section("attributes", "Attributes", method, ("scope", *_COLUMNS, "F low", "F high"), overall),
        _breakdown("attribute", scores.by_attribute, cases),
        _breakdown("name", by_name, cases),
    ]


def held_out_names(folds: Collection[Collection[str]], unseen: Collection[str]) -> str:
    ways = [
        f"{sum(map(len, folds))} names cross-validated in {len(folds)} folds" * bool(folds),
        f"{len(unseen)} name{'s' * (len(unseen) != 1)} that the stored weights never saw" * bool(unseen),
    ]
    return " and ".join(filter(None, ways))


def held_out_method(folds: Collection[Collection[str]], unseen: Collection[str]) -> str:
    return f"Exact match, as WePS-2 scores it: {held_out_names(folds, unseen)}. 95% interval by bootstrap over names."


def held_out_parts(folds: Collection[Collection[str]], unseen: Collection[str]) -> dict[str, Collection[str]]:
    folded = {name for fold in folds for name in fold}
    return {"cross-validated names": folded, "unseen names": unseen} if folded and unseen else {}


def answered_cases(scores: AttributeScores, facts: Iterable[Fact]) -> list[Case]:
    """The right and the wrong answers, most probable first."""
    known = {Answer(fact.name, fact.page, fact.attribute, fact.value): fact for fact in facts}
    cases = [Case(answer, "right", known.get(answer)) for answer in scores.matched]
    cases += [Case(answer, "wrong", known.get(answer)) for answer in scores.overgenerated]
    return sorted(cases, key=lambda case: -case.fact.probability if case.fact else 0)


def counts_row(label: str, counts: Counts) -> list[Cell]:
    return [label, counts.expected, 100 * counts.precision, 100 * counts.recall, 100 * counts.f]


def _with_interval(label: str, by_name: Mapping[str, Counts]) -> list[Cell]:
    """Resampling one name would give an interval of no width."""
    bounds = [100 * bound for bound in interval(by_name)[1:]] if len(by_name) > 1 else [None, None]
    return [*counts_row(label, sum(by_name.values(), Counts())), *bounds]


def _breakdown(axis: str, totals: Mapping[str, Counts], cases: Sequence[Case]) -> Section:
    behind: defaultdict[tuple[Cell, str], list[Case]] = defaultdict(list)
    for case in cases:
        behind[getattr(case.answer, axis), case.outcome].append(case)
    rows = [[*counts_row(label, c), c.matched, c.overgenerated, c.missed] for label, c in totals.items()]
    columns, printed = (axis, *_COLUMNS, *_OUTCOMES), len(rows) <= _MOST_PRINTED_ROWS
    return Section(f"by_{axis}", f"By {axis}", "", columns, rows, cases=dict(behind), printed=printed)
