"""A program, evidence and a query in; the query atoms with their probabilities or truth values out."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from mln.errors import MlnError
from mln.grounding.atoms import atom_texts
from mln.grounding.columns import Array, checked_tables
from mln.grounding.database import Database, Progress
from mln.grounding.limits import DEFAULT_LIMIT
from mln.grounding.result import SOFT_EVIDENCE, Grounding, column_names
from mln.inference import MAP_METHODS, MARGINAL_METHODS, Interrupted, Marginals, MostProbable, marginals, most_probable
from mln.naming import naming
from mln.network import Network
from mln.queries import Query, read_query
from mln.syntax.program import Program, SlotKey

if TYPE_CHECKING:
    import pyarrow as pa

_LEAST_SECONDS = 0.01
_FITTING_ROUNDS = 200


@dataclass(frozen=True)
class Answer:
    """`result` says whether the answer is exact and how well it converged. Atoms given as evidence are left out."""

    grounding: Grounding
    query: Query
    result: Marginals | MostProbable

    def table(self, predicate: str) -> "pa.Table":
        """The arguments of a query predicate's atoms, with their `probability` or, after MAP, their `truth`."""
        import pyarrow as pa

        if predicate not in self.query.predicates:
            raise MlnError(f"{predicate} was not queried")
        columns, values = self._rows(predicate)
        types, last = self.grounding.store.signatures[predicate], "truth" if values.dtype == bool else "probability"
        table = self.grounding.store.to_arrow(columns, types, column_names([last, *types])[1:])
        return table.append_column(last, pa.array(values))

    def lines(self) -> Iterator[str]:
        """`Name(A,B) 0.731059` for every query atom or, after MAP, `Name(A,B)` for the true ones."""
        for predicate in self.query.predicates:
            columns, values = self._rows(predicate)
            if values.dtype == bool:
                yield from atom_texts(self.grounding.store, predicate, (column[values] for column in columns))
            else:
                distinct, places = np.unique(values, return_inverse=True)
                endings = np.array([f" {value:.6g}" for value in distinct.tolist()], dtype=object)[places].tolist()
                yield from map(str.__add__, atom_texts(self.grounding.store, predicate, columns), endings)

    def _rows(self, predicate: str) -> tuple[list[Array], Array]:
        atoms, result = self.grounding.atom_sets[predicate], self.result
        values: Array = result.probabilities if isinstance(result, Marginals) else result.world
        columns, values = atoms.columns, values[atoms.first : atoms.first + atoms.count]
        if atoms.excluded:
            columns = [np.concatenate(pair) for pair in zip(columns, atoms.excluded, strict=True)]
            order = np.lexsort(columns[::-1])
            columns, values = [c[order] for c in columns], np.pad(values, (0, len(atoms.excluded[0])))[order]
        chosen = self.query.selects(self.grounding.store, predicate, columns)
        return [column[chosen] for column in columns], values[chosen]


def deadline_clock(time_limit: float | None) -> Callable[[], float | None]:
    """A function that gives the seconds left, and always a moment for a first answer."""
    start = time.monotonic()
    return lambda: None if time_limit is None else max(time_limit - (time.monotonic() - start), _LEAST_SECONDS)


def infer(
    program: Program,
    evidence: Mapping[str, Any],
    query: str | Iterable[str] | Query,
    *,
    most_likely: bool = False,
    method: str = "auto",
    weights: Mapping[SlotKey, float] | None = None,
    open_world: Iterable[str] = (),
    closed_world: Iterable[str] = (),
    limit: int = DEFAULT_LIMIT,
    time_limit: float | None = None,
    threads: int = 1,
    progress: Progress | None = None,
    **settings: Any,
) -> Answer:
    """Marginal probabilities or, with `most_likely`, the most probable world.

    `settings` go to `mln.inference.marginals` or `most_probable`: `seed`, and `samples` or `effort`.
    Ctrl-C raises `mln.inference.Interrupted`, whose `result` is the `Answer` so far.
    """
    seconds_left = deadline_clock(time_limit)
    methods = MAP_METHODS if most_likely else MARGINAL_METHODS
    if method not in methods:
        raise MlnError(f"the method for {'MAP' if most_likely else 'marginals'} is one of {', '.join(methods)}")
    if settings.get("samples") is not None and settings["samples"] < 1:
        raise MlnError("samples must be at least 1")
    query = query if isinstance(query, Query) else read_query(program, [query] if isinstance(query, str) else query)
    evidence = {**checked_tables(evidence), **query.constants(program)}
    with Database(program, evidence, limit, threads, seconds_left()) as database:
        worlds: dict[str, Any] = {"open_world": open_world, "closed_world": closed_world}
        grounding = database.ground(query.predicates, **worlds, progress=progress)
    untrained = [rule for rule in program.rules if rule.template_variables and rule.weight is None]
    if untrained and not weights:
        advice = "write one before it, or learn the weights"
        raise MlnError(rule.statement.problem(f"the rule {rule.name} has no weights: {advice}") for rule in untrained)
    solver: Callable[..., Any] = most_probable if most_likely else marginals
    solve = partial(solver, weights=grounding.weights(weights), method=method, threads=threads, **settings)

    def run(network: Network) -> Any:
        return solve(network, time_limit=seconds_left(), progress=progress)

    try:
        with naming([grounding]):
            fitting = program.dialect.soft_evidence == "marginal" and SOFT_EVIDENCE in grounding.slots
            result = _fit_soft_evidence(grounding, run) if fitting and not most_likely else run(grounding.network)
    except Interrupted as interruption:
        raise Interrupted(Answer(grounding, query, interruption.result)) from None
    return Answer(grounding, query, result)


def _fit_soft_evidence(grounding: Grounding, run: Callable[[Network], Marginals]) -> Marginals:
    """Adjusts the prior of each atom with soft evidence until its marginal is the given probability."""
    network = grounding.network
    factors = np.flatnonzero(network.factor_slot == grounding.slots.index(SOFT_EVIDENCE))
    atoms = network.literals[network.clause_start[network.factor_start[factors]]] >> 1
    scales, step, last_gap = network.factor_scale.copy(), 1.0, np.inf
    log_odds = scales[factors]
    for _ in range(_FITTING_ROUNDS):
        result = run(replace(network, factor_scale=scales))
        reached = result.probabilities[atoms].clip(1e-12, 1 - 1e-12)
        gap = np.abs(reached - 1 / (1 + np.exp(-log_odds))).max()
        if gap < (1e-7 if result.exact else 0.02 + result.error) or result.interrupted:
            return result
        step, last_gap = step / 2 if gap >= last_gap else step, gap
        scales[factors] += step * (log_odds - np.log(reached / (1 - reached))).clip(-5, 5)
    names = " ".join(grounding.atom_names(atoms[:12]))
    raise MlnError(f"no distribution that the rules allow was found to give these their soft evidence: {names}")
