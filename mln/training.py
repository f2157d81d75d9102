"""Learns a program's weights from databases, and writes the program out with them."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from mln import learning
from mln.answers import deadline_clock
from mln.errors import MlnError
from mln.grounding.database import Database, Progress, name_list
from mln.grounding.limits import DEFAULT_LIMIT
from mln.grounding.result import SOFT_EVIDENCE, Grounding
from mln.inference import Interrupted
from mln.naming import naming
from mln.network import Network
from mln.syntax import tree
from mln.syntax.loader import parse
from mln.syntax.printer import is_writable, to_text
from mln.syntax.program import Program, Rule, SlotKey
from mln.syntax.tree import Constant, Value

LEARNERS = {"pl": "pseudo_likelihood", "newton": "diagonal_newton", "bp": "bp_likelihood"}
DEFAULT_L2 = 0.01  # a standard deviation of 10: weak, but it keeps a rule that is never broken finite
_HEADER = "// Weights by `mln learn`. Format 1, dialect {}."


@dataclass(frozen=True)
class Learned:
    """`weights` has every slot that was learned; `source` is the program that they belong to."""

    source: Program
    weights: dict[SlotKey, float]

    def program(self) -> Program:
        return parse(self.text(), self.source.dialect.name, "<learned>")

    def text(self) -> str:
        """A program in one file, with a formula for each template's constants whose weight is not zero."""
        by_rule: dict[str, list[tuple[tuple[Value, ...], float]]] = defaultdict(list)
        for (name, constants), weight in self.weights.items():
            by_rule[name].append((constants, weight))
        blocks = [_commented(statement.comment, statement.code) for statement in self.source.statements]
        blocks = [_HEADER.format(self.source.dialect.name), "\n".join(blocks)]
        kept = set()
        for rule in self.source.rules:
            if not (rule.hard or rule.fixed):
                blocks.append("\n".join(self._instances(rule, by_rule[rule.name])))
            elif rule.statement not in kept:
                kept.add(rule.statement)
                fixing = "#fixweight\n" * (rule.fixed and self.source.dialect.name == "pracmln")
                blocks.append(fixing + _commented(rule.comment, "@once " * rule.once + rule.statement.code))
        return "\n\n".join(filter(None, blocks)) + "\n"

    def _instances(self, rule: Rule, found: list[tuple[tuple[Value, ...], float]]) -> Iterator[str]:
        marks = "@once " * rule.once + (f"@times({rule.times}) " if rule.times else "")
        description = re.sub(r"^[a-z][\w.-]*:(\s|$)", "", rule.comment) if rule.named else rule.comment
        found = sorted(found, key=lambda pair: str(pair[0]))
        for number, (constants, weight) in enumerate((pair for pair in found if pair[1] or not pair[0]), 1):
            for value in constants:
                if not is_writable(value, self.source.dialect):
                    fault = f"{value!r} cannot be written as a constant in the {self.source.dialect.name} dialect"
                    raise MlnError(rule.statement.problem(f"{fault}: rename it, or use `weights` and not the text"))
            terms = dict(zip(rule.template_variables, map(Constant, constants), strict=True))
            name = f"{rule.name}.{number}: " if constants else f"{rule.name}: "
            comment = (name * rule.named + description * (number == 1)).strip()
            formula = to_text(tree.substitute(rule.written, terms), self.source.dialect)
            yield _commented(comment, f"{marks}{weight!r} {formula}")


def _commented(comment: str, code: str) -> str:
    return "".join(f"// {line}".rstrip() + "\n" for line in comment.split("\n") if comment) + code


def learn(
    program: Program,
    databases: Mapping[str, Any] | Sequence[Mapping[str, Any]],
    query: Iterable[str] = (),
    *,
    method: str = "pl",
    l1: float = 0.0,
    l2: float = DEFAULT_L2,
    per_predicate: bool = False,
    open_world: Iterable[str] = (),
    limit: int = DEFAULT_LIMIT,
    time_limit: float | None = None,
    threads: int = 1,
    progress: Progress | None = None,
    **settings: Any,
) -> Learned:
    """Fits the weights that predict the query predicates from the others, or with no query, all from each other.

    A query atom that a database lacks is false, and one marked `?` is unlabelled. A written weight is where the
    search starts and the mean of the prior. `per_predicate` gives each predicate the same say in pseudo-likelihood,
    however many atoms it has. `settings` go to the function of `mln.learning` that `method` names.
    Ctrl-C raises `mln.inference.Interrupted`, whose `result` is what was `Learned` so far.
    """
    seconds_left = deadline_clock(time_limit)
    if method not in LEARNERS:
        raise MlnError(f"the method for learning is one of {', '.join(LEARNERS)}")
    if not (0 <= l1 < np.inf and 0 <= l2 < np.inf):
        raise MlnError("l1 and l2 must be finite and not negative")
    query, open_world = name_list(query) or _modelled(program), name_list(open_world)
    groundings = []
    deadline = None if time_limit is None else time.monotonic() + time_limit
    for evidence in [databases] if isinstance(databases, Mapping | PathLike | str) else databases:
        # Unlike `seconds_left`, this falls below zero, so that the databases share one period of grace.
        left = None if deadline is None else deadline - time.monotonic()
        with Database(program, evidence, limit, threads, left) as database:
            options: dict[str, Any] = {"open_world": open_world, "near_labels": method == "pl", "progress": progress}
            groundings.append(database.ground(query, training=True, **options))
    if not any((grounding.labels >= 0).any() for grounding in groundings):
        raise MlnError("there is nothing to learn from: the databases give no atom of the query a truth value")
    slots = {key: slot for slot, key in enumerate(dict.fromkeys(k for g in groundings for k in g.slots))}
    maps = [np.array([slots[key] for key in grounding.slots], np.int32) for grounding in groundings]
    network = Network.concatenate([g.network for g in groundings], maps) if groundings[1:] else groundings[0].network
    rules = [None if key == SOFT_EVIDENCE else program.rule(key[0]) for key in slots]
    start = np.array([(rule.weight or 0.0) if rule else 1.0 for rule in rules])
    free = np.array([bool(rule and not rule.fixed and not rule.hard) for rule in rules], bool)
    if per_predicate:
        if method != "pl":
            raise MlnError("only pseudo-likelihood can give each predicate the same say")
        settings["atom_weight"] = _predicate_shares(groundings)

    def learned(weights: Any) -> Learned:
        return Learned(program, {key: float(weights[slot]) for key, slot in slots.items() if free[slot]})

    labels, mean = np.concatenate([grounding.labels for grounding in groundings]), np.where(free, start, 0.0)
    fit = getattr(learning, LEARNERS[method])
    try:
        with naming(groundings):
            timing = {"time_limit": seconds_left(), "progress": progress}
            return learned(fit(network, labels, start, free, l1, l2, mean, **timing, **settings))
    except Interrupted as interruption:
        raise Interrupted(learned(interruption.result)) from None


def _modelled(program: Program) -> list[str]:
    """The predicates of the formulas that could be inferred."""
    read = {name for derivation in program.all_derivations for name in derivation.reads}
    used = {atom.predicate for rule in program.rules for atom in rule.atoms}
    predicates = (program.predicates[name] for name in sorted(used - read))
    return [p.name for p in predicates if not (p.derived or p.function or p.closed)]


def _predicate_shares(groundings: list[Grounding]) -> Any:
    sets = [(name, atoms.count) for grounding in groundings for name, atoms in grounding.atom_sets.items()]
    totals: dict[str, int] = defaultdict(int)
    for name, count in sets:
        totals[name] += count
    return np.repeat([1 / max(totals[name], 1) for name, _ in sets], [count for _, count in sets])
