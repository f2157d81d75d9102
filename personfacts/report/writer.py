"""Follows a run from its input to its records, and then writes its report."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from personfacts.corpora import Corpus, is_corpus, open_corpus
from personfacts.model import Page, Skipped
from personfacts.outputs.folder import OutputFolder
from personfacts.report.contents import Contents
from personfacts.report.provenance import InputDigest, Provenance, provenance_of
from personfacts.report.rule_usage import usage_section
from personfacts.report.run_scores import LabelledPages, RunScores, evaluate_command, scores_of_run
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings

REPORT_FILE, SCORES_FILE = "report.html", "scores.json"
SCORES_FORMAT = 1


class Report:
    """Memory is bounded, however many pages and records pass through."""

    def __init__(self, settings: Settings, sources: Sequence[str], data: Path | None = None) -> None:
        self._settings, self._sources, self._data = settings, [str(source) for source in sources], data
        self._contents, self._digest, self._labelled = Contents(), InputDigest(), LabelledPages()

    def watch(self, items: Iterable[Page | Skipped]) -> Iterator[Page | Skipped]:
        """The same items, noted as they pass."""
        for item in items:
            if isinstance(item, Page):
                self._digest.add(item)
                self._labelled.add(item)
            yield item

    def add(self, record: object) -> None:
        self._contents.add(record)

    def write(self, folder: OutputFolder) -> str:
        """The report of an extraction. Returns a line about its score, or about how to get one, or else ""."""
        corpus = self._corpora[0] if len(self._sources) == len(self._corpora) == 1 else None
        command = evaluate_command(self._sources, self._data, self._settings)
        scores = scores_of_run(self._labelled, self._contents, self._settings, corpus, command)
        self.write_scored(folder, scores)
        return scores.line

    def write_scored(self, folder: OutputFolder, scores: RunScores, left_out: str = "") -> None:
        from personfacts.report.document import write_document

        rulebook, sections = load_rulebook(self._settings.rules), list(scores.sections)
        if sections:
            tables = {section.key: section.as_json() for section in sections}
            with folder.open(SCORES_FILE) as file:
                json.dump({"format": SCORES_FORMAT, **tables, "made_with": self._provenance.entries}, file, indent=1)
        if self._contents.names and all(section.key != "rules" for section in sections):
            sections.append(usage_section(self._contents, rulebook))
        with folder.open(REPORT_FILE) as file:
            write_document(file, self._contents, sections, rulebook, self._provenance, scores.notice, left_out)

    @cached_property
    def _corpora(self) -> list[Corpus]:
        return [open_corpus(source, self._data) for source in self._sources if is_corpus(source)]

    @cached_property
    def _provenance(self) -> Provenance:
        return provenance_of(self._sources, self._corpora, self._digest, self._settings)
