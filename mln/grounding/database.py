"""A program with its evidence: the place to ask for tables, groundings and matches."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from mln.errors import MlnError, Problem
from mln.grounding.atoms import AtomSet, check_evidence, number_atoms
from mln.grounding.attempts import Attempt, GroundAtom, attempt_derivation, attempt_rule
from mln.grounding.batches import Batch
from mln.grounding.columns import FALSE_PREFIX, UNKNOWN_PREFIX, checked_tables
from mln.grounding.derived import Deriver
from mln.grounding.factors import group_rows
from mln.grounding.joins import all_of
from mln.grounding.limits import DEFAULT_LIMIT, blaming, noting_open, too_large
from mln.grounding.result import Grounding, column_names
from mln.grounding.rules import RuleGrounder
from mln.grounding.shapes import group_by_shape
from mln.grounding.store import OUT_OF_TIME, Store
from mln.syntax import tree
from mln.syntax.program import Program, Rule, SlotKey

if TYPE_CHECKING:
    import pyarrow as pa

Progress = Callable[[float, str], None]
# There is no answer before the grounding ends, and one that is a little late is worth more than none.
GRACE_SECONDS = 5.0


class Database:
    """`evidence` maps a predicate to its true atoms, as an Arrow table or a list of tuples.

    The keys `!Name`, `?Name` and `~Name` give its false atoms, its unknown atoms, and its soft evidence with the
    probability in one more column. `=type` adds a column of constants to a type.
    `limit` bounds the rows of any join and the factors of a grounding. Work that goes on for
    `GRACE_SECONDS` beyond `time_limit`, counted from now, raises `MlnError`.
    """

    def __init__(
        self,
        program: Program,
        evidence: Mapping[str, Any] | None = None,
        limit: int = DEFAULT_LIMIT,
        threads: int = 1,
        time_limit: float | None = None,
    ) -> None:
        self.program = program
        self._store = Store(program, {} if evidence is None else checked_tables(evidence), threads)
        if time_limit is not None:
            self._store.stop_after(time_limit + GRACE_SECONDS)
        self._deriver = Deriver(self._store, limit)
        self._request: object = None
        self._atom_sets: dict[str, AtomSet] = {}

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def check(self) -> None:
        """Raises `MlnError` if the evidence contradicts itself, as `ground` would."""
        check_evidence(self._deriver)

    def table(self, name: str) -> "pa.Table":
        """The true atoms of an evidence or derived predicate, sorted."""
        types = self.program.predicate(name).types
        self._deriver.require([name])
        found = self._store.fetch(f"SELECT * FROM {self._store.relations[name].sql} ORDER BY ALL")
        return self._store.to_arrow(found.values(), types, column_names(types))

    def ground(
        self,
        query: Iterable[str],
        rules: Iterable[str] | None = None,
        only_slots: Collection[SlotKey] | None = None,
        witness: str | None = None,
        *,
        open_world: Iterable[str] = (),
        closed_world: Iterable[str] = (),
        training: bool = False,
        near_labels: bool = False,
        progress: Progress | None = None,
    ) -> Grounding:
        """The network over the unknown atoms of the query predicates and of any other open ones.

        `rules` names a subset, which leaves the atoms' ids as they are. Templates without a written weight make
        only the slots in `only_slots`. `witness` names a type: see `Grounding.witness`. With `training`, the
        evidence for the query predicates becomes `Grounding.labels` instead of deciding their atoms;
        `near_labels` then gives a far smaller network that is good for pseudo-likelihood, and for nothing else.
        """
        hidden = self._open(name_list(query), name_list(open_world), name_list(closed_world), training)
        chosen = self.program.rules if rules is None else self.program.only(rules).rules
        groups, size = list(group_by_shape(chosen)), 0
        merging = training and near_labels and self._atom_sets
        labels = np.concatenate([atoms.labels for atoms in self._atom_sets.values()]) if merging else None
        batches: list[Batch] = []
        problems: list[Problem] = []
        for done, group in enumerate(groups):
            if progress:
                progress(done / len(groups), f"grounding {group[0].name}")
            try:
                with blaming(group[0].statement, group[0].name):
                    for batch in self._grounder(group).ground(witness, only_slots, labels):
                        batches.append(batch)
                        size += len(batch.slots)
                    if size > self._deriver.limit:
                        raise too_large(f"with the rules before it {size:,}", self._deriver.limit)
            except MlnError as error:
                problems.extend(error.problems)
                if size > self._deriver.limit or problems[-1].code == OUT_OF_TIME:
                    break
        with noting_open(hidden):
            if problems:
                raise MlnError(problems)
        return Grounding(self._store, self._atom_sets, chosen, batches)

    def matches(self, rule_name: str, atom: int | GroundAtom | None = None) -> "pa.Table":
        """A column for each variable of a rule, and a row for each binding that gives a factor.

        `atom` keeps the bindings whose factor has that atom: an id, or a predicate and its arguments. The query is
        that of the last call of `ground`; before any, it is the predicates that have a scope, and that of `atom`.
        """
        rule = self.program.rule(rule_name)
        self._open_by_default(atom)
        atom_id = self._atom_id(atom) if isinstance(atom, tuple) else atom
        names = [name for name in tree.free_variables(rule.formula) if "#" not in name]
        found = []
        with blaming(rule.statement, rule.name):
            for grounder, _ in self._grounder([rule]).parts():
                grounder.variables += [name for name in names if name not in grounder.variables]
                factors, columns = grounder.ground(names, atom=atom_id)
                owners = np.repeat(np.repeat(factors.rows, factors.clause_counts), factors.literal_counts)
                rows = factors.rows if atom_id is None else owners[factors.literals >> 1 == atom_id]
                found.append([column[rows] for column in columns])
        return sorted_table(self._store, found, {name: rule.types[name] for name in names})

    def why_not(self, rule_name: str, atom: GroundAtom) -> Attempt | None:
        """How far the evidence literals of a formula match for one query atom, in scope or not.

        None if no atom of the formula can be this one.
        """
        self._check_arity(atom)
        opened = {atom[0], *self.program.scopes, *self._atom_sets}
        return attempt_rule(self.program.rule(rule_name), atom, opened, self._deriver)

    def why_not_derived(self, atom: GroundAtom) -> list[Attempt]:
        """The same for each `:-` or scope rule that could give this atom, nearest first. None stands for any value."""
        self._check_arity(atom)
        rules = [*self.program.derivations.get(atom[0], ()), *self.program.scopes.get(atom[0], ())]
        attempts = (attempt_derivation(rule, atom, self._deriver) for rule in rules)
        return sorted(filter(None, attempts), key=lambda attempt: attempt.distance)

    def _check_arity(self, atom: GroundAtom) -> None:
        if len(atom[1]) != (arity := len(self.program.predicate(atom[0]).types)):
            raise MlnError(f"{atom[0]} takes {arity} arguments, not {len(atom[1])}")

    def _grounder(self, group: list[Rule]) -> RuleGrounder:
        return RuleGrounder(group, self._deriver, {name: atoms.relation for name, atoms in self._atom_sets.items()})

    def _open(self, query: Iterable[str], opened: Iterable[str], closed: Iterable[str], training: bool) -> set[str]:
        """Numbers the unknown atoms. Returns the predicates that are open without being queried."""
        query, opened, closed = ({self.program.predicate(n).name for n in names} for names in (query, opened, closed))
        if both := closed & (query | opened):
            raise MlnError(f"{min(both)} cannot be closed and also queried or open")
        hidden = (opened | (set() if training else self._open_by_dialect())) - closed - query
        if self._request != (query, hidden, training):
            with noting_open(hidden):
                atom_sets = number_atoms(self._deriver, query, hidden, training)
            self._store.drop(*(atoms.relation for atoms in self._atom_sets.values()))
            self._request, self._atom_sets = (query, hidden, training), atom_sets
        return hidden

    def _open_by_dialect(self) -> set[str]:
        world = self.program.dialect.world
        if world == "closed":
            return set()
        used = {atom.predicate for rule in self.program.rules for atom in rule.atoms}
        predicates = (self.program.predicates[name] for name in used)
        names = {p.name for p in predicates if not (p.closed or p.function or p.derived)}
        prefixes = () if world == "open" else ("", FALSE_PREFIX, UNKNOWN_PREFIX)
        return {name for name in names if not any(self._store.has_evidence(prefix + name) for prefix in prefixes)}

    def _open_by_default(self, atom: int | GroundAtom | None) -> None:
        if self._request is None:
            query = [*self.program.scopes, *([atom[0]] if isinstance(atom, tuple) else [])]
            if not query:
                raise MlnError("call ground first, so that it is known which predicates are queried")
            self._open(query, (), (), training=False)

    def _atom_id(self, atom: GroundAtom) -> int:
        """An id that no atom has, if this one is not unknown."""
        name, values = atom
        types, atoms = self.program.predicate(name).types, self._atom_sets.get(name)
        self._check_arity(atom)
        if not atoms:
            raise MlnError(f"{name} is not a query predicate")
        tests = (f"c{index} = {self._store.literal(types[index], value)}" for index, value in enumerate(values))
        found = f"SELECT max(c{len(types)}) FROM {atoms.relation.sql} WHERE {all_of(tests)} AND c{len(types)} >= 0"
        return self._store.number(f"SELECT coalesce(({found}), {np.iinfo(np.int32).max})")


def name_list(names: str | Iterable[str]) -> list[str]:
    """One text holds names apart by commas."""
    return names.replace(",", " ").split() if isinstance(names, str) else list(names)


def sorted_table(store: Store, pieces: list[list[Any]], types: Mapping[str, str]) -> "pa.Table":
    """The distinct rows of some lists of columns, decoded."""
    empty = [np.empty(0, store.symbols(type_name).dtype) for type_name in types.values()]
    columns = [np.concatenate(parts) for parts in zip(empty, *pieces, strict=True)]
    places = group_rows(columns)[0] if columns else slice(0)
    return store.to_arrow((column[places] for column in columns), types.values(), types)
