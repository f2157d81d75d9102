"""`why-not`: the stage that lost a value, and what would have to change there."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from personfacts.authoring import losses
from personfacts.authoring.case import Case
from personfacts.authoring.display import bold, counted, dim, flowed, painted, place, plain, quoted, styled, table
from personfacts.authoring.explaining import account, heading, sentence
from personfacts.authoring.losses import STAGES, Loss, places_of
from personfacts.authoring.material import is_same
from personfacts.errors import UserError
from personfacts.model import Page
from personfacts.scoring.attributes import Answer

_NEAREST_RULES = 3
_SHOWN_OTHERS = 5
_SHOWN_PER_STAGE = 3
_ORDER = list(STAGES)


def wanted_values(
    case: Case, labelled: Sequence[Page], value: str, page: str | None, attribute: str | None
) -> list[Loss]:
    """Everything that the user may mean: by the labels, else by the attribute given, else by the candidates."""
    name = case.group.names[0] if case.group.names else case.skipped[0].name
    answers = [
        Answer(own.name, own.id, kind, known)
        for own in labelled
        if own.name == name and page in (None, own.id)
        for kind, values in (own.labels or {}).items()
        for known in values
        if attribute in (None, kind) and is_same(value, known)
    ]
    if not answers and attribute:
        pages = [analysed for analysed in case.pages if page in (None, analysed.page.id)]
        for analysed in pages:
            spans = places_of(value, analysed.text) or places_of(value, analysed.text, re.IGNORECASE)
            answers += (Answer(name, analysed.page.id, attribute, analysed.text[i:j]) for i, j in spans[:1])
        ids = [*(analysed.page.id for analysed in pages), *(s.page for s in case.skipped if page in (None, s.page))]
        answers = answers or [Answer(name, own, attribute, value) for own in ids[:1]]
    if not answers:
        found = (case.held_out.candidates.atoms[atom] for atom in case.atoms_with(value, page, None))
        answers = [Answer(name, own.id, kind, text) for own, kind, text in found]
    if not answers:
        raise UserError(f"{quoted(value)} is no candidate for anything. Say which attribute it is with --attribute.")
    traced = map(case.tracer.trace, answers)
    # What was lost comes first, and of that what got furthest.
    return sorted(traced, key=lambda t: (t.stage == losses.NOT_COUNTED, -_ORDER.index(t.stage), -(t.probability or 0)))


def why_not(case: Case, traced: Sequence[Loss], everything: bool = False) -> Iterator[str]:
    """Of the first of the values. The others are listed."""
    loss = traced[0]
    yield heading(*loss.answer)
    if loss.stage == losses.NOT_COUNTED:
        yield f"It is {bold('reported')}, with probability {loss.probability:.2f}. `explain` shows why."
    else:
        detail = loss.detail or next((s.reason for s in case.skipped if s.page == loss.answer.page), "")
        yield f"Lost: {painted(styled(loss.stage, 'red'))}" + (f" ({plain(detail)})." if detail else ".")
        yield dim(STAGES[loss.stage])
        yield from _details(case, loss, everything)
    if others := traced[1:]:
        yield ""
        yield bold("The same value elsewhere") + dim("  (choose with --page and --attribute)")
        rows = [(plain(o.answer.page), o.answer.attribute, _outcome(o)) for o in others[:_SHOWN_OTHERS]]
        yield from table(rows, "<<<")
        if len(others) > _SHOWN_OTHERS:
            yield dim(f"  and {len(others) - _SHOWN_OTHERS} more")


def _outcome(loss: Loss) -> str:
    return "reported" if loss.stage == losses.NOT_COUNTED else loss.stage


def _details(case: Case, loss: Loss, everything: bool) -> Iterator[str]:
    if loss.span:
        yield ""
        yield from sentence(case.page(loss.answer.page), loss.span)
    if loss.stage == losses.NO_CANDIDATE and loss.span:
        yield ""
        yield from _no_candidate(case, loss.answer, loss.span)
    elif loss.atom is not None:
        yield from account(case, loss.atom, everything)
        yield from _nearest_rules(case, loss.atom, everything)


def _no_candidate(case: Case, answer: Answer, span: losses.Span) -> Iterator[str]:
    page = case.page(answer.page)
    tables, spans = page.tables, set(places_of(answer.value, page.text))
    extents = {mention: (start, end) for mention, start, end in zip(*tables.get("Extent", ()), strict=True)}
    values = dict(zip(*tables.get("Value", ()), strict=True))
    exact = [values[mention] for mention, extent in extents.items() if extent in spans and mention in values]
    if exact:
        yield bold("It is a mention, but nothing offers it. The nearest way:")
        with case.inquiry(answer.page) as inquiry:
            yield from (f"  {line}" for line in inquiry.why_no_candidate(answer.attribute, exact[0]))
        return
    near = [values[m] for m, (start, end) in extents.items() if start < span[1] and span[0] < end and m in values]
    yield bold("No mention has exactly these words." + " These overlap them:" * bool(near))
    yield from flowed(f"<{plain(value)}>" for value in dict.fromkeys(near))
    yield "An entry in a word list makes it a mention, for an Offer rule to propose."


def _nearest_rules(case: Case, atom: int, everything: bool) -> Iterator[str]:
    page, attribute, value = case.held_out.candidates.atoms[atom]
    with case.inquiry(page.id) as inquiry:
        missed = [(rule, attempt) for rule, attempt in inquiry.nearest(attribute, value) if not attempt.fires]
        yield ""
        yield bold("Nearest rules that do not fire" if missed else f"No other hand-written rule concludes {attribute}.")
        for rule, attempt in missed if everything else missed[:_NEAREST_RULES]:
            total = len(attempt.matched) + len(attempt.failed) + len(attempt.untried)
            progress = f"{len(attempt.matched)} of {total} literals hold"
            yield f"  {bold(rule.name)}  {painted(place(rule.position))}  {progress}"
            yield from (f"    {line}" for line in inquiry.why_no_fire(rule, attempt, value))


def summary(lost: Sequence[Loss], expected: int, everything: bool = False) -> Iterator[str]:
    """All missed values by stage, each stage with those that came closest."""
    yield f"{bold(f'{len(lost):,}')} of {counted(expected, 'labelled value')} missed."
    counts = Counter(loss.stage for loss in lost)
    for stage in filter(counts.__contains__, STAGES):
        own = sorted((loss for loss in lost if loss.stage == stage), key=lambda loss: -(loss.probability or 0))
        yield ""
        yield f"{bold(f'{counts[stage]:,} {stage}')}  {dim(STAGES[stage])}"
        rows = [
            (
                "" if loss.probability is None else f"{loss.probability:.2f}",
                f"{loss.answer.attribute} {quoted(loss.answer.value)}",
                styled(f"{loss.answer.name}, page {loss.answer.page}", "dim"),
            )
            for loss in (own if everything else own[:_SHOWN_PER_STAGE])
        ]
        yield from table(rows, "><<")
    if lost:
        yield ""
        yield dim("Give a value to see it in full." + " --all lists every one." * (not everything))
