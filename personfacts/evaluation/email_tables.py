"""What the logic factors add to the extraction of email addresses, and how the paper's baselines do beside them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nlp.evidence.addresses import prefix_parts
from nlp.names import PersonName
from personfacts.attributes import Candidates, facts_of
from personfacts.corpora.scholars import plain_addresses
from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.experiments import BASELINE_CREDIT, BP_LIKELIHOOD, Experiment, Trial
from personfacts.evaluation.judging import UNSEEN, Group, with_network
from personfacts.evaluation.sections import Cell, Section
from personfacts.model import Fact, Page
from personfacts.scoring.attributes import Counts
from personfacts.scoring.bootstrap import interval, paired_interval
from personfacts.weights import Slot, Weights

EMAIL = "email"
LOGIC_FACTORS = {"complete-consistency": "+CC", "partial-consistency": "+PC", "prior-knowledge": "+PK"}

ByName = Mapping[str, Counts]


def email_tables(evaluation: Evaluation) -> list[Section]:
    if evaluation.answers or not any(labels.get(EMAIL) for labels in evaluation.gold.values()):
        return []
    emails = _Emails(evaluation)
    if not emails.facts:
        return []
    factors = [rule for rule in LOGIC_FACTORS if rule in emails.experiment.step.program.rules_by_name]
    # The paper's ablation: no logic factor, and then one more each time.
    stages = [emails.refitted(without=factors[count:]) for count in range(len(factors) + 1)]
    return [_methods(emails, factors, stages), _factors(emails, factors, stages)]


class _Emails:
    """The email candidates alone. Weights that they share with other attributes stay as each fold has them."""

    def __init__(self, evaluation: Evaluation) -> None:
        validation, held_out = evaluation.validation, evaluation.held_out
        whole = validation.training.candidates
        self._own = own = np.array([attribute == EMAIL for _, attribute, _ in whole.atoms], bool)
        self.facts = facts_of(held_out.candidates, held_out.ledger.weights, held_out.probabilities, own)
        self.reported, self._thresholds = held_out.reported[own], held_out.thresholds[own]
        self.unit, self._score = _scorer(evaluation)
        candidates, shared = _part_of(whole, own)
        folded = {name for fold in validation.folds.values() for name in fold}
        self.experiment = Experiment(
            validation.step,
            candidates.grounding,
            validation.training.fitter.labels[own],
            [fact.name for fact in self.facts],
            [_trial(group, folded, shared) for group in held_out.groups],
        )

    def score(self, chosen: NDArray[np.bool_]) -> ByName:
        return self._score([fact for fact, is_chosen in zip(self.facts, chosen, strict=True) if is_chosen])

    def refitted(self, without: Collection[str] = (), **options: str) -> ByName:
        return self.score(self.experiment.probabilities(without, **options) >= self._thresholds)

    def baselines(self, factors: Collection[str]) -> Iterator[tuple[str, ByName]]:
        named = [
            prefix_parts(fact.normalized, PersonName.parse(fact.name)) & {"surname", "given"} for fact in self.facts
        ]
        yield "rule: name in the prefix", self.score(np.array(list(map(bool, named))))
        experiment = self.experiment
        features = experiment.features(factors).toarray()
        for name, classes in experiment.classified(features, experiment.labels.astype(np.int64), experiment.owners):
            yield name, self.score(classes == 1)


def _part_of(whole: Candidates, atoms: NDArray[np.bool_]) -> tuple[Candidates, set[Slot]]:
    """Those atoms' network with just its own slots, and the slots that the rest of the network has too."""
    network, slots = whole.grounding.network, whole.grounding.slots
    part = network.restrict(atoms)
    used, renumbered = np.unique(part.factor_slot, return_inverse=True)
    shared = np.bincount(network.factor_slot, minlength=len(slots))[used] > np.bincount(renumbered)
    candidates = with_network(
        whole, replace(part, factor_slot=renumbered.astype(np.int32)), [slots[slot] for slot in used]
    )
    return candidates, {slots[slot] for slot in used[shared]}


def _trial(group: Group, folded: set[str], shared: set[Slot]) -> Trial:
    if group.label == UNSEEN:
        return Trial((), group.names, group.weights)
    values = group.weights.values
    base = Weights({slot: values[slot] for slot in shared if slot in values})
    return Trial(folded - set(group.names), group.names, base, lambda slot: slot in values and slot not in shared)


def _scorer(evaluation: Evaluation) -> tuple[str, Callable[[list[Fact]], ByName]]:
    """What is counted, in words, and how. Gold that is given person by person counts an address once for each."""
    by_person = evaluation.corpus.person_labels() if evaluation.corpus else {}
    gold = {person: set(labels[EMAIL]) for person, labels in by_person.items() if EMAIL in labels}
    if not gold:
        pages = {page: {EMAIL: labels[EMAIL]} for page, labels in evaluation.gold.items() if EMAIL in labels}
        return "Addresses page by page, by exact match", lambda facts: evaluation.measure.score(pages, facts).by_name
    person_of: dict[str, str] = {}
    shown: defaultdict[str, set[str]] = defaultdict(set)
    for page in evaluation.items:
        if isinstance(page, Page) and page.person in gold:
            person_of[page.id] = page.person
            shown[page.person].update(map(str.lower, plain_addresses(page.snippet)))

    def score(facts: list[Fact]) -> ByName:
        claimed = defaultdict(set)
        for fact in facts:
            claimed[person_of.get(fact.page)].add(fact.value.lower())
        return {person: _counts(claimed[person] & own, gold[person] & own) for person, own in shown.items() if own}

    right = sum(len(gold[person] & own) for person, own in shown.items())
    return f"The {sum(map(len, shown.values()))} plain addresses in the snippets, of which {right} are right", score


def _counts(claimed: set[str], right: set[str]) -> Counts:
    return Counts(len(claimed & right), len(claimed - right), len(right - claimed))


def _methods(emails: _Emails, factors: list[str], stages: list[ByName]) -> Section:
    scores = [("MagicFG", emails.score(emails.reported)), *emails.baselines(factors)]
    scores += zip(["basic: no logic factor", *map(LOGIC_FACTORS.__getitem__, factors)], stages, strict=True)
    if any(trial.learned for trial in emails.experiment.trials):
        scores.append(("MagicFG, learned by BP likelihood", emails.refitted(learner=BP_LIKELIHOOD)))
    rows: list[list[Cell]] = []
    for name, by_name in scores:
        total, spread = sum(by_name.values(), Counts()), interval(by_name)
        rows.append([name, *(100 * value for value in (total.precision, total.recall, *spread))])
    method = (
        f"{emails.unit}, never with weights learned from that name. 95% intervals by bootstrap over names. "
        f"{BASELINE_CREDIT} Each logic factor is added to those above it, and the email weights are learned again."
    )
    return Section("email", "Email", method, ("method", "precision", "recall", "F", "F low", "F high"), rows)


def _factors(emails: _Emails, factors: list[str], stages: list[ByName]) -> Section:
    rows: list[list[Cell]] = []
    for rule in factors:
        count, atoms = emails.experiment.firings(rule)
        gain = paired_interval(emails.refitted(without=[rule]), stages[-1])
        labelled = int((emails.experiment.labels[atoms] >= 0).sum())
        rows.append([rule, count, len(atoms), labelled, *(100 * value for value in gain)])
    method = (
        f"How often each fires among the {len(emails.facts):,} candidates, and the F that it adds to the same model "
        "without it, with a paired 95% interval."
    )
    columns = ("factor", "fires", "candidates", "labelled", "F gain", "gain low", "gain high")
    return Section("email_factors", "Logic factors for email", method, columns, rows)
