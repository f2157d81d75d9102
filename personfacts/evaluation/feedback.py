"""Whether extraction would gain from knowing the clusters: a second stage that also sees the person's other pages."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from personfacts.attributes import facts_of
from personfacts.evaluation.candidate_scores import JudgedCandidates
from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.sections import Cell, Section
from personfacts.model import Fact
from personfacts.scoring.bootstrap import paired_interval

_LEAST_PROBABILITY = 1e-4
_METHOD = (
    "Each held-out probability is weighed again by logistic regression, fold by fold, together with what the same "
    "person's other pages say of that value. The change is from the default, with a paired 95% interval over names."
)


def feedback_table(evaluation: Evaluation, clusters: Mapping[str, Sequence[Collection[str]]]) -> Section:
    """The attribute step must have two groups of names or more."""
    from sklearn.linear_model import LogisticRegression

    held_out, judged = evaluation.held_out, JudgedCandidates(evaluation)
    everything = np.ones(len(held_out.probabilities), bool)
    candidates = facts_of(
        held_out.candidates, np.zeros(len(held_out.ledger.weights)), held_out.probabilities, everything
    )
    facts = [candidates[atom] for atom in judged.atoms]
    own = logit(np.clip(judged.probabilities, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))[:, None]
    choices = {"the default": judged.reported}
    support = _support(candidates, clusters)[judged.atoms]
    for label, features in (("weighed again alone", own), ("with the clusters", np.hstack([own, support]))):
        choices[label] = chosen = np.zeros(len(facts), bool)
        for group in held_out.groups:
            fold = np.isin([fact.name for fact in facts], group.names)
            model = LogisticRegression().fit(features[~fold], judged.right[~fold])
            chosen |= fold & (model.predict_proba(features)[:, 1] >= held_out.thresholds[judged.atoms])
    scores = {
        label: evaluation.score([facts[row] for row in np.flatnonzero(chosen)]) for label, chosen in choices.items()
    }
    rows: list[list[Cell]] = []
    for label, found in scores.items():
        change = paired_interval(scores["the default"].by_name, found.by_name)
        rows.append([label, *(100 * figure for figure in (found.overall.f, *change))])
    columns = ("facts", "F", "change", "change low", "change high")
    return Section("clusters_feedback", "Clusters fed back into extraction", _METHOD, columns, rows)


def _support(facts: Sequence[Fact], clusters: Mapping[str, Sequence[Collection[str]]]) -> NDArray[np.float64]:
    """For each fact, its value's best probability on the person's other pages, their sum, and how many offer it."""
    person_of = {(name, page): n for name, people in clusters.items() for n, own in enumerate(people) for page in own}
    keys = [
        (fact.name, person_of.get((fact.name, fact.page), fact.page), fact.attribute, fact.normalized) for fact in facts
    ]
    by_page: defaultdict[object, dict[str, float]] = defaultdict(dict)
    for key, fact in zip(keys, facts, strict=True):
        by_page[key][fact.page] = max(by_page[key].get(fact.page, 0.0), fact.probability)
    others = (
        [probability for page, probability in by_page[key].items() if page != fact.page]
        for key, fact in zip(keys, facts, strict=True)
    )
    return np.array([(max(own, default=0.0), np.log1p(sum(own)), np.log1p(len(own))) for own in others])
