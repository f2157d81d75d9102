"""The scores of each categorical attribute that a source has labels for, such as gender."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from personfacts.evaluation.category_baselines import simple_baselines
from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.experiments import BASELINE_CREDIT, BP_LIKELIHOOD, Experiment, Trial
from personfacts.evaluation.sections import Cell, Section
from personfacts.model import Page
from personfacts.population.rows import GENDER, load_categories
from personfacts.rulebook import load_rulebook
from personfacts.scoring.categories import Classes, macro_f
from personfacts.search.keywords import contrast, tf_idf
from personfacts.training.fitting import folds_of
from personfacts.training.labels import UNLABELLED
from personfacts.training.population import PRIORS, PopulationTraining

_FOLDS = 5
_SAME_NAME = "same-first-name"
_NAME_RULES = ("listed-name", "recorded-name", "recorded-last-name")
_SHOWN_WORDS = 5


def category_tables(evaluation: Evaluation) -> Iterator[Section]:
    attributes = load_categories(evaluation.settings).values
    pages = [item for item in evaluation.items if isinstance(item, Page)]
    if evaluation.answers or not any(attribute in (page.labels or ()) for page in pages for attribute in attributes):
        return
    if not evaluation.folds:
        load_rulebook(evaluation.settings.rules).require_weights()
    training = PopulationTraining(pages, evaluation.settings)
    experiment = _experiment(training, evaluation.folds)
    probabilities = experiment.probabilities()
    if not evaluation.folds:
        # Everybody whom the stored weights never saw is judged by exactly those.
        unseen = training.fitter.atoms_of(experiment.trials[-1].judged)
        stored = training.graph.grounding.weights(training.categories.step.weights.values)
        probabilities[unseen] = training.graph.probabilities(stored)[unseen]
    for attribute in attributes:
        if any(attribute in gold for gold in training.gold):
            tables = _Tables(evaluation, training, experiment, attribute, probabilities)
            yield from (tables.overall(), tables.by_class(), tables.errors(), tables.methods())
            yield from tables.logic_factor()
            yield tables.keywords()


def _experiment(training: PopulationTraining, folds: int | None) -> Experiment:
    """People whom the stored weights were learned from go into folds; with `folds` given, everybody does."""
    step = training.categories.step
    folded = {key for key in training.labelled if folds or step.weights.learned_from(key)}
    folded_trials = [Trial(folded - set(fold), fold) for fold in folds_of(folded, folds or _FOLDS)]
    rest = set(training.keys) - folded
    # The variants can be learned again only from a source that has all of the stored weights' training data.
    has_all = folded and (folds or not step.weights.names_besides(folded))
    last = Trial(folded, rest) if has_all else Trial((), rest, step.weights)
    owners = [training.keys[person] for person in training.graph.person]
    return Experiment(step, training.graph.grounding, training.fitter.labels, owners, [*folded_trials, last], PRIORS)


class _Tables:
    """`_atoms[person, class]` is the atom for that person having that value."""

    def __init__(
        self,
        evaluation: Evaluation,
        training: PopulationTraining,
        experiment: Experiment,
        attribute: str,
        probabilities: NDArray[np.float64],
    ) -> None:
        graph = training.graph
        self._training, self._experiment, self._attribute = training, experiment, attribute
        self._values = values = list(training.categories.values[attribute])
        own = np.flatnonzero(graph.attribute == attribute)
        self._atoms = np.empty((len(training.rows), len(values)), np.int64)
        self._atoms[graph.person[own], list(map(values.index, graph.value[own]))] = own
        self._gold = np.array([values.index(g[attribute]) if attribute in g else UNLABELLED for g in training.gold])
        self._forced = self._choice(probabilities)
        self._answered = graph.reported(probabilities, evaluation.settings.threshold)[self._atoms].sum(axis=1) > 0
        people = np.array([row.person for row in training.rows], object)
        splits = evaluation.corpus.splits if evaluation.corpus else {}
        masks = {name: np.isin(people, list(split.person_labels())) for name, split in splits.items()}
        labelled = self._gold != UNLABELLED
        self._splits = {name: mask & labelled for name, mask in masks.items() if (mask & labelled).any()}
        self._splits = self._splits or {"all": labelled}
        self._basic = self._choice(experiment.probabilities([_SAME_NAME]))

    def overall(self) -> Section:
        rows: list[list[Cell]] = [
            [
                split,
                int(people.sum()),
                *(100 * value for value in macro_f(self._gold[people], self._forced[people])),
                _percent(self._gold == self._forced, people & self._answered),
                _percent(self._answered, people),
            ]
            for split, people in self._splits.items()
        ]
        method = (
            "Macro-F1 is of the forced choice, with a 95% interval by bootstrap over people. Precision and coverage "
            "are of the default, which may answer unknown. People whom the stored weights were learned from are "
            "cross-validated, and the others are judged by those weights."
        )
        columns = ("split", "people", "macro-F1", "F low", "F high", "precision", "coverage")
        return Section(self._attribute, self._attribute.capitalize(), method, columns, rows)

    def by_class(self) -> Section:
        rows: list[list[Cell]] = []
        for split, people in self._splits.items():
            for number, value in enumerate(self._values):
                gold, chosen = people & (self._gold == number), people & (self._forced == number)
                f = 200 * int((gold & chosen).sum()) / max(int(gold.sum() + chosen.sum()), 1)
                precision, coverage = _percent(gold, chosen & self._answered), _percent(self._answered, gold)
                rows.append([f"{split}, {value}", int(gold.sum()), f, precision, coverage])
        columns = ("class", "people", "forced F", "precision", "coverage")
        return self._section("classes", "by class", "", columns, rows)

    def errors(self) -> Section:
        has_keyword = np.array(
            [any(use.attribute == self._attribute for use in row.uses) for row in self._training.rows]
        )
        what, wrong = "pronouns" if self._attribute == GENDER else "keywords", self._gold != self._forced
        rows: list[list[Cell]] = []
        for split, people in self._splits.items():
            for number, value in enumerate(self._values):
                for word, part in (("with", has_keyword), ("without", ~has_keyword)):
                    own = people & (self._gold == number) & part
                    counts = own.sum(), (own & wrong).sum(), (own & wrong & self._answered).sum()
                    rows.append([f"{split}, {value}, {word} {what}", *map(int, counts), _percent(wrong, own)])
        columns = ("people", "number", "forced errors", "default errors", "forced error rate")
        return self._section("errors", "errors", "", columns, rows)

    def methods(self) -> Section:
        experiment, training = self._experiment, self._training
        choices = [("MagicFG", self._forced), *simple_baselines(training, self._attribute, self._commonest())]
        if self._can_learn:
            features = experiment.features([_SAME_NAME])
            rows_of_people = np.hstack([features[column].toarray() for column in self._atoms.T])
            choices += experiment.classified(rows_of_people, self._gold, training.keys)
        choices += [("basic: no logic factor", self._basic), ("+CC", self._forced)]
        if self._can_learn:
            choices.append(("MagicFG, learned by BP likelihood", self._refitted(learner=BP_LIKELIHOOD)))
        rows: list[list[Cell]] = [
            [name, *(100 * macro_f(self._gold[people], chosen[people]).estimate for people in self._splits.values())]
            for name, chosen in choices
        ]
        method = f"Macro-F1 of the forced choice. {BASELINE_CREDIT} A rule or list with no answer gives the commonest."
        return self._section("methods", "by method", method, ("method", *self._splits), rows)

    def logic_factor(self) -> Iterator[Section]:
        _, atoms = self._experiment.firings(_SAME_NAME)
        linked = np.isin(self._atoms, atoms).any(axis=1)
        if not linked.any():
            return
        pairs = {"": (self._basic, self._forced)}
        if self._can_learn:
            nameless = self._refitted(*_NAME_RULES, _SAME_NAME), self._refitted(*_NAME_RULES)
            pairs[", with no name lists"] = nameless
        rows: list[list[Cell]] = [
            [
                split + variant,
                int((people & linked).sum()),
                int((people & (before != after)).sum()),
                *(100 * value for value in macro_f(self._gold[people], after[people], before[people])),
            ]
            for variant, (before, after) in pairs.items()
            for split, people in self._splits.items()
        ]
        method = (
            "The people for whom it fires, the choices that it changes, and the macro-F1 that it adds to the same "
            "model without it, with a paired 95% interval."
        )
        columns = ("split", "fires for", "changed", "F gain", "gain low", "gain high")
        yield self._section("factors", "and the same-first-name factor", method, columns, rows)

    def keywords(self) -> Section:
        split, people = next(iter(self._splits.items()))
        counts = self._training.keyword_counts(self._attribute, np.flatnonzero(people).tolist())
        rows: list[list[Cell]] = []
        for name, score in (("contrast", contrast), ("TF-IDF", tf_idf)):
            for value, words in counts.ranked(score).items():
                own = {
                    word for *meaning, word in self._training.categories.keywords if meaning == [self._attribute, value]
                }
                ranks = ", ".join(f"{word} {rank:,}" for rank, word in enumerate(words, 1) if word in own)
                rows.append([f"{name}, {value}", " ".join(words[:_SHOWN_WORDS]), ranks])
        method = f"The most telling words in {split}, by the default score and by the paper's, and the keywords' ranks."
        return self._section("queries", "query words", method, ("score", "first words", "ranks"), rows)

    @property
    def _can_learn(self) -> bool:
        return all(trial.learned for trial in self._experiment.trials)

    def _commonest(self) -> int:
        """In the first split, which is the one for training where there are several."""
        return int(np.bincount(self._gold[next(iter(self._splits.values()))]).argmax())

    def _choice(self, probabilities: NDArray[np.float64]) -> Classes:
        return probabilities[self._atoms].argmax(axis=1)

    def _refitted(self, *without: str, **options: str) -> Classes:
        return self._choice(self._experiment.probabilities(without, **options))

    def _section(self, key: str, title: str, method: str, columns: tuple[str, ...], rows: list[list[Cell]]) -> Section:
        return Section(f"{self._attribute}_{key}", f"{self._attribute.capitalize()} {title}", method, columns, rows)


def _percent(holds: NDArray[np.bool_], among: NDArray[np.bool_]) -> float | None:
    return 100 * float(holds[among].mean()) if among.any() else None
