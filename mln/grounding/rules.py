"""Grounds rules: cuts each into parts, and gives every factor its slot, scale and witness."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from mln.errors import MlnError
from mln.grounding.alchemy import split_weight
from mln.grounding.batches import NO_WITNESS, Batch
from mln.grounding.columns import Array
from mln.grounding.derived import Deriver
from mln.grounding.factors import group_rows
from mln.grounding.formulas import FormulaGrounder
from mln.grounding.joins import Planner
from mln.grounding.near_labels import flips_singly, label_cases, merge_by_labels
from mln.grounding.quantifiers import prepare
from mln.grounding.shapes import MEMBER, generalise
from mln.grounding.store import Relation
from mln.syntax import tree
from mln.syntax.normal_form import combine, negation
from mln.syntax.printer import constant_text
from mln.syntax.program import Rule, SlotKey
from mln.syntax.tree import Atom, Node, Variable


class RuleGrounder:
    """Grounds a group of rules of one shape, which is most often a single rule."""

    def __init__(self, group: list[Rule], deriver: Deriver, opened: Mapping[str, Relation]) -> None:
        self.group, self.rule, self.store, self.limit = group, group[0], deriver.store, deriver.limit
        atoms = self.rule.atoms
        names = {atom.predicate for atom in atoms}
        for name in sorted(names):
            if inferred := deriver.reach(name) & opened.keys():
                raise MlnError(f"{name} is derived from {min(inferred)}, which is inferred: `:-` reads only evidence")
        self.idle = names.isdisjoint(opened) and not self.rule.hard
        deriver.require(() if self.idle else names - opened.keys())
        self.formula, types = generalise(group, self.store) if group[1:] else (self.rule.formula, self.rule.types)
        self.planner = Planner(self.store, dict(types), opened, set(tree.free_variables(*atoms)))
        self.keyed = [MEMBER] * (len(group) > 1) + list(self.rule.template_variables)

    def parts(self) -> Iterator[tuple[FormulaGrounder, float]]:
        """Each with its share of the weight."""
        if self.idle:
            return
        rule, planner = self.rule, self.planner
        member, formula = tree.parts_of(self.formula) if self.group[1:] else (tree.TRUE, self.formula)
        needed = tree.free_variables(member) + self.keyed + ([rule.times] if rule.times else [])
        parts = [prepare(formula, planner)]
        if rule.hard:
            parts = list(_conjuncts(parts[0]))
        elif self.store.program.dialect.splits_weight:
            parts = split_weight(parts[0], planner)
        for part in parts:
            whole = [] if self.store.program.dialect.splits_weight else tree.free_variables(formula)
            variables = list(dict.fromkeys([*needed, *whole, *tree.free_variables(part)]))
            if part != tree.TRUE and (rule.hard or not planner.is_closed(part)):
                guarded = combine(tree.OR, [negation(member), part])
                yield FormulaGrounder(guarded, variables, planner, rule.hard, self.limit), 1 / len(parts)

    def ground(
        self, witness_type: str | None, only_slots: Collection[SlotKey] | None, labels: Array | None
    ) -> Iterator[Batch]:
        """With `labels`, the factors need only have the same pseudo-likelihood under them as the true ones."""
        rule = self.rule
        for grounder, share in self.parts():
            # A template's written weight is the prior mean of slots that leaving out groundings could lose.
            if labels is not None and not (rule.template_variables and any(member.weight for member in self.group)):
                grounder.cases = label_cases(grounder.clauses, self.store)
            if grounder.is_vacuous:
                continue
            witness = self._witness(witness_type) if witness_type else None
            extras = {"max": rule.times, "min": witness if witness in grounder.variables else None}
            extras = {aggregate: name for aggregate, name in extras.items() if name}
            merged = [*[""] * len(self.keyed), *extras] if rule.once else None
            factors, columns = grounder.ground([*self.keyed, *map(str, extras.values())], merged)
            if rule.hard and len(factors.broken):
                raise self._broken(grounder)
            count = len(factors.rows)
            if not count:
                continue
            columns = [column if len(column) == count else column[factors.rows] for column in columns]
            found = dict(zip(extras, columns[len(self.keyed) :], strict=True))
            keys, slots = self._slots(columns[: len(self.keyed)], count)
            scales = found["max"].astype(np.float64) if "max" in found else np.broadcast_to(1.0, count)
            witnesses = found["min"].astype(np.int64) if "min" in found else np.broadcast_to(NO_WITNESS, count)
            batch = Batch(factors, keys, slots, scales, witnesses)
            if rule.once and not grounder.is_unit:
                batch = batch.voting_once()
            if only_slots is not None and rule.template_variables and rule.weight is None:
                batch = batch.with_keys(np.array([key in only_slots for key in keys]))
            if not rule.hard and share * grounder.sign != 1:
                batch = batch._replace(scales=batch.scales * (share * grounder.sign))
            if labels is not None and not rule.hard and flips_singly(grounder.clauses, self.store):
                yield from merge_by_labels(batch, labels)
            else:
                yield batch

    def _slots(self, columns: list[Array], count: int) -> tuple[list[SlotKey], Array]:
        if not columns:
            return [(self.rule.name, ())], np.broadcast_to(0, count)
        places, groups = group_rows(columns)
        symbols = [self.store.symbols(self.planner.types[name]) for name in self.keyed]
        rows = zip(*(each.decode(column[places]) for each, column in zip(symbols, columns, strict=True)), strict=True)
        if len(self.group) == 1:
            return [(self.rule.name, row) for row in rows], groups
        return [(self.group[int(row[0])].name, row[1:]) for row in rows], groups

    def _witness(self, type_name: str) -> str | None:
        """The variable of this type that stands nearest to the query atom's last argument in an evidence atom."""
        atoms = self.rule.atoms
        heads = [atom for atom in atoms if atom.predicate in self.planner.opened]
        value = heads[-1].parts[-1] if heads else None
        for atom in atoms:
            if isinstance(atom, Atom) and value in atom.parts and atom.predicate not in self.planner.opened:
                places = [
                    (abs(index - atom.parts.index(value)), term.name)
                    for index, term in enumerate(atom.parts)
                    if isinstance(term, Variable) and self.planner.types[term.name] == type_name
                ]
                if places:
                    return min(places)[1]
        return None

    def _broken(self, grounder: FormulaGrounder) -> MlnError:
        factors, columns = grounder.ground(grounder.variables)
        symbols = [self.store.symbols(self.planner.types[name]) for name in grounder.variables]
        rows = zip(*(s.decode(column[factors.broken]) for s, column in zip(symbols, columns, strict=True)), strict=True)
        binding = dict(zip(grounder.variables, min(rows, default=()), strict=True))
        rule, dialect = self.group[int(binding.get(MEMBER, 0))], self.store.program.dialect
        where = ", ".join(f"{name} = {constant_text(v, dialect)}" for name, v in binding.items() if "#" not in name)
        others = f" (and in {len(factors.broken) - 1:,} more groundings)" if len(factors.broken) > 1 else ""
        message = f"the evidence breaks the hard rule {rule.name}{f' where {where}' if where else ''}{others}"
        return MlnError(rule.statement.problem(message))


def _conjuncts(formula: Node) -> Iterator[Node]:
    """A hard formula holds if each of these does, for all values of its variables."""
    for part in tree.operands(formula, tree.AND):
        yield from _conjuncts(tree.parts_of(part)[-1]) if tree.operator_of(part) == tree.FORALL else [part]
