"""Refuses a join that is too large before it is run, and says whose it is."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from mln.errors import MlnError, Problem
from mln.grounding.joins import Join
from mln.syntax.source import Statement

TOO_LARGE = "too-large"
DEFAULT_LIMIT = 50_000_000
_HOPELESS = 200  # times the limit: even counting such a join would take too long


def too_large(size: str, limit: int) -> MlnError:
    advice = "narrow it with evidence or a scope, or raise the limit"
    return MlnError(Problem(f"this has {size} groundings, and the limit is {limit:,}: {advice}", code=TOO_LARGE))


def check_size(joins: list[Join], limit: int) -> None:
    """An estimate can be far off, so one that is not hopeless is checked by counting."""
    if sum(join.size_bound() for join in joins) <= limit:
        return
    low, estimate = (sum(join.size_estimate(skewed) for join in joins) for skewed in (False, True))
    if estimate > limit:
        rows = " UNION ALL ".join(join.select({}) for join in joins)
        counting = f"SELECT count(*) FROM (SELECT 1 FROM ({rows}) LIMIT {limit + 1})"
        if low > _HOPELESS * max(limit, DEFAULT_LIMIT) or joins[0].store.number(counting) > limit:
            raise too_large(f"an estimated {estimate:,.0f}", limit)


@contextmanager
def blaming(statement: Statement, name: str) -> Iterator[None]:
    """Gives the place and name of a statement to the problems that arise while it is computed."""
    try:
        yield
    except MlnError as error:
        raise MlnError(
            p if p.file else statement.problem(f"{name}: {p.message}", code=p.code) for p in error.problems
        ) from None


@contextmanager
def noting_open(names: Collection[str]) -> Iterator[None]:
    """Predicates that are open without being queried are the usual cause of too large a grounding."""
    try:
        yield
    except MlnError as error:
        if not names or all(problem.code != TOO_LARGE for problem in error.problems):
            raise
        note = f"open, though not queried: {','.join(sorted(names))}. Close those whose missing atoms are false"
        raise MlnError([*error.problems, Problem(note, severity="note")]) from None
