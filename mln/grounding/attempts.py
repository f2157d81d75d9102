"""Why a rule does not fire for an atom: how far its body matches, and which literal fails."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mln.errors import Position
from mln.grounding.derived import Deriver
from mln.grounding.joins import Planner
from mln.grounding.limits import blaming
from mln.syntax import tree
from mln.syntax.datalog import bound_variables
from mln.syntax.normal_form import combine, negation, normal_form
from mln.syntax.printer import to_text
from mln.syntax.program import Derivation, Rule
from mln.syntax.tree import AND, Atom, Constant, Node, Value, Variable

GroundAtom = tuple[str, Sequence[Value]]


@dataclass(frozen=True)
class Attempt:
    """The evidence literals of one body. The `matched` ones hold together, as `binding` shows.

    No `failed` one holds along with them, and the first is the one nearest to the atom. The `untried` ones hang on
    variables that only a failed literal could give. `missing` is the first failed literal under `binding`, if it is a
    positive atom, with None for each argument that has no value: `Database.why_not_derived` can follow it further.
    """

    position: Position
    matched: tuple[str, ...]
    failed: tuple[str, ...]
    untried: tuple[str, ...]
    binding: dict[str, Value]
    missing: tuple[str, tuple[Value | None, ...]] | None

    @property
    def fires(self) -> bool:
        return not self.failed

    @property
    def distance(self) -> tuple[int, int]:
        """Sorts the nearest miss first."""
        return len(self.failed) + len(self.untried), -len(self.matched)


def attempt_rule(rule: Rule, atom: GroundAtom, opened: Collection[str], deriver: Deriver) -> Attempt | None:
    conjuncts = tree.operands(negation(rule.formula), AND)
    body = [part for part in conjuncts if not any(own.predicate in opened for own in tree.atoms_in(part))]
    attempts = (attempt(rule, head, body, atom, deriver) for head in reversed(rule.atoms))
    return min(filter(None, attempts), key=lambda found: found.distance, default=None)


def attempt_derivation(rule: Derivation, atom: GroundAtom, deriver: Deriver) -> Attempt | None:
    return attempt(rule, rule.head, list(tree.operands(normal_form(rule.body), AND)), atom, deriver)


def attempt(
    rule: Rule | Derivation, head: Atom, body: list[Node], atom: GroundAtom, deriver: Deriver
) -> Attempt | None:
    """None if the atom is no instance of the head."""
    given = _unify(head, atom)
    if given is None:
        return None
    with blaming(rule.statement, getattr(rule, "name", head.predicate)):
        deriver.require(own.predicate for part in body for own in tree.atoms_in(part))
        planner = Planner(deriver.store, rule.types)
        matched: list[Node] = []
        failed: list[Node] = []
        binding, waiting = dict(given), list(body)
        while literal := _next_literal(waiting, binding.keys(), list(given)[-1:], stuck=bool(failed)):
            waiting.remove(literal)
            found = _example(planner, [*matched, literal], given)
            (failed if found is None else matched).append(literal)
            binding = binding if found is None else given | found
    missing = None
    if failed and isinstance(first := failed[0], Atom):
        values = (binding.get(t.name) if isinstance(t, Variable) else getattr(t, "value", None) for t in first.parts)
        missing = (first.predicate, tuple(values))

    def texts(literals: list[Node]) -> tuple[str, ...]:
        return tuple(to_text(literal, deriver.store.program.dialect) for literal in literals)

    shown = {name: value for name, value in binding.items() if "#" not in name}
    in_written_order = [literal for literal in body if literal in matched]
    return Attempt(rule.position, texts(in_written_order), texts(failed), texts(waiting), shown, missing)


def _unify(head: Atom, atom: GroundAtom) -> dict[str, Value] | None:
    if head.predicate != atom[0]:
        return None
    given: dict[str, Value] = {}
    for term, value in zip(head.parts, atom[1], strict=True):
        if value is not None and isinstance(term, Variable | Constant):
            wanted = given.setdefault(term.name, value) if isinstance(term, Variable) else term.value
            if wanted != value and str(wanted) != str(value):
                return None
    return given


def _next_literal(waiting: list[Node], bound: Collection[str], last: list[str], stuck: bool) -> Node | None:
    """Works outwards from the atom, its last argument first, and tries a test as soon as its variables have values."""

    def rank(literal: Node) -> tuple[bool, bool, bool, int]:
        names = set(tree.free_variables(literal))
        able, shared = names <= bound_variables(literal, frozenset(bound)), names & set(bound)
        return able and bool(shared or not names), names == shared, bool(shared & set(last)), len(shared) + able

    best = max(waiting, key=rank, default=None)
    return None if best is None or (stuck and not rank(best)[0]) else best


def _example(planner: Planner, literals: list[Node], given: dict[str, Value]) -> dict[str, Value] | None:
    """The least binding under which all the literals hold."""
    store, names = planner.store, [name for name in tree.free_variables(*literals) if name not in given]
    outer = {name: store.literal(planner.types[name], value) for name, value in given.items()}
    joins = planner.joins(names, combine(AND, literals), outer=outer)
    rows = " UNION ALL ".join(join.select({f"v{i}": join.values[n] for i, n in enumerate(names)}) for join in joins)
    columns = list(store.fetch(f"SELECT * FROM ({rows}) ORDER BY ALL LIMIT 1").values())
    if not len(columns[0]):
        return None
    return {name: store.symbols(planner.types[name]).decode(c)[0] for name, c in zip(names, columns, strict=False)}
