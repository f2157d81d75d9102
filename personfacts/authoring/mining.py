"""Finds pairs of template features that pick out missed values, and writes each pair as a rule."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

import mln
from mln.syntax import tree
from mln.syntax.printer import BARE_CONSTANT, to_text
from mln.syntax.tree import Constant, Node, Variable
from personfacts.authoring.misses import fact_atoms
from personfacts.evaluation.judging import HeldOut
from personfacts.training.privacy import LEAST_NAMES
from personfacts.weights import Slot

_MOST_FEATURES = 400
_MOST_TRIED = 200


class Pattern(NamedTuple):
    """One or two slots that hold together of a candidate for the attribute."""

    attribute: str
    slots: tuple[Slot, ...]


def minable(rule: "mln.Rule") -> bool:
    """A template from evidence to one fact. Seeds are left out, as each fold has its own."""
    predicates = {atom.predicate for atom in tree.atoms_in(rule.formula)}
    is_implication = tree.operator_of(rule.formula) == tree.IMPLIES and len(fact_atoms(rule)) == 1
    concludes = is_implication and tree.parts_of(rule.formula)[1] == fact_atoms(rule)[0]
    return bool(rule.template_variables) and concludes and "Seed" not in predicates


class Miner:
    """`features` is a grounding of the minable templates over the same atoms as `held_out`."""

    def __init__(
        self,
        features: "mln.Grounding",
        held_out: HeldOut,
        labels: NDArray[np.int8],
        shareable: Callable[[Sequence[object]], bool],
    ) -> None:
        network, atoms = features.network, held_out.candidates.atoms
        entries = (network.literals[network.clause_start[network.factor_start[:-1]]] >> 1, network.factor_slot)
        self._has = csr_array((np.ones(network.factor_count, bool), entries), (len(atoms), len(features.slots)))
        self._slots, self._shareable, self._labels = features.slots, shareable, labels
        self._names = np.array([page.name for page, _, _ in atoms])
        self._attributes = np.array([attribute for _, attribute, _ in atoms])
        self._open = ~held_out.reported & (labels >= 0)
        self._threshold = float(held_out.thresholds.mean()) if len(atoms) else 0.5

    def mine(self, names: Sequence[str], limit: int) -> list[Pattern]:
        """The best patterns among these names' unreported candidates. No two are there for the same missed values."""
        own = self._open & np.isin(self._names, names)
        found: list[tuple[float, Pattern]] = []
        for attribute in np.unique(self._attributes[own & (self._labels == 1)]).tolist():
            found += self._mine(attribute, np.flatnonzero(own & (self._attributes == attribute)), limit)
        return [pattern for _, pattern in sorted(found, key=lambda pair: -pair[0])[:limit]]

    def _mine(self, attribute: str, atoms: NDArray[np.intp], limit: int) -> Iterator[tuple[float, Pattern]]:
        is_missed, has = self._labels[atoms] == 1, self._has[atoms].astype(np.float32)
        support, total = has[is_missed].sum(axis=0), has.sum(axis=0)
        useful = np.flatnonzero((support >= LEAST_NAMES) & (total < len(atoms)))
        useful = useful[np.argsort(-(support[useful] ** 2) / total[useful], kind="stable")][:_MOST_FEATURES]
        useful = useful[np.array([self._shareable(self._slots[slot][1]) for slot in useful], bool)]
        missed, others = has[is_missed][:, useful].toarray(), has[~is_missed][:, useful]
        wrong, owners = (others.T @ others).toarray(), self._names[atoms][is_missed]
        for _ in range(limit):
            worth = self._worth(missed.T @ missed, wrong)
            # Of equals, a single feature is preferred to a pair.
            worth = np.triu(worth + 1e-3 * np.eye(len(useful)))
            cells = (divmod(cell, len(useful)) for cell in np.argsort(-worth, axis=None)[:_MOST_TRIED].tolist())
            general = (c for c in cells if len(set(owners[missed[:, c].all(axis=1)])) >= LEAST_NAMES)
            best = next(general, None)
            if best is None or worth[best] <= 0:
                return
            yield float(worth[best]), Pattern(attribute, tuple(self._slots[useful[i]] for i in dict.fromkeys(best)))
            missed[missed[:, best].all(axis=1)] = 0

    def _worth(self, right: NDArray[np.float32], wrong: NDArray[np.float32]) -> NDArray[np.float32]:
        """Reporting a set raises F if its precision is over the threshold. A standard error is taken off for chance."""
        size, threshold = right + wrong, self._threshold
        return right - threshold * size - np.sqrt(threshold * (1 - threshold) * size)


def _constant(value: tree.Value) -> Node:
    """The printer leaves the quotes off a capitalised constant. It prints a variable's name as it is."""
    return Variable(f'"{value}"') if isinstance(value, str) and BARE_CONSTANT.fullmatch(value) else Constant(value)


def formula_of(pattern: Pattern, program: "mln.Program") -> str:
    """The bodies of the pattern's templates with their constants filled in, about one mention, and their head."""
    literals: dict[Node, None] = {}
    taken = {"d", "e", "m", "x"}
    for name, constants in pattern.slots:
        rule = program.rule(name)
        body = tree.operands(tree.parts_of(rule.written)[0], tree.AND)
        head = fact_atoms(rule)[0].parts
        fixed: tuple[Node, ...] = (Variable("d"), Variable("e"), Constant(pattern.attribute), Variable("x"))
        terms: dict[str, Node] = {
            own.name: new for own, new in zip(head, fixed, strict=True) if isinstance(own, Variable)
        }
        terms |= zip(rule.template_variables, map(_constant, constants), strict=True)
        with_value = (literal for literal in body if head[-1] in tree.parts_of(literal))
        mentions = [own for own in tree.free_variables(*with_value) if rule.types.get(own) == "mention"]
        terms |= {own: Variable("m") for own in mentions[:1]}
        for own in (own for own in tree.free_variables(*body) if own not in terms):
            terms[own] = Variable(new := next(n for i in count(1) if (n := f"{own}{i if i > 1 else ''}") not in taken))
            taken.add(new)
        literals |= dict.fromkeys(tree.substitute(literal, terms) for literal in body)
    short = (d.name for d in program.definitions.values() if d.arguments[2:3] == (Constant(pattern.attribute),))
    concluded = next((f"{name}(d, e, x)" for name in short), f'Fact(d, e, "{pattern.attribute}", x)')
    return f"{' ^ '.join(to_text(literal, program.dialect, 5) for literal in literals)} => {concluded}"
