"""`personfacts evaluate`: every table of scores that a source's gold allows."""

import json
from collections.abc import Callable
from pathlib import Path

from personfacts.corpora import is_corpus, open_corpus
from personfacts.errors import UserError
from personfacts.evaluation.attribute_scores import attribute_sections
from personfacts.evaluation.held_out import CrossValidation
from personfacts.evaluation.sections import Section
from personfacts.inputs.sources import read_sources
from personfacts.model import Page
from personfacts.outputs.folder import OutputFolder
from personfacts.outputs.weps import counts_in_weps, read_attribute_answers
from personfacts.pipeline import Progress, analyse_all, readable
from personfacts.scoring.attributes import gold_of, score_attributes
from personfacts.settings import Settings
from personfacts.workers import Workers

SCORES_FORMAT = 1


def evaluate_source(
    source: str,
    data: Path | None,
    settings: Settings,
    folds: int | None,
    answers: Path | None,
    folder: OutputFolder,
    progress: Progress,
    notify: Callable[[str], object],
) -> list[Section]:
    corpus = open_corpus(source, data) if is_corpus(source) else None
    items = list(read_sources(source, data=data, notify=notify))
    gold = gold_of(item for item in items if isinstance(item, Page))
    if answers:
        if not gold:
            raise UserError(f"{source} has no labels to score against.")
        claimed = read_attribute_answers(answers, sorted({name for name, _ in gold}))
        sections = attribute_sections(score_attributes(gold, claimed), "Another system's answers.", {})
    else:
        with Workers(settings.jobs) as workers:
            pages = readable(analyse_all(items, settings, workers, progress))
        validation = CrossValidation(pages, settings, folds)
        facts = validation.run().facts
        if corpus and corpus.answers:
            facts = list(filter(counts_in_weps, facts))
        scores = score_attributes(gold, facts, corpus.spell if corpus else str)
        sections = attribute_sections(scores, _method_of(validation), _parts_of(validation))
    with folder.open("scores.json") as file:
        json.dump({"format": SCORES_FORMAT, **{section.key: section.as_json() for section in sections}}, file, indent=1)
    return sections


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
