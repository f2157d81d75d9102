"""report.html: one file with its style, script and data inside."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import IO, NamedTuple

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from personfacts.evaluation.probability_scores import CALIBRATION_ERROR, LEAST_PROBABILITY, THRESHOLD
from personfacts.evaluation.sections import Cell, Section
from personfacts.model import CleanPage, Fact, Profile, Skipped
from personfacts.report.contents import Contents
from personfacts.report.data import ReportData
from personfacts.report.plots import plot_of
from personfacts.report.provenance import Provenance
from personfacts.rulebook import Rulebook

_ASSETS = Path(__file__).parent / "assets"
_WITH_BARS = {("by_attribute", "F"), ("by_name", "F"), ("losses", "share")}
# A table with more columns, or longer rows, takes the whole width.
_HALF_COLUMNS, _HALF_CHARACTERS = 8, 90


class _Cell(NamedTuple):
    text: str
    number: float | None
    bar: str | None
    cases: int | None


class _Table(NamedTuple):
    section: Section
    kinds: list[str]
    rows: list[list[_Cell]]
    layout: str
    plot: Markup | None


class _Headline(NamedTuple):
    label: str
    figure: str
    remark: str


def write_document(
    file: IO[str],
    contents: Contents,
    sections: Sequence[Section],
    rulebook: Rulebook,
    provenance: Provenance,
    no_scores: str = "",
    left_out: str = "",
) -> None:
    """The section with the key "rules" has a tab of its own. `no_scores` says why some scores are missing."""
    skipped = [(page.name, page.page, page.reason) for page in contents.skipped]
    sections = [*sections, Section("skipped", "Skipped pages", "", ("name", "page", "reason"), skipped)]
    data, by_key = ReportData(contents, sections, rulebook), {section.key: section for section in sections}
    tables = {section.key: _table(section, by_key, data) for section in sections if section.rows}
    rules, skipped_table = tables.pop("rules", None), tables.pop("skipped", None)
    style, script = (_asset(name) for name in ("report.css", "report.js"))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(_asset("report.html"))
    file.writelines(
        template.generate(
            # The browser itself then refuses any request, and any script but this one.
            policy=f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}",
            style=Markup(style),
            script=Markup(script),
            data=Markup(data.as_json()),
            title=provenance.title,
            made_with=provenance.entries,
            summary=_summary(contents),
            left_out=f"{left_out} {contents.left_out()}".strip(),
            has_profiles=bool(contents.seen) or not tables,
            scores=list(tables.values()),
            headlines=_headlines(by_key),
            no_scores=no_scores,
            rules=rules,
            skipped=skipped_table,
            skipped_count=contents.seen[Skipped],
        )
    )


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _summary(contents: Contents) -> str:
    counts = {noun: contents.seen[kind] for kind, noun in ((Profile, "profile"), (Fact, "fact"), (CleanPage, "page"))}
    return " · ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items() if contents.seen)


def _table(section: Section, sections: Mapping[str, Section], data: ReportData) -> _Table:
    def cell_of(row: Sequence[Cell], column: str, cell: Cell) -> _Cell:
        text, number = section.shown(cell, column), cell if isinstance(cell, int | float) else None
        bar = text if (section.key, column) in _WITH_BARS and number is not None else None
        return _Cell(text, number, bar, data.case_lists.get((section.key, row[0], column)))

    rows = [[cell_of(row, *pair) for pair in zip(section.columns, row, strict=True)] for row in section.rows]
    columns = list(zip(*rows, strict=True))
    kinds = ["number" if section.is_numeric(column) else "text" for column in range(len(columns))]
    length = sum(max(len(cell.text) for cell in column) + 4 for column in columns)
    is_wide = len(columns) > _HALF_COLUMNS or length > _HALF_CHARACTERS
    return _Table(section, kinds, rows, "wide" * is_wide, plot_of(section, sections))


def _headlines(sections: Mapping[str, Section]) -> list[_Headline]:
    if "attributes" not in sections:
        return []
    rows = sections["attributes"].records()
    ours, baseline = rows[0], rows[1] if rows[1]["scope"] == "baseline" else None

    def against(measure: str) -> str:
        return f"baseline {baseline[measure]:.1f}" if baseline else ""

    spread = f"95% interval {ours['F low']:.1f}–{ours['F high']:.1f}" if ours["F low"] is not None else ""
    headlines = [
        _Headline("Attribute F", f"{ours['F']:.1f}", "; ".join(filter(None, [spread, against("F")]))),
        _Headline("Precision", f"{ours['precision']:.1f}", against("precision")),
        _Headline("Recall", f"{ours['recall']:.1f}", against("recall")),
    ]
    if quality := sections.get("probabilities"):
        row = quality.records()[0]
        shown = {column: quality.shown(cell, column) or "none" for column, cell in row.items()}
        recall_there = f"with recall {shown['recall there']}" if row[THRESHOLD] else ""
        headlines += [
            _Headline("Candidate recall", shown["candidate recall"], "gold values with a candidate"),
            _Headline("Calibration error", shown[CALIBRATION_ERROR], f"over facts above {LEAST_PROBABILITY}"),
            _Headline(THRESHOLD.capitalize(), shown[THRESHOLD], recall_there),
        ]
    return headlines
