"""The scores that an extraction can show honestly and cheaply, and otherwise the command that gives them."""

import shlex
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from personfacts import locations
from personfacts.analysis import recall
from personfacts.corpora import Corpus, is_corpus
from personfacts.evaluation.attribute_scores import (
    answered_cases,
    attribute_sections,
    held_out_method,
    held_out_names,
    held_out_parts,
)
from personfacts.evaluation.measure import Measure, gold_for
from personfacts.evaluation.recorded_baselines import with_baselines
from personfacts.evaluation.sections import Case, Section
from personfacts.model import Fact, InputPage, Page
from personfacts.outputs.run import shown_source
from personfacts.report.contents import MOST_INPUTS, Contents
from personfacts.rulebook import load_rulebook
from personfacts.scoring.attributes import Answer
from personfacts.settings import Settings


class RunScores(NamedTuple):
    """`notice` is for the report, and `line` for the terminal."""

    sections: Sequence[Section] = ()
    notice: str = ""
    line: str = ""


class LabelledPages:
    """Without their content. Those that are later skipped count too: their values are missed."""

    def __init__(self) -> None:
        self.pages: list[Page] = []
        self.is_whole = True

    def add(self, page: Page) -> None:
        if page.labels:
            self.is_whole &= len(self.pages) < MOST_INPUTS
            if self.is_whole:
                self.pages.append(Page(page.name, page.id, labels=page.labels))


def evaluate_command(sources: Sequence[str], data: Path | None, settings: Settings) -> str:
    words = ["personfacts", "evaluate", shown_source(sources[0]) if len(sources) == 1 else "SOURCE"]
    words += ["--data", str(data)] if data else []
    words += ["--rules", str(settings.rules)] if settings.rules.resolve() != locations.RULES.resolve() else []
    is_plain_corpus = len(sources) == 1 and is_corpus(sources[0]) and "--rules" not in words
    return f"{shlex.join(words)} --out DIR" + (
        f" (in a checkout: make evaluate CORPUS={sources[0]})" if is_plain_corpus else ""
    )


def scores_of_run(
    labelled: LabelledPages, contents: Contents, settings: Settings, corpus: Corpus | None, command: str
) -> RunScores:
    if not labelled.pages:
        return RunScores()
    rulebook = load_rulebook(settings.rules)
    gold = gold_for(rulebook.attributes, labelled.pages)
    if (reason := _reason_against(labelled, contents, settings)) or not gold:
        notice = f"This run is not scored{f', as {reason}' * bool(reason)}. For scores, run: {command}"
        return RunScores((), notice, notice)
    names = {name for name, _ in gold}
    seen = set(filter(rulebook.steps["attributes"].weights.learned_from, names))
    unseen = names - seen
    folds, facts = _out_of_fold(seen, contents.inputs, settings)
    unscored = seen.difference(*folds)
    notice = f"For plots, losses by stage and each rule's worth, run: {command}"
    if unscored:
        these = f"{len(unscored)} of these names" if unseen else "these names"
        notice = (
            f"The weights were learned from {these}, so a score on them would flatter. "
            f"For cross-validated scores, run: {command}"
        )
    if unscored == names:
        return RunScores((), notice, notice)
    if folds:
        notice = f"The profiles use the stored weights. The scores use each name's cross-validation fold. {notice}"
    facts += (fact for name in sorted(unseen & contents.names.keys()) for fact in contents.names[name].facts)
    scores = Measure(corpus).score({page: gold[page] for page in gold if page[0] not in unscored}, facts)
    cases = [*answered_cases(scores, facts), *(_missed(answer, contents) for answer in scores.missed)]
    method = held_out_method(folds, unseen)
    sections = with_baselines(attribute_sections(scores, method, held_out_parts(folds, unseen), cases), corpus)
    total = scores.overall
    line = f"Precision {100 * total.precision:.1f}, recall {100 * total.recall:.1f}, F {100 * total.f:.1f}"
    return RunScores(sections, notice, f"{line}: {held_out_names(folds, unseen)}.")


def _reason_against(labelled: LabelledPages, contents: Contents, settings: Settings) -> str:
    if settings.corrections:
        return "corrections shaped its facts"
    return "" if labelled.is_whole and contents.has_all_facts else "it is too large for the report"


def _out_of_fold(
    names: Collection[str], inputs: Sequence[InputPage], settings: Settings
) -> tuple[list[Sequence[str]], list[Fact]]:
    """The folds and their facts, if fold weights are in the cache. Fitting them would take longer than the run."""
    if not names or settings.cache is None:
        return [], []
    from personfacts.authoring.bench import quick_held_out
    from personfacts.evaluation.fold_cache import remembered

    folds = remembered(names, load_rulebook(settings.rules).steps["attributes"], settings)
    if set(names) != {name for fold in folds for name in fold.names}:
        return [], []
    recalled = recall([(page.as_page(), page.reading) for page in inputs if page.name in names], settings)
    pages = [page for page in recalled if page]
    held_out = quick_held_out(pages, settings) if pages and len(pages) == len(recalled) else None
    return ([group.names for group in held_out.groups], list(held_out.facts)) if held_out else ([], [])


def _missed(answer: Answer, contents: Contents) -> Case:
    from personfacts.authoring.losses import places_of

    own = contents.names.get(answer.name)
    page = own.pages.get(answer.page) if own else None
    return Case(answer, "missed", span=next(iter(places_of(answer.value, page.text)), None) if page else None)
