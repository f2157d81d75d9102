"""The facts gained and lost between two versions of the rules, or two runs, and the rule behind each."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from personfacts.authoring.display import place
from personfacts.authoring.ledger import Ledger
from personfacts.authoring.material import RunMaterial
from personfacts.authoring.session import Version
from personfacts.evaluation.measure import Measure, gold_for
from personfacts.model import Fact
from personfacts.scoring.attributes import Answer, AttributeScores, Gold, comparison_key

NEW_CANDIDATE, LOST_CANDIDATE = "(now a candidate)", "(no longer a candidate)"
THRESHOLD, UNTOLD = "(threshold)", "(not recorded)"
_NO_CHANGE = 1e-3


class Change(NamedTuple):
    """`right` is None without labels. A probability is None if there was no such candidate, or it is not recorded."""

    answer: Answer
    gained: bool
    right: bool | None
    before: float | None
    after: float | None
    rule: str


class Difference(NamedTuple):
    changes: Sequence[Change]
    before: AttributeScores
    after: AttributeScores


def between_versions(before: Version, after: Version, measure: Measure) -> Difference:
    """The rule behind a change is the one whose own share moved furthest that way.

    Where no share moved but through other facts, it is the joint rule that carried the change over.
    """
    old, new = _Side(before), _Side(after)
    changed, changes = sorted(old.reported ^ new.reported), []
    old_ledger, new_ledger = old.ledger_for(changed), new.ledger_for(changed)
    for answer in changed:
        gained = answer in new.reported
        was, now = old.atoms.get(answer), new.atoms.get(answer)
        if was is None or now is None:
            rule = NEW_CANDIDATE if gained else LOST_CANDIDATE
            added = {} if now is None else new_ledger.by_rule(now)
            by_edits = {rule: share for rule, share in added.items() if _text(before, rule) != _text(after, rule)}
            rule = _furthest({}, by_edits, True) or rule
        else:
            shares = old_ledger.by_rule(was), new_ledger.by_rule(now)
            edited = {rule for side in shares for rule in side if _text(before, rule) != _text(after, rule)}
            own = [{rule: share for rule, share in side.items() if rule in edited} for side in shares]
            rule = _furthest(own[0], own[1], gained) or _furthest(*shares, gained) or THRESHOLD
        right = _is_right(answer, after.gold, measure)
        changes.append(
            Change(answer, gained, right, old.probability(was), new.probability(now), _shown(rule, after, before))
        )
    # An attribute that only one side declares is scored on both, so that adding one is not counted as a loss.
    gold = {page: {**before.gold.get(page, {}), **after.gold.get(page, {})} for page in {*before.gold, *after.gold}}
    return Difference(
        changes, measure.score(gold, before.held_out.bare_facts), measure.score(gold, after.held_out.bare_facts)
    )


def between_runs(before: RunMaterial, after: RunMaterial) -> Difference:
    """A run records only the rules in favour of the facts it reports. Of those, an edited one is held responsible."""
    digests = [run.run.rule_digests for run in (before, after)]
    edited = {rule for rule in {*digests[0], *digests[1]} if digests[0].get(rule) != digests[1].get(rule)}
    pages = [*before.pages, *after.pages]
    gold = gold_for({attribute for page in pages for attribute in page.labels or ()}, pages)
    measure, (old, new) = after.measure, ({_answer(fact): fact for fact in run.facts} for run in (before, after))

    def changes(own: Mapping[Answer, Fact], others: Collection[Answer], gained: bool) -> Iterator[Change]:
        for answer in sorted(own.keys() - set(others)):
            fact = own[answer]
            rule = next((rule for rule in fact.rules if rule in edited), UNTOLD)
            was, now = (None, fact.probability) if gained else (fact.probability, None)
            yield Change(answer, gained, _is_right(answer, gold, measure), was, now, rule)

    found = [*changes(new, old, True), *changes(old, new, False)]
    return Difference(found, measure.score(gold, before.facts), measure.score(gold, after.facts))


class _Side:
    def __init__(self, version: Version) -> None:
        self._ledger, self._probabilities = version.held_out.ledger, version.held_out.probabilities
        answers = [Answer(page.name, page.id, a, value) for page, a, value in version.held_out.candidates.atoms]
        self.atoms = dict(zip(answers, range(len(answers)), strict=True))
        self.reported = {answers[atom] for atom in np.flatnonzero(version.held_out.reported)}

    def ledger_for(self, answers: Sequence[Answer]) -> Ledger:
        return self._ledger.about([self.atoms[answer] for answer in answers if answer in self.atoms])

    def probability(self, atom: int | None) -> float | None:
        return None if atom is None else float(self._probabilities[atom])


def _answer(fact: Fact) -> Answer:
    return Answer(fact.name, fact.page, fact.attribute, fact.value)


def _shown(name: str, *versions: Version) -> str:
    """A rule with no name of its own is better known by its place."""
    rule = next(filter(None, (version.step.program.rules_by_name.get(name) for version in versions)), None)
    return str(place(rule.position)) if rule and not rule.named else name


def _text(version: Version, name: str) -> object:
    rule = version.step.program.rules_by_name.get(name)
    return rule and (rule.text, rule.weight)


def _furthest(before: Mapping[str, float], after: Mapping[str, float], upwards: bool) -> str:
    moves = {rule: (after.get(rule, 0) - before.get(rule, 0)) * (1 if upwards else -1) for rule in {*before, *after}}
    return max((rule for rule in sorted(moves) if moves[rule] > _NO_CHANGE), key=moves.__getitem__, default="")


def _is_right(answer: Answer, gold: Gold, measure: Measure) -> bool | None:
    known = gold.get((answer.name, answer.page), {}).get(answer.attribute)
    return None if known is None else comparison_key(measure.spell(answer.value)) in map(comparison_key, known)
