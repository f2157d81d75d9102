"""The precision-recall and calibration plots, drawn as SVG from their tables. Both axes run from 0 to 100."""

from collections.abc import Mapping

from markupsafe import Markup

from personfacts.evaluation.sections import Section

_LEFT, _TOP, _WIDTH, _HEIGHT = 52, 12, 412, 270


def plot_of(section: Section, sections: Mapping[str, Section]) -> Markup | None:
    if section.key == "precision_recall":
        return _precision_recall(section, sections["attributes"])
    return _calibration(section) if section.key == "calibration" else None


def _precision_recall(curve: Section, overall: Section) -> Markup:
    points = [(row["recall"], row["precision"]) for row in curve.records()]
    marks = [_line(0, 80, 100, 80, "guide"), _curve(points)]
    # A baseline in the second row was measured on all these values; further down, on only some.
    for row in overall.records()[:2]:
        if row["scope"] in ("all values", "baseline"):
            is_ours = row["scope"] == "all values"
            label = f"{'as reported' if is_ours else 'baseline'}, F {row['F']:.1f}"
            x, y = row["recall"], row["precision"]
            marks.append(_dot(x, y, 6, "" if is_ours else "other", f"precision {y:.1f}, recall {x:.1f}"))
            on_right = is_ours and x < 65
            place = (
                (_x(x) + 10, _y(y) - 2, "start") if on_right else (_x(x) - 8, _y(y) + 22, "end" if x > 35 else "start")
            )
            marks.append(_text(*place, label, "label"))
    return _chart("Precision against recall, as the threshold falls", "recall", "precision", marks)


def _calibration(bins: Section) -> Markup:
    rows = bins.records()
    points = [(row["mean probability"], row["share right"]) for row in rows]
    most = max((row["facts"] for row in rows), default=1)
    dots = [
        _dot(x, y, 3 + 7 * (row["facts"] / most) ** 0.5, "", f"{row['facts']:,} facts, {y:.1f}% right")
        for (x, y), row in zip(points, rows, strict=True)
    ]
    marks = [_line(0, 0, 100, 100, "guide"), _curve(points), *dots]
    return _chart("The share of facts that are right, by their probability", "probability", "share right", marks)


def _chart(description: str, across: str, upward: str, marks: list[Markup]) -> Markup:
    axes = []
    for tick in range(0, 101, 20):
        axes += [_line(tick, 0, tick, 100, "grid"), _text(_x(tick), _y(0) + 18, "middle", str(tick))]
        axes += [_line(0, tick, 100, tick, "grid"), _text(_x(0) - 6, _y(tick) + 4, "end", str(tick))]
    axes.append(_text(_x(50), _y(0) + 38, "middle", f"{across} (%)"))
    turned = Markup('<g transform="translate(13 {}) rotate(-90)">{}</g>')
    axes.append(turned.format(_y(50), _text(0, 0, "middle", f"{upward} (%)")))
    frame = Markup('<svg class="plot" viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>')
    return frame.format(_x(100) + 18, _y(0) + 46, description, Markup().join([*axes, *marks]))


def _x(percent: float) -> float:
    return round(_LEFT + _WIDTH * percent / 100, 1)


def _y(percent: float) -> float:
    return round(_TOP + _HEIGHT * (1 - percent / 100), 1)


def _line(x1: float, y1: float, x2: float, y2: float, kind: str) -> Markup:
    return Markup('<line class="{}" x1="{}" y1="{}" x2="{}" y2="{}"/>').format(kind, _x(x1), _y(y1), _x(x2), _y(y2))


def _curve(points: list[tuple[float, float]]) -> Markup:
    return Markup('<polyline class="curve" points="{}"/>').format(" ".join(f"{_x(x)},{_y(y)}" for x, y in points))


def _dot(x: float, y: float, radius: float, kind: str, hint: str) -> Markup:
    circle = Markup('<circle class="{}" cx="{}" cy="{}" r="{:.1f}"><title>{}</title></circle>')
    return circle.format(kind, _x(x), _y(y), radius, hint)


def _text(x: float, y: float, anchor: str, text: str, kind: str = "") -> Markup:
    return Markup('<text class="{}" x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>').format(kind, x, y, anchor, text)
