"""A ground network together with the names that it leaves out."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from mln.errors import MlnError
from mln.grounding.atoms import AtomSet, atom_texts
from mln.grounding.batches import Batch, unit_clauses
from mln.grounding.columns import Array
from mln.grounding.store import Store
from mln.network import Network
from mln.syntax.program import Rule, SlotKey

if TYPE_CHECKING:
    import pyarrow as pa

SOFT_EVIDENCE: SlotKey = ("(soft evidence)", ())


def column_names(types: Iterable[str]) -> list[str]:
    """An argument is named after its type, with a number from the second of that type on."""
    types = list(types)
    return [f"{name}_{seen + 1}" if (seen := types[:index].count(name)) else name for index, name in enumerate(types)]


class Grounding:
    """`slots[network.factor_slot[f]]` is the rule, and the `+` constants, that factor `f` came from.

    `witness` has an entry for each factor, if a type was asked for. It stays usable after its database is closed.
    """

    def __init__(
        self, store: Store, atom_sets: Mapping[str, AtomSet], rules: Iterable[Rule], batches: list[Batch]
    ) -> None:
        self.store, self.atom_sets, self.program = store, atom_sets, store.program
        batches = batches + [_soft_evidence(*atoms.soft) for atoms in atom_sets.values() if atoms.soft]
        numbers = {(rule.name, ()): 0 for rule in rules if not rule.template_variables}
        self.slots: list[SlotKey] = list(dict.fromkeys([*numbers, *(key for batch in batches for key in batch.keys)]))
        index = {key: slot for slot, key in enumerate(self.slots)}
        blocked = [atoms for atoms in atom_sets.values() if atoms.blocks]
        self.network = Network(
            atom_count=sum(atoms.count for atoms in atom_sets.values()),
            factor_start=_starts(batch.factors.clause_counts for batch in batches),
            clause_start=_starts(batch.factors.literal_counts for batch in batches),
            literals=_joined((batch.factors.literals for batch in batches), np.int32),
            factor_slot=_joined((np.array([index[k] for k in b.keys], np.int32)[b.slots] for b in batches), np.int32),
            factor_scale=_joined((batch.scales for batch in batches), np.float64),
            block_start=_starts(atoms.blocks[1] for atoms in blocked),
            block_atoms=_joined((atoms.blocks[0] for atoms in blocked), np.int32),
            block_exact=_joined((np.full(len(a.blocks[1]), a.predicate.exactly_one) for a in blocked), np.bool_),
        )
        self._witnesses = [batch.witnesses for batch in batches]

    @cached_property
    def witness(self) -> Array:
        return _joined(self._witnesses, np.int64)

    @cached_property
    def labels(self) -> Array:
        """For each atom 1, 0, or -1 if it is unlabelled, as all are unless grounded with `training=True`."""
        return _joined((atoms.labels for atoms in self.atom_sets.values()), np.int8)

    @cached_property
    def atoms(self) -> dict[str, "pa.Table"]:
        """For each predicate with unknown atoms, their arguments and their id in the column `atom`."""
        import pyarrow as pa

        tables = {}
        for name, atoms in self.atom_sets.items():
            types = atoms.predicate.types
            table = self.store.to_arrow(atoms.columns, types, column_names(["atom", *types])[1:])
            tables[name] = table.append_column("atom", pa.array(np.arange(atoms.first, atoms.first + atoms.count)))
        return tables

    def atom_names(self, ids: Array | None = None) -> list[str]:
        """`Name(A,B)` for every atom, or for those with these ids, in rising order."""
        names = []
        for name, atoms in self.atom_sets.items():
            own = slice(None) if ids is None else np.sort(ids[(ids >= atoms.first) & (ids < atoms.first + atoms.count)])
            rows = own if isinstance(own, slice) else own - atoms.first
            names += atom_texts(self.store, name, (column[rows] for column in atoms.columns))
        return names

    def weights(self, learned: Mapping[SlotKey, float] | None = None) -> Array:
        """A weight for each slot: the written one, else the learned one, else 0 for a template's constants."""
        learned, rules = learned or {}, self.program.rules_by_name
        weights, missing = [], []
        for key in self.slots:
            written = 1.0 if key == SOFT_EVIDENCE else rules[key[0]].weight
            if written is None and not key[1] and key not in learned:
                missing.append(rules[key[0]])
            if written is None and key[1] and key not in learned:
                key = (key[0], tuple(map(str, key[1])))  # as a file has them
            weights.append(learned.get(key, 0.0) if written is None else written)
        if missing:
            advice = "write one before it, end it with a full stop to make it hard, or learn the weights"
            raise MlnError(rule.statement.problem(f"the rule {rule.name} has no weight: {advice}") for rule in missing)
        return np.array(weights, np.float64)


def _soft_evidence(atoms: Array, probabilities: Array) -> Batch:
    log_odds = np.log(probabilities / (1 - probabilities))
    return unit_clauses(2 * atoms, [SOFT_EVIDENCE], np.zeros_like(atoms), log_odds)


def _joined(arrays: Iterable[Array], dtype: type) -> Array:
    return np.concatenate([np.empty(0, dtype), *arrays], dtype=dtype, casting="unsafe")


def _starts(counts: Iterable[Array]) -> Array:
    starts = _joined([np.zeros(1), *counts], np.int64)
    return np.cumsum(starts, out=starts)
