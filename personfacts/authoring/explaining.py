"""`explain`, for a fact: its sentence, each rule's share of its log-odds, and its rivals."""

from collections.abc import Iterable, Iterator, Sequence

from personfacts.analysis import Analysed
from personfacts.attributes import CORRECTION
from personfacts.authoring.case import Case
from personfacts.authoring.display import (
    bold,
    counted,
    dim,
    flowed,
    painted,
    place,
    plain,
    quoted,
    signed,
    styled,
    table,
)
from personfacts.authoring.ledger import Share
from personfacts.authoring.losses import Span
from personfacts.model import Fact
from personfacts.rulebook import Rulebook
from personfacts.training.labels import label_of

_SHOWN_SHARES = 12
_SHOWN_RIVALS = 6
_SHOWN_OTHERS = 5
_CONTEXT = 160
_SHORT_LINE = 50


def explanation(case: Case, atoms: Sequence[int], recorded: Sequence[Fact], everything: bool) -> Iterator[str]:
    """Of the first of the atoms. The others are listed."""
    held_out, atom = case.held_out, atoms[0]
    page, attribute, value = held_out.candidates.atoms[atom]
    probability = held_out.probabilities[atom]
    verdict = "reported" if held_out.reported[atom] else "not reported"
    label = {1: ", labelled right", 0: ", labelled wrong"}.get(label_of(page, attribute, value), "")
    yield heading(page.name, page.id, attribute, value)
    yield f"Probability {probability:.2f}, threshold {held_out.thresholds[atom]:.2f}: {bold(verdict)}{label}."
    for fact in recorded:
        if (fact.page, fact.attribute, fact.value) == (page.id, attribute, value) and fact.probability != probability:
            cause = "a correction" if CORRECTION in fact.rules else "other rules, weights or corrections"
            yield f"The run gave it {fact.probability:.2f}, under {cause}."
    if span := case.tracer.span_of(atom):
        yield ""
        yield from sentence(case.page(page.id), span)
    yield from account(case, atom, everything)
    if others := atoms[1:]:
        yield ""
        yield bold("Also a candidate") + dim("  (choose with --page and --attribute)")
        found = [(held_out.probabilities[other], *held_out.candidates.atoms[other]) for other in others]
        yield from table([(f"{p:.2f}", a, plain(own.id)) for p, own, a, _ in found[:_SHOWN_OTHERS]], "><<")
        if len(others) > _SHOWN_OTHERS:
            yield dim(f"  and {len(others) - _SHOWN_OTHERS} more")


def recorded_explanation(rulebook: Rulebook, fact: Fact) -> Iterator[str]:
    """Of a fact that did not come from the attribute step: all that is known of it is what the run wrote down."""
    yield heading(fact.name, fact.page, fact.attribute, fact.value)
    yield f"Probability {fact.probability:.2f}, {fact.kind}. The run names these rules for it, strongest first:"
    rules = rulebook.program.rules_by_name
    yield from table([(rule, place(rules[rule].position) if rule in rules else "") for rule in fact.rules], "<<")


def also_reported(title: str, facts: Iterable[Fact]) -> Iterator[str]:
    """Nothing if there are no facts."""
    found = sorted(facts, key=lambda fact: -fact.probability)
    rows = [
        (f"{f.probability:.2f}", f"{f.attribute} {quoted(f.value)}", plain(f"{f.name}, page {f.page}")) for f in found
    ]
    if rows:
        yield ""
        yield bold(title)
        yield from table(rows[:_SHOWN_OTHERS], "><<")
    if len(rows) > _SHOWN_OTHERS:
        yield dim(f"  and {len(rows) - _SHOWN_OTHERS} more")


def heading(name: str, page: str, attribute: str, value: str) -> str:
    return f"{bold(f'{attribute} {quoted(value)}')}  {dim(f'{name}, page {page}')}"


def sentence(page: Analysed, span: Span) -> Iterator[str]:
    """With the value marked. A short line comes with the one before it, which is often its label."""
    start, end = span
    first, last = next(((s, e) for s, e, _ in page.passages if s <= start < e), (start - _CONTEXT, end + _CONTEXT))
    if last - first < _SHORT_LINE:
        first = max((s for s, _, _ in page.passages if first - _CONTEXT <= s < first), default=first)
    first, last = max(first, start - _CONTEXT, 0), max(min(last, end + _CONTEXT), end)
    marked = f"{page.text[first:start]}«{page.text[start:end]}»{page.text[end:last]}"
    for line in flowed(plain(marked.strip().replace("\n", " ¶ ")).split(), separator=" "):
        before, opening, rest = line.partition("«")
        inside, closing, after = rest.partition("»")
        yield before + painted(styled(opening + inside + closing, "yellow" if opening else "")) + after


def account(case: Case, atom: int, everything: bool = False) -> Iterator[str]:
    """The shares and the rivals. Rules with no template constants are always shown; templates, if they matter."""
    shares = case.held_out.ledger.shares(atom)
    shown = [s for at, s in enumerate(shares) if everything or at < _SHOWN_SHARES or not (s.constants or s.others)]
    rows: list[Sequence[str]] = []
    for share in sorted(shown, key=lambda share: -share.value):
        name = styled(share.rule, "" if share.constants else "bold")
        rows.append(
            (signed(share.value), name, place(case.step.program.rule(share.rule).position), _why(case, atom, share))
        )
    if rest := [share for share in shares if share not in shown]:
        rows.append(
            (signed(sum(share.value for share in rest)), f"{len(rest)} smaller", styled("see --all", "dim"), "")
        )
    rows.append((signed(sum(share.value for share in shares)), styled("in all", "bold"), "", ""))
    yield ""
    yield bold("Log-odds")
    yield from table(rows, "><<<")
    if rivals := case.held_out.ledger.rivals(atom):
        yield ""
        yield bold("Rivals") + dim("  (probability, and what each takes off the log-odds)")
        listed = rivals if everything else rivals[:_SHOWN_RIVALS]
        cells = [(f"{r.probability:.2f}", f"{r.attribute} {quoted(r.value)}", signed(-r.cost), r.rule) for r in listed]
        yield from table(cells, "><><")
        if len(listed) < len(rivals):
            yield dim(f"  and {counted(len(rivals) - len(listed), 'other')}")


def _why(case: Case, atom: int, share: Share) -> str:
    """A template's constants, the other facts of a joint rule, or else a binding of the rule's variables."""
    rule = case.step.program.rule(share.rule)
    if share.others:
        others = sorted(share.others, key=lambda other: -case.held_out.probabilities[other])
        _, attribute, value = case.held_out.candidates.atoms[others[0]]
        return f"with {attribute} {quoted(value)}" + (f" and {len(others) - 1} more" if others[1:] else "")
    if share.constants:
        constants = zip(rule.template_variables, share.constants, strict=True)
        return case.places.binding({name: c for name, c in constants if rule.types[name] != "attribute"}, rule.types)
    bindings = case.database.matches(rule.name, case.ground_atom(atom)).to_pylist()
    # The attribute and the value are in the heading.
    first = {name: value for name, value in bindings[0].items() if rule.types[name] not in ("attribute", "value")}
    return case.places.binding(first, rule.types) + (f"  (1 of {len(bindings)})" if bindings[1:] else "")
