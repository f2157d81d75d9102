"""Scores per link, for a corpus in which links are the candidates and only they are labelled."""

import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from personfacts import locations
from personfacts.evaluation.attribute_scores import counts_row
from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.held_out import DEFAULT_FOLDS, CrossValidation
from personfacts.evaluation.judging import Group, judge
from personfacts.evaluation.sections import Section
from personfacts.gazetteers import load_gazetteers
from personfacts.model import CleanPage, Fact
from personfacts.rulebook import load_rulebook
from personfacts.scoring.links import score_links
from personfacts.settings import Settings
from personfacts.training.attributes import AttributeTraining

_COLUMNS = ("links", "precision", "recall", "F")
_METHOD = (
    "Each link takes the most probable attribute, or none. Weights are learned from this corpus alone. "
    "The original split has most articles on both sides, so only the cross-validated row is about unseen people."
)


def link_tables(evaluation: Evaluation) -> list[Section]:
    corpus = evaluation.corpus
    links = corpus.links() if corpus and not evaluation.answers else []
    if not corpus or not links:
        return []
    texts = [CleanPage(analysed.page.name, analysed.page.id, "", analysed.text) for analysed in evaluation.pages]
    folds = evaluation.folds or DEFAULT_FOLDS
    with tempfile.TemporaryDirectory() as scratch:
        settings = _with_protocol(evaluation.settings, locations.CORPORA / f"{corpus.name}.mln", Path(scratch))
        scores = score_links(links, texts, CrossValidation(evaluation.pages, settings, folds).run().facts)
        rows = [counts_row(f"{folds} folds by article", scores.overall)]
        if test := corpus.splits.get("test") if len(corpus.splits) > 1 else None:
            held = {page.id for name in test.names for page in test.pages(name)}
            facts = _learned_from_the_rest(evaluation, settings, held)
            rows.append(
                counts_row("original split", score_links((k for k in links if k.page in held), texts, facts).overall)
            )
    by_attribute = [counts_row(*item) for item in scores.by_attribute.items()]
    return [
        Section("links", "Links", _METHOD, ("protocol", *_COLUMNS), rows),
        Section("links_by_attribute", "Links by attribute", "Cross-validated.", ("attribute", *_COLUMNS), by_attribute),
    ]


def _with_protocol(settings: Settings, protocol: Path, folder: Path) -> Settings:
    shutil.copytree(settings.gazetteers, folder / "gazetteers")
    for path in [*settings.rules.glob("*.mln"), protocol]:
        shutil.copy(path, folder)
    return replace(settings, rules=folder)


def _learned_from_the_rest(evaluation: Evaluation, settings: Settings, held: set[str]) -> Iterable[Fact]:
    pages = [replace(a, page=replace(a.page, labels=None)) if a.page.id in held else a for a in evaluation.pages]
    names = sorted({analysed.page.name for analysed in pages})
    step = load_rulebook(settings.rules).steps["attributes"]
    training = AttributeTraining(pages, step, load_gazetteers(settings.gazetteers), {"train": names})
    group = Group("train", names, training.fit("train"), training.seeds["train"])
    return judge(pages, training.candidates, [group], settings.threshold, ()).facts
