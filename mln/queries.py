"""Queries: predicates, or atoms whose variables stand for any constant."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from mln.errors import MlnError, did_you_mean
from mln.evidence import TERM, TERMS, constant_value
from mln.grounding.columns import DOMAIN_PREFIX, Array
from mln.grounding.store import Store
from mln.syntax import tree
from mln.syntax.program import Program
from mln.syntax.source import Source
from mln.syntax.tree import Atom, Constant, Node, Variable, Wildcard

_QUERY = re.compile(rf"(\w++)(?:[ \t]*+\(({TERMS})\))?|[^\s,;].*")


class Query(NamedTuple):
    """Every atom of a queried predicate is inferred; the patterns choose which are reported."""

    patterns: tuple[Atom, ...]

    @property
    def predicates(self) -> list[str]:
        return sorted({pattern.predicate for pattern in self.patterns})

    def constants(self, program: Program) -> dict[str, list[tuple[Any]]]:
        """As evidence: to ask about a constant is to say that it exists. The doubled prefix keeps its keys apart."""
        found: dict[str, list[tuple[Any]]] = {}
        for pattern in self.patterns:
            for term, type_name in zip(pattern.parts, program.predicates[pattern.predicate].types, strict=True):
                if isinstance(term, Constant):
                    found.setdefault(f"{DOMAIN_PREFIX * 2}{type_name}", []).append((term.value,))
        return found

    def selects(self, store: Store, name: str, columns: list[Array]) -> Array:
        """A mask over these atoms of one predicate."""
        chosen, types = np.zeros(len(columns[0]), bool), store.signatures[name]
        wanted: dict[tuple[Node | None, ...], set[tuple[Any, ...]]] = {}
        for pattern in self.patterns:
            if pattern.predicate == name:
                shape: tuple[Node | None, ...] = tuple(
                    None if isinstance(term, Constant) else term for term in pattern.parts
                )
                pairs = zip(pattern.parts, types, strict=True)
                codes = tuple(store.symbols(t).code(term.value) for term, t in pairs if isinstance(term, Constant))
                wanted.setdefault(shape, set()).add(codes)
        for shape, rows in wanted.items():
            fixed = [column.tolist() for column, term in zip(columns, shape, strict=True) if term is None]
            fits = np.fromiter(map(rows.__contains__, zip(*fixed, strict=True)), bool) if fixed else ~chosen
            for index, term in enumerate(shape):
                if isinstance(term, Variable):
                    fits &= columns[index] == columns[shape.index(term)]
            chosen |= fits
        return chosen


def read_query(program: Program, queries: Iterable[str | Source]) -> Query:
    """Each text or file lists predicates and atoms, apart by commas or line breaks."""
    patterns, problems = [], []
    for query in queries:
        source = Source(query, "query") if isinstance(query, str) else query
        for item in _QUERY.finditer(source.code):
            try:
                patterns.append(_pattern(program, item))
            except MlnError as error:
                problems.append(source.problem(item.start(), error.problems[0].message))
    if problems or not patterns:
        raise MlnError(problems or "the query is empty: name the predicates to infer")
    return Query(tuple(patterns))


def _pattern(program: Program, item: re.Match[str]) -> Atom:
    name = item[1]
    if not name:
        raise MlnError("expected a predicate, or an atom such as Name(A, x)")
    definition = program.definitions.get(name)
    if not definition and name not in program.predicates:
        raise MlnError(f"{name} is not declared{did_you_mean(name, [*program.predicates, *program.definitions])}")
    arity = len(definition.parameters if definition else program.predicates[name].types)
    terms = [_term(text, program) for text in TERM.findall(item[2])] if item[2] else [Wildcard()] * arity
    if len(terms) != arity:
        raise MlnError(f"{name} takes {arity} argument{'s' * (arity != 1)}, not {len(terms)}")
    if not definition:
        return Atom(name, tuple(terms))
    given = dict(zip(definition.parameters, terms, strict=True))
    return Atom(definition.predicate, tree.parts_of(tree.substitute(definition.atom, given)))


def _term(text: str, program: Program) -> Node:
    if text == "_":
        return Wildcard()
    if text[0] == "?" or (text[0].islower() and not program.dialect.marked_variables):
        return Variable(text)
    return Constant(int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) else constant_value(text, program))
