"""`diff` and `watch`: a difference, as text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from personfacts.authoring.changes import Change, Difference
from personfacts.authoring.display import bold, counted, dim, painted, quoted, signed, styled, table
from personfacts.scoring.attributes import AttributeScores
from personfacts.scoring.bootstrap import LEVEL, paired_interval

_SHOWN_RULES = 8
_SHOWN_CHANGES = 5
_VERDICTS = {True: "right", False: "wrong", None: "unlabelled"}


def score_line(scores: AttributeScores) -> str:
    counts = scores.overall
    measures = f"precision {100 * counts.precision:.1f}, recall {100 * counts.recall:.1f}"
    return f"{bold(f'F {100 * counts.f:.1f}')}  {measures}, over {counted(len(scores.by_name), 'name')}"


def gain_text(before: AttributeScores, after: AttributeScores) -> str:
    gain, low, high = (100 * bound for bound in paired_interval(before.by_name, after.by_name))
    if len(after.by_name) < 2:
        return f"{painted(signed(gain))}, on one name"
    return f"{painted(signed(gain))}, {LEVEL:.0%} interval {signed(low)} to {signed(high)}"


def difference_lines(difference: Difference, everything: bool = False) -> Iterator[str]:
    changes, before, after = difference
    if after.cells:
        old, new = before.overall, after.overall
        yield f"{bold(f'F {100 * old.f:.1f} → {100 * new.f:.1f}')}  ({gain_text(before, after)})"
        yield dim(
            f"precision {100 * old.precision:.1f} → {100 * new.precision:.1f}, "
            f"recall {100 * old.recall:.1f} → {100 * new.recall:.1f}, over {counted(len(after.by_name), 'name')}"
        )
    if not changes:
        yield "No fact was gained or lost."
        return
    kinds = [(gained, right) for gained in (True, False) for right in _VERDICTS]
    kinds = [kind for kind in kinds if any((change.gained, change.right) == kind for change in changes)]
    yield from [""] * bool(after.cells)
    yield from _by_rule(changes, kinds, everything)
    for gained, right in kinds:
        own = [change for change in changes if (change.gained, change.right) == (gained, right)]
        own.sort(key=lambda change: -abs((change.after or 0) - (change.before or 0)))
        colour = "bold" if right is None else "green" if gained == right else "red"
        yield ""
        yield painted(styled(f"{len(own):,} {_title(gained, right)}", colour))
        yield from table([_row(change) for change in (own if everything else own[:_SHOWN_CHANGES])], "><<<")
        if not everything and len(own) > _SHOWN_CHANGES:
            yield dim(f"  and {len(own) - _SHOWN_CHANGES:,} more: see --all")


def _title(gained: bool, right: bool | None) -> str:
    return f"{'gained' if gained else 'lost'}, {_VERDICTS[right]}"


def _by_rule(changes: Sequence[Change], kinds: Sequence[tuple[bool, bool | None]], everything: bool) -> Iterator[str]:
    cells = Counter((change.rule, change.gained, change.right) for change in changes)
    rules = [rule for rule, _ in Counter(change.rule for change in changes).most_common()]
    header = [styled(text, "dim") for text in ("rule", *(_title(*kind) for kind in kinds))]
    shown = rules if everything else rules[:_SHOWN_RULES]
    rows = [[rule, *(f"{cells[rule, *kind]:,}" for kind in kinds)] for rule in shown]
    if rest := rules[len(shown) :]:
        rows.append([f"{len(rest)} others", *(f"{sum(cells[rule, *kind] for rule in rest):,}" for kind in kinds)])
    yield from table([header, *rows], "<" + ">" * len(kinds), indent="")


def _row(change: Change) -> Sequence[str]:
    before, after = ("   -" if p is None else f"{p:.2f}" for p in (change.before, change.after))
    name, page, attribute, value = change.answer
    return f"{before} → {after}", f"{attribute} {quoted(value)}", change.rule, styled(f"{name}, page {page}", "dim")
