"""The first inference step: from the evidence of a name's pages to their facts."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

import mln
from mln.explanation import contributions
from mln.inference import Contradiction, marginals
from personfacts.analysis import Analysed, page_constant
from personfacts.errors import UserError
from personfacts.gazetteers import LISTED, seed_rows
from personfacts.model import Fact, FactKind, Page, Reason
from personfacts.rulebook import Step
from personfacts.tables import batch_tables
from personfacts.weights import Slot

if TYPE_CHECKING:
    from personfacts.inputs.corrections import Corrections, FactCorrection

# Stands first among the rules of a fact that the user has called right.
CORRECTION = "correction"
# The rules of a fact that would have been reported, had the user not called it wrong.
WITHDRAWN = (CORRECTION, "called wrong")
_DIGITS = 4
# A rule is named as arguing for a fact if it adds at least this much to the log-odds.
_LEAST_SUPPORT = 0.05


@dataclass(frozen=True)
class Candidates:
    """The ground network of some pages. `atoms[i]` is the page, attribute and value that atom `i` stands for."""

    grounding: "mln.Grounding"
    atoms: Sequence[tuple[Page, str, str]]
    # Start, end and normal form, by page constant, attribute and value.
    spans: Mapping[tuple[str, str, str], tuple[int, int, str]]


def open_database(pages: Sequence[Analysed], step: Step, extra: Mapping[str, Any]) -> "mln.Database":
    return mln.Database(step.program, {**batch_tables(pages, step.types), **extra})


def ground_candidates(
    database: "mln.Database", pages: Sequence[Analysed], only_slots: Collection[Slot] | None = None
) -> Candidates:
    """With `only_slots`, templates are grounded just for the constants that have a weight."""
    grounding = database.ground(["Fact"], only_slots=only_slots)
    by_constant = {page_constant(analysed.page): analysed.page for analysed in pages}
    constants, _, attributes, values, _ = (column.to_pylist() for column in grounding.atoms["Fact"].columns)
    atoms = list(zip(map(by_constant.__getitem__, constants), attributes, values, strict=True))
    located = list(zip(*(column.to_pylist() for column in database.table("Located").columns), strict=True))
    # The table is sorted, so the first place in the page is the one that stays.
    return Candidates(grounding, atoms, {row[:3]: row[3:] for row in reversed(located)})


def probabilities_of(
    candidates: Candidates, weights: NDArray[np.float64], atoms: NDArray[np.bool_] | None = None
) -> NDArray[np.float64]:
    """Each atom's marginal. `atoms` limits the work to some whole names, and leaves the others at 0."""
    network = candidates.grounding.network
    probabilities = np.zeros(network.atom_count)
    part = network if atoms is None else network.restrict(atoms)
    probabilities[slice(None) if atoms is None else atoms] = marginals(part, weights, "bp").probabilities
    return probabilities.round(_DIGITS)


def facts_of(
    candidates: Candidates, weights: NDArray[np.float64], probabilities: NDArray[np.float64], chosen: NDArray[np.bool_]
) -> list[Fact]:
    """The chosen atoms as facts, each with the rules that argued for and against it."""
    grounding = candidates.grounding
    shares = contributions(grounding.network, weights, probabilities)
    facts = []
    for atom in np.flatnonzero(chosen).tolist():
        own = shares.of(atom)
        rules, reasons = reasons_for(grounding.slots, shares.slot[own].tolist(), shares.value[own].tolist())
        facts.append(fact_of(candidates, atom, float(probabilities[atom]), rules, reasons))
    return facts


def fact_of(
    candidates: Candidates, atom: int, probability: float, rules: tuple[str, ...] = (), reasons: tuple[Reason, ...] = ()
) -> Fact:
    page, attribute, value = candidates.atoms[atom]
    start, end, normalized = candidates.spans.get((page_constant(page), attribute, value), (None, None, value))
    kind: FactKind = "inferred" if start is None else "stated"
    if start is not None and start < 0:
        # Stated in the markup alone, as the target of a link is.
        start = end = None
    return Fact(page.name, page.id, attribute, value, normalized, probability, kind, start, end, rules, reasons)


def reasons_for(
    keys: Sequence[Slot], slots: Sequence[int], shares: Sequence[float]
) -> tuple[tuple[str, ...], tuple[Reason, ...]]:
    """The names of the rules in favour, and the share of each slot."""
    by_rule: defaultdict[str, float] = defaultdict(float)
    by_slot: defaultdict[int, float] = defaultdict(float)
    for slot, share in zip(slots, shares, strict=True):
        by_rule[keys[slot][0]] += share
        by_slot[slot] += share
    rules = sorted(
        (-rounded, rule) for rule, share in by_rule.items() if (rounded := round(share, _DIGITS)) >= _LEAST_SUPPORT
    )
    reasons = [
        Reason(keys[slot][0], rounded, tuple(map(str, keys[slot][1])))
        for slot, share in by_slot.items()
        if (rounded := round(share, _DIGITS))
    ]
    reasons.sort(key=lambda reason: (-abs(reason.weight), reason.rule, reason.evidence))
    return tuple(rule for _, rule in rules), tuple(reasons)


def extra_evidence(seeds: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """What the step is given besides the pages."""
    return {"Seed": seed_rows(LISTED, seeds)}


def verdicts_on(candidates: Candidates, corrections: "Corrections | None") -> dict[int, bool]:
    """The atoms that the user has called right or wrong."""
    if not corrections:
        return {}
    return {
        atom: verdict
        for atom, (page, attribute, value) in enumerate(candidates.atoms)
        if corrections.facts_of(page.name)
        and (verdict := corrections.verdict(page.name, page.id, attribute, value)) is not None
    }


def corrected_probabilities(
    candidates: Candidates, weights: NDArray[np.float64], verdicts: Mapping[int, bool]
) -> NDArray[np.float64]:
    """The marginals with each verdict as a hard clause, so that a value's rivals gain or lose by it."""
    if not verdicts:
        return probabilities_of(candidates, weights)
    network, steps = candidates.grounding.network, np.arange(1, len(verdicts) + 1)
    added = {
        "factor_start": network.factor_start[-1] + steps,
        "clause_start": network.clause_start[-1] + steps,
        "literals": [2 * atom + (not is_right) for atom, is_right in verdicts.items()],
        "factor_slot": np.full(len(verdicts), len(weights)),
        "factor_scale": np.ones(len(verdicts)),
    }
    arrays: dict[str, Any] = {name: np.append(getattr(network, name), more) for name, more in added.items()}
    try:
        return marginals(replace(network, **arrays), np.append(weights, np.inf), "bp").probabilities.round(_DIGITS)
    except Contradiction:
        raise UserError("The corrections and the hard rules cannot all hold. Remove a row, or soften a rule.") from None


def corrected_fact(name: str, correction: "FactCorrection", text: str) -> Fact:
    """A value that the user called right although it was no candidate. `text` is its page's."""
    from nlp.values import find_values

    found = re.search(r"\s+".join(map(re.escape, correction.value.split())), text, re.IGNORECASE)
    value, (start, end) = (found[0], found.span()) if found else (correction.value, (None, None))
    kind: FactKind = "stated" if found else "inferred"
    whole = (known.normalized for known in find_values(value) if known.end - known.start == len(value))
    normalized = next(whole, value)
    return Fact(name, correction.page, correction.attribute, value, normalized, 1.0, kind, start, end, (CORRECTION,))


def infer_facts(
    pages: Sequence[Analysed],
    step: Step,
    seeds: Mapping[str, Sequence[str]],
    threshold: float,
    corrections: "Corrections | None" = None,
) -> list[Fact]:
    """With `corrections`, the facts that they took away follow the others, marked as `WITHDRAWN`."""
    with open_database(pages, step, extra_evidence(seeds)) as database:
        candidates = ground_candidates(database, pages, step.weights.values)
    weights = candidates.grounding.weights(step.weights.values)
    verdicts = verdicts_on(candidates, corrections)
    wrong = [atom for atom, is_right in verdicts.items() if not is_right]
    probabilities = corrected_probabilities(candidates, weights, verdicts)
    withdrawn: list[int] = []
    if wrong:
        right = {atom: True for atom, is_right in verdicts.items() if is_right}
        before = now = corrected_probabilities(candidates, weights, right)
        # That a number is not somebody's phone does not make it their fax.
        elsewhere = _same_values(candidates, wrong)
        probabilities[elsewhere] = np.minimum(probabilities, before)[elsewhere]
        # A wrong value may come to be reported only once its rival has gone.
        while more := [atom for atom in set(wrong).difference(withdrawn) if now[atom] >= threshold]:
            withdrawn += sorted(more)
            if len(withdrawn) < len(wrong):
                now = corrected_probabilities(candidates, weights, right | dict.fromkeys(withdrawn, False))
    chosen = probabilities >= threshold
    chosen[wrong] = False
    facts = facts_of(candidates, weights, probabilities, chosen)
    if corrections:
        facts = _with_right_values(facts, pages, step, corrections)
    return facts + [fact_of(candidates, atom, 0.0, WITHDRAWN) for atom in withdrawn]


def _same_values(candidates: Candidates, atoms: Sequence[int]) -> NDArray[np.bool_]:
    """The atoms that have the page and value of one of these, under whichever attribute."""
    keys = [(page.name, page.id, value.casefold()) for page, _, value in candidates.atoms]
    wanted = {keys[atom] for atom in atoms}
    return np.array([key in wanted for key in keys], bool)


def _with_right_values(
    facts: Sequence[Fact], pages: Sequence[Analysed], step: Step, corrections: "Corrections"
) -> list[Fact]:
    named = (d.arguments[2] for d in step.program.definitions.values() if d.predicate == "Fact")
    attributes = {getattr(attribute, "value", None) for attribute in named}
    texts = {(analysed.page.name, analysed.page.id): analysed.text for analysed in pages}
    facts = [
        replace(fact, rules=(CORRECTION, *fact.rules))
        if corrections.verdict(fact.name, fact.page, fact.attribute, fact.value)
        else fact
        for fact in facts
    ]
    for name in dict.fromkeys(name for name, _ in texts):
        confirmed = [fact for fact in facts if fact.name == name and CORRECTION in fact.rules[:1]]
        for row in corrections.facts_of(name):
            applies = row.is_right and row.attribute in attributes and (name, row.page) in texts
            if applies and not any(row.is_of(fact.page, fact.attribute, fact.value) for fact in confirmed):
                facts.append(corrected_fact(name, row, texts[name, row.page]))
    return facts
