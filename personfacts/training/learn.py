"""`personfacts learn`: fits every step that the pages have labels for, and stores the result beside the rules."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from personfacts import locations
from personfacts.analysis import Analysed
from personfacts.errors import UserError
from personfacts.gazetteers import LISTED, SEEDS, load_gazetteers
from personfacts.model import Page, Skipped
from personfacts.people.comparison import QUERY as SAME_PERSON
from personfacts.people.comparison import rules_about
from personfacts.pipeline import Progress, analyse_all, readable
from personfacts.population.rows import load_categories
from personfacts.rulebook import load_rulebook
from personfacts.search.queries import QUERIES_FILE, write_query_words
from personfacts.settings import Settings
from personfacts.training.attributes import AttributeTraining
from personfacts.training.fitting import LEARNERS
from personfacts.training.people import Clusters, given_clusters, learn_people
from personfacts.training.population import PopulationTraining
from personfacts.training.privacy import LEAST_NAMES
from personfacts.training.seeds import write_seeds
from personfacts.weights import Weights, write_weights
from personfacts.workers import Workers

_ADJUSTED = "{}: the weights learned from {:,} other {}, adjusted to these {:,}. --fresh starts from nothing."


def labelled_names(pages: Sequence[Analysed], attributes: Sequence[str]) -> list[str]:
    """The names that have a label for one of these attributes."""
    wanted = set(attributes)
    return sorted({analysed.page.name for analysed in pages if wanted.intersection(analysed.page.labels or ())})


def learn(
    items: Iterable[Page | Skipped],
    settings: Settings,
    progress: Progress = lambda *_: None,
    learner: str = LEARNERS[0],
    fresh: bool = False,
    clusters: Clusters | None = None,
) -> Iterator[str]:
    """Yields a line on each file it has written. A step that the pages have no labels for keeps its weights.

    Unless `fresh`, a step whose weights were also learned from other names goes on from them, and so keeps that.
    `clusters` is a corpus's gold on which pages are about one person, besides what the pages' `person` says.
    """
    rulebook = load_rulebook(settings.rules)
    pages = [item for item in items if isinstance(item, Page)]
    stated = _pages_labelled_for(rulebook.attributes, pages)
    categorical = _pages_labelled_for(load_categories(settings).values, pages)
    learned = False
    for line in chain(
        _learn_attributes(stated, settings, progress, learner, fresh) if stated else (),
        _learn_people(pages, {**given_clusters(pages), **(clusters or {})}, settings, progress, fresh),
        _learn_population(categorical, settings, learner, fresh) if categorical else (),
    ):
        learned = True
        yield line
    if not learned:
        raise UserError(
            "None of the pages has labels, so there is nothing to learn from. docs/formats.md has the format."
        )


def _pages_labelled_for(attributes: Iterable[str], pages: Sequence[Page]) -> list[Page]:
    """All the pages of those who have such a label. Only these are read, which spares most of a mixed source."""
    wanted = set(attributes)
    people = {(page.name, page.person) for page in pages if wanted.intersection(page.labels or ())}
    return [page for page in pages if (page.name, page.person) in people]


def _learn_attributes(
    pages: Sequence[Page], settings: Settings, progress: Progress, learner: str, fresh: bool
) -> Iterator[str]:
    rulebook = load_rulebook(settings.rules)
    step = rulebook.steps["attributes"]
    with Workers(settings.jobs) as workers:
        analysed = readable(analyse_all(pages, settings, workers, progress))
    if not (names := labelled_names(analysed, rulebook.attributes)):
        return
    gazetteers = load_gazetteers(settings.gazetteers)
    if not fresh and (others := step.weights.names_besides(names)):
        # The stored weights go with the stored seeds and threshold, so those stay.
        fitter = AttributeTraining(analysed, step, gazetteers, {}).fitter
        write_weights(step.weights_path, fitter.fit(names, learner=learner, base=step.weights))
        yield _ADJUSTED.format(step.weights_path, others, "names", len(names))
        return
    training = AttributeTraining(analysed, step, gazetteers, {LISTED: names})
    weights = training.fit(LISTED, learner=learner)
    write_weights(step.weights_path, weights)
    yield f"{step.weights_path}: {len(weights.values):,} weights from {len(names):,} names"
    # Rules elsewhere that borrow the shipped gazetteers must not change them.
    if settings.gazetteers != locations.GAZETTEERS or settings.rules.resolve() == locations.RULES:
        write_seeds(settings.gazetteers / SEEDS, training.seeds[LISTED])
        yield f"{settings.gazetteers / SEEDS}: {sum(map(len, training.seeds[LISTED].values())):,} seeds"


def _learn_people(
    pages: Sequence[Page], gold: Clusters, settings: Settings, progress: Progress, fresh: bool
) -> Iterator[str]:
    step = load_rulebook(settings.rules).steps["people"]
    own = [page for page in pages if page.name in gold and page.content is not None]
    if len({page.name for page in own}) < LEAST_NAMES or not rules_about(step, SAME_PERSON):
        return
    with Workers(settings.jobs) as workers:
        analysed = readable(analyse_all(own, settings, workers, progress))
    if not (names := {page.page.name for page in analysed}):
        return
    others = 0 if fresh else step.weights.names_besides(names)
    weights = learn_people(analysed, gold, settings, step.weights if others else Weights())
    write_weights(step.weights_path, weights)
    if others:
        yield _ADJUSTED.format(step.weights_path, others, "names", len(names))
    else:
        yield f"{step.weights_path}: {len(weights.values):,} weights from the clusters of {len(names):,} names"


def _learn_population(pages: Sequence[Page], settings: Settings, learner: str, fresh: bool) -> Iterator[str]:
    training = PopulationTraining(pages, settings)
    path = training.categories.step.weights_path
    others = training.categories.step.weights.names_besides(training.labelled)
    if training.labelled and others and not fresh:
        write_weights(path, training.fit_further(learner))
        yield _ADJUSTED.format(path, others, "people", len(training.labelled))
    elif training.labelled:
        weights = training.fit_all(learner)
        write_weights(path, weights)
        yield f"{path}: {len(weights.values):,} weights from {len(training.labelled):,} people"
        if words := training.query_words():
            write_query_words(settings.rules, words)
            yield f"{settings.rules / QUERIES_FILE}: the query words for {', '.join(words)}"
