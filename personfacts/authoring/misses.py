"""Why a rule does not fire on a value: the engine's attempt at it, followed down through derived predicates."""

import re
from collections.abc import Iterator, Sequence
from typing import Self

import mln
from mln.syntax import tree
from mln.syntax.normal_form import normal_form
from mln.syntax.source import STRING
from mln.syntax.tree import Constant, Value
from personfacts.analysis import Analysed, page_constant, person_constant
from personfacts.attributes import open_database
from personfacts.authoring.display import dim, painted, place, plain
from personfacts.authoring.examples import description_of
from personfacts.authoring.places import PLACES, Places
from personfacts.rulebook import Step

_DEEPEST = 5
_SHOWN_ROWS = 4
_LONG_SET, _ELIDED = re.compile(rf"(\{{(?:{STRING}, ){{5}}){STRING}, .*\}}"), r"\1...}"
Wanted = tuple[str, Sequence[Value | None]]


def fact_atoms(rule: "mln.Rule") -> list[tree.Atom]:
    return [atom for atom in tree.atoms_in(rule.formula) if atom.predicate == "Fact"]


def is_hand_written(rule: "mln.Rule") -> bool:
    """Whether it goes from evidence to one fact with one weight: it is no template, prior or joint rule."""
    return not rule.template_variables and len(fact_atoms(rule)) == 1 and len(tree.atoms_in(rule.formula)) > 1


def argues_for(rule: "mln.Rule") -> bool:
    negated = (tree.parts_of(node)[0] for node in tree.walk(normal_form(rule.formula)) if _is_negation(node))
    return (fact_atoms(rule)[0] in negated) == ((rule.weight or 0) < 0)


def _is_negation(node: tree.Node) -> bool:
    return tree.operator_of(node) == tree.NOT


class Inquiry:
    """One page in a database of its own, so that a partial match is never of another page's words."""

    def __init__(self, page: Analysed, step: Step, extra: dict) -> None:
        self.database, self.places = open_database([page], step, extra), Places([page])
        self._subject = (page_constant(page.page), person_constant(page.page))
        program = step.program
        derivations = [rule for group in (*program.derivations.values(), *program.scopes.values()) for rule in group]
        self._types = {rule.position: rule.types for rule in program.rules} | {d.position: d.types for d in derivations}
        self._heads = {rule.position: rule.head.predicate for rule in derivations}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def attempt(self, rule: "mln.Rule", attribute: str | None, value: str | None) -> "mln.Attempt | None":
        """None stands for any attribute or value. There is no attempt if the rule is about another attribute."""
        return self.database.why_not(rule.name, ("Fact", (*self._subject, attribute, value)))  # type: ignore[arg-type]

    def nearest(self, attribute: str, value: str) -> list[tuple["mln.Rule", "mln.Attempt"]]:
        """The hand-written rules that could argue for the fact, those that come closest first."""
        rules = [rule for rule in self.database.program.rules if is_hand_written(rule) and argues_for(rule)]
        tried = [(rule, found) for rule in rules if (found := self.attempt(rule, attribute, value))]
        return sorted(tried, key=lambda pair: pair[1].distance)

    def why_no_fire(self, rule: "mln.Rule", attempt: "mln.Attempt", value: str | None) -> Iterator[str]:
        if attempt.fires:
            attribute = fact_atoms(rule)[-1].parts[2]
            yield "its body holds, but the value is no candidate"
            yield from self.why_no_candidate(attribute.value if isinstance(attribute, Constant) else None, value)
        else:
            yield from self._failure(attempt, "fails at")
            yield from self._descent(attempt.missing)

    def why_no_candidate(self, attribute: Value | None, value: str | None) -> Iterator[str]:
        scope, *deeper = [*self._descent(("Fact", (*self._subject, attribute, value)))] or ["no rule scopes it"]
        # That the scope rule lacks a candidate is only the question again.
        yield from deeper or [scope]

    def _descent(self, wanted: Wanted | None) -> Iterator[str]:
        """The nearest way to derive a missing atom, then to derive what that lacks, and so on."""
        for _ in range(_DEEPEST):
            if not wanted:
                return
            attempts = self.database.why_not_derived(wanted)  # type: ignore[arg-type]
            if not attempts:
                yield from self._dead_end(wanted)
            if not attempts or attempts[0].fires:
                return
            nearest = attempts[0]
            yield from self._failure(
                nearest, f"{self._heads[nearest.position]} ({painted(place(nearest.position))}) fails at"
            )
            wanted = nearest.missing

    def _failure(self, attempt: "mln.Attempt", opening: str) -> Iterator[str]:
        literal = attempt.failed[0]
        named = set(re.findall(r"\w+", re.sub(STRING, "", literal)))
        own = {name: value for name, value in attempt.binding.items() if name in named}
        binding = self.places.binding(own, self._types[attempt.position])
        yield f"{opening} {plain(_LONG_SET.sub(_ELIDED, literal))}" + (f"  {dim('with ' + binding)}" if binding else "")

    def _dead_end(self, wanted: Wanted) -> Iterator[str]:
        """What the page has instead: the atoms of the predicate at the same places."""
        name, values = wanted
        predicate = self.database.program.predicate(name)
        if predicate.derived:
            yield f"no rule gives {self.places.atom(name, values, predicate.types)}"
            return
        fixed = [i for i, kind in enumerate(predicate.types) if kind in PLACES and values[i] is not None][:1]
        rows = [row for row in self.rows(name) if fixed and all(row[i] == values[i] for i in fixed)]
        if rows:
            shown = [self.places.atom(name, row, predicate.types) for row in rows[:_SHOWN_ROWS]]
            yield f"the page has {', '.join(shown)}{', ...' * (len(rows) > _SHOWN_ROWS)}"
        elif fixed:
            where = self.places.show(values[fixed[0]], predicate.types[fixed[0]])
            meaning = re.split(r"[:;]", description_of(predicate.comment))[0]
            yield f"the page has no {name} of {where}  {dim(meaning)}".rstrip()

    def rows(self, predicate: str) -> list[tuple[Value, ...]]:
        return list(zip(*(column.to_pylist() for column in self.database.table(predicate).columns), strict=True))
