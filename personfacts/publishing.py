"""Runs the pipeline into the `--out` folder."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from personfacts.analysis import Analysed
from personfacts.corpora import is_corpus, open_corpus
from personfacts.inputs.corrections import IdleCorrections
from personfacts.matching import with_matches
from personfacts.model import CleanPage, InputPage, Match, Merge, Page, Record, Skipped
from personfacts.outputs.evidence import EVIDENCE_FILE, EvidenceWriter
from personfacts.outputs.exports import export_files, write_exports
from personfacts.outputs.folder import OutputFolder
from personfacts.outputs.records import FILES
from personfacts.outputs.run import RUN_FILE, write_run_file
from personfacts.outputs.tables import write_csv
from personfacts.outputs.weps import write_answers
from personfacts.pipeline import Progress, run
from personfacts.report import Report
from personfacts.request import Request
from personfacts.screening import Screen
from personfacts.validation import check_settings


def publish(
    pages: Iterable[Page | Skipped],
    out: str,
    request: Request,
    formats: Iterable[str] = (),
    *,
    observe: Callable[[Record], object] = lambda record: None,
    progress: Progress = lambda *_: None,
    notify: Callable[[str], object] = lambda note: None,
) -> str:
    """Shows `observe` every record. Returns the report's line on how the results score, which may be empty."""
    formats, asked = list(formats), request.run
    exported = export_files(formats)
    settings = replace(request.settings, evidence=EVIDENCE_FILE in exported)
    check_settings(settings)
    if settings.suppression or settings.attributes is not None:
        # The report would show the right answers, among them those that are to be left out.
        pages = (replace(item, labels=None) if isinstance(item, Page) else item for item in pages)
    data = Path(asked.data) if asked.data else None
    report, idle = Report(settings, asked.sources, data), IdleCorrections(settings.corrections)
    expected = [*exported, *FILES.values(), RUN_FILE, "report.html", *["matches.csv"] * bool(request.listed)]
    with OutputFolder(out, expect=expected, notify=notify) as folder:
        folder.start(Merge)
        folder.start(InputPage)
        with ExitStack() as stack:
            evidence = settings.evidence and EvidenceWriter(stack.enter_context(folder.open(EVIDENCE_FILE)), settings)
            records = stack.enter_context(closing(run(report.watch(pages), settings, progress, idle.withdraw)))
            for record in with_matches(records, request.listed):
                if isinstance(record, CleanPage):
                    idle.see(record.name, record.page)
                if not isinstance(record, Analysed):
                    folder.add(record)
                    report.add(record)
                    observe(record)
                elif evidence:
                    evidence.add(record)
        for notice in idle.notices():
            notify(notice)
        if evidence:
            evidence.write_program(folder)
        if request.listed:
            write_csv(folder.path("matches.csv"), Match, folder.read(Match))
        for source in filter(is_corpus, asked.sources):
            write_answers(folder, open_corpus(source, data), Screen(settings).suppresses)
        write_exports(folder, formats)
        write_run_file(folder, asked)
        return report.write(folder)
