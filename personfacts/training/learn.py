"""`personfacts learn`: fits every step that the pages have labels for, and stores the result beside the rules."""

from collections.abc import Iterator, Sequence

from personfacts import locations
from personfacts.analysis import Analysed
from personfacts.errors import UserError
from personfacts.gazetteers import LISTED, SEEDS, load_gazetteers
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings
from personfacts.training.attributes import AttributeTraining
from personfacts.training.seeds import write_seeds
from personfacts.weights import write_weights


def labelled_names(pages: Sequence[Analysed], attributes: Sequence[str]) -> list[str]:
    """The names that have a label for one of these attributes."""
    wanted = set(attributes)
    return sorted({analysed.page.name for analysed in pages if wanted.intersection(analysed.page.labels or ())})


def learn(pages: Sequence[Analysed], settings: Settings) -> Iterator[str]:
    """Yields a line on each file it has written."""
    rulebook = load_rulebook(settings.rules)
    names = labelled_names(pages, rulebook.attributes)
    if not names:
        raise UserError(
            "None of the pages has labels, so there is nothing to learn from. docs/formats.md has the format."
        )
    step = rulebook.steps["attributes"]
    own = [analysed for analysed in pages if analysed.page.name in set(names)]
    training = AttributeTraining(own, step, load_gazetteers(settings.gazetteers), {LISTED: names})
    weights = training.fit(LISTED)
    write_weights(step.weights_path, weights)
    yield f"{step.weights_path}: {len(weights.values):,} weights from {len(names):,} names"
    # Rules elsewhere that borrow the shipped gazetteers must not change them.
    if settings.gazetteers != locations.GAZETTEERS or settings.rules.resolve() == locations.RULES:
        write_seeds(settings.gazetteers / SEEDS, training.seeds[LISTED])
        yield f"{settings.gazetteers / SEEDS}: {sum(map(len, training.seeds[LISTED].values())):,} seeds"
