"""Why a rule does not fire on a value: the engine's attempt at it, followed down through derived predicates."""

from collections.abc import Sequence
from dataclasses import dataclass

import mln
from mln.syntax.tree import Constant, Value, atoms_in

_DEEPEST = 4


@dataclass(frozen=True)
class Miss:
    """`attempts[0]` is of the rule. Each later one is of the nearest way to derive what the one before it lacks."""

    rule: str
    attempts: Sequence["mln.Attempt"]


def miss_of(database: "mln.Database", rule: str, fact: Sequence[Value | None]) -> Miss | None:
    """`fact` has the arguments of `Fact`, with None for any value. None if the rule cannot conclude it.

    If the rule's body holds, the attempts that follow say why the value is no candidate.
    """
    attempt = database.why_not(rule, ("Fact", fact))
    if attempt is None:
        return None
    if attempt.fires:
        page, person, attribute, value = fact
        head = [atom for atom in atoms_in(database.program.rule(rule).formula) if atom.predicate == "Fact"][-1]
        if attribute is None and isinstance(head.parts[2], Constant):
            attribute = head.parts[2].value
        return Miss(rule, [attempt, *follow(database, ("Fact", (page, person, attribute, value)))])
    return Miss(rule, [attempt, *follow(database, attempt.missing)])


def follow(database: "mln.Database", missing: tuple[str, Sequence[Value | None]] | None) -> list["mln.Attempt"]:
    """The nearest way to derive a missing atom, then to derive what that lacks, and so on."""
    attempts: list[mln.Attempt] = []
    while missing and len(attempts) < _DEEPEST:
        nearest = database.why_not_derived(missing)
        if not nearest or nearest[0].fires:
            break
        attempts.append(nearest[0])
        missing = nearest[0].missing
    return attempts


def describe_miss(miss: Miss | None) -> str:
    if miss is None:
        return "it concludes no Fact"
    first, *rest = miss.attempts
    steps = [f"{attempt.failed[0]} fails at {attempt.position}" for attempt in rest]
    opening = "its body holds, but the value is no candidate" if first.fires else f"{first.failed[0]} fails"
    return ", because ".join([opening, *steps])
