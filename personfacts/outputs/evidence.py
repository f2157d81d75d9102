"""The attribute step as two files for `mln infer`: the pages' evidence, and the rules with their weights."""

from typing import IO, Any

import mln
from mln.syntax.printer import constant_text
from personfacts.analysis import Analysed
from personfacts.attributes import extra_evidence
from personfacts.gazetteers import load_gazetteers
from personfacts.outputs.folder import OutputFolder
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings
from personfacts.tables import PLACES

EVIDENCE_FILE, PROGRAM_FILE = "evidence.db", "evidence.mln"


class EvidenceWriter:
    def __init__(self, file: IO[str], settings: Settings) -> None:
        self._file, self._step = file, load_rulebook(settings.rules).steps["attributes"]
        self._types, self._base = self._step.types, 0
        file.write(f"// Format 1. Run: mln infer {PROGRAM_FILE} -e {EVIDENCE_FILE} -q Fact --method bp\n")
        for predicate, rows in extra_evidence(load_gazetteers(settings.gazetteers).seeds).items():
            self._write(predicate, rows)

    def add(self, page: Analysed) -> None:
        """Token and mention ids go on from those of the page before."""
        self._file.write("\n")
        for predicate, columns in sorted(page.tables.items()):
            self._write(predicate, zip(*columns, strict=True))
        self._base += page.places

    def write_program(self, folder: OutputFolder) -> None:
        program = self._step.program
        written = {(rule.name, ()): rule.weight for rule in program.rules if rule.weight is not None}
        plain = {(rule.name, ()): 0.0 for rule in program.rules if not rule.template_variables}
        with folder.open(PROGRAM_FILE) as file:
            file.write(mln.Learned(program, plain | dict(self._step.weights.values) | written).text())

    def _write(self, predicate: str, rows: Any) -> None:
        if types := self._types.get(predicate):
            dialect = self._step.program.dialect
            for row in sorted(set(rows)):
                values = (
                    value + self._base if kind in PLACES else value for kind, value in zip(types, row, strict=True)
                )
                self._file.write(f"{predicate}({', '.join(constant_text(value, dialect) for value in values)})\n")
