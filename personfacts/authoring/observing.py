"""`explain`, for a sentence: every atom that it yields, so that an author knows what to write rules against."""

from collections import defaultdict
from collections.abc import Iterator

from personfacts.analysis import analyse
from personfacts.authoring.case import Case
from personfacts.authoring.display import bold, dim, flowed, quoted, styled, table
from personfacts.authoring.places import PLACES
from personfacts.errors import UserError
from personfacts.model import Page, Skipped
from personfacts.settings import Settings

# Bookkeeping, which is the same for every mention or is of no use in a rule.
_UNSHOWN = {"OnPage", "Extent", "InSentence", "Value", "Lemma"}


def observations(text: str, name: str, settings: Settings, everything: bool = False) -> Iterator[str]:
    """`text` is HTML, as in a rule's examples."""
    [page] = analyse([Page(name, "text", text)], settings)
    if isinstance(page, Skipped):
        raise UserError(f"The text cannot be read: {page.reason}.")
    if "Target" not in page.tables:
        raise UserError(f"The text does not name {name}, so it yields nothing. Say whom it is about with --name.")
    with Case([page], settings) as case:
        yield dim("[word] is a token, <words> a mention, d the page and e the person.")
        yield from _atoms(case, everything)
        yield ""
        yield from _facts(case, everything)


def _atoms(case: Case, everything: bool) -> Iterator[str]:
    """Each atom stands under its first mention, or its first token, or the page."""
    homes: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    program = case.step.program
    for name, predicate in program.predicates.items():
        kinds = predicate.types
        places = [kinds.index(kind) for kind in reversed(PLACES) if kind in kinds]
        of_page = name in case.pages[0].tables and not places
        if not (places or of_page) or (name in _UNSHOWN and not everything):
            continue
        # Derived predicates that pair a mention with its value say again what others do.
        if predicate.derived and not everything and "value" in kinds:
            continue
        for row in zip(*(column.to_pylist() for column in case.database.table(name).columns), strict=True):
            home = (1 + PLACES.index(kinds[places[0]]), row[places[0]]) if places else (0, 0)
            homes[min(home, (1, 0)) if home[0] == 1 else home].append(case.places.atom(name, row, kinds))
    extents = {row[0]: (row[1], -row[2]) for row in zip(*case.pages[0].tables.get("Extent", ()), strict=True)}
    for kind, number in sorted(homes, key=lambda home: (home[0], extents.get(home[1], (0, 0)), home[1])):
        yield ""
        yield bold(("The page", "Tokens")[kind] if kind < 2 else case.places.show(number, "mention"))
        atoms = homes[kind, number]
        own = case.places.show(number, "mention")
        yield from flowed(atom.replace(own, "m", 1) for atom in atoms) if kind == 2 else flowed(atoms)


def _facts(case: Case, everything: bool) -> Iterator[str]:
    held_out = case.held_out
    yield bold("Candidates") + dim("  (probability, and the rules most in favour; * is reported)")
    rows = []
    for atom in sorted(range(len(held_out.probabilities)), key=lambda atom: -held_out.probabilities[atom]):
        _, attribute, value = held_out.candidates.atoms[atom]
        support = sorted((-share, rule) for rule, share in held_out.ledger.by_rule(atom).items() if share > 0)
        rules = [rule for _, rule in support if everything or not case.step.program.rule(rule).template_variables]
        rules += [rule for _, rule in support[:3] if rule not in rules]
        probability = f"{held_out.probabilities[atom]:.2f}{'*' if held_out.reported[atom] else ' '}"
        rows.append((probability, attribute, quoted(value), styled(", ".join(rules), "dim")))
    yield from table(rows, "><<<") if rows else ["  none"]
