"""Reads `.db` evidence files into the tables that `Database` takes."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mln.errors import MlnError, Problem, did_you_mean
from mln.grounding.columns import DOMAIN_PREFIX, FALSE_PREFIX, SOFT_PREFIX, Column, Columns, Texts
from mln.syntax.annotations import NUMBER
from mln.syntax.loader import Paths, path_list
from mln.syntax.parser import unquote
from mln.syntax.printer import BARE_CONSTANT
from mln.syntax.program import Program
from mln.syntax.source import STRING, Source
from mln.syntax.tree import NUMERIC_TYPES

Evidence = dict[str, Columns]

_MAX_PROBLEMS = 100
_WORD = r"[^\s,(){}\"=]++"
TERM = re.compile(rf"{STRING}|{_WORD}")
TERMS = rf"\s*+(?:{TERM.pattern})(?:\s*+,\s*+(?:{TERM.pattern}))*+\s*+"
_ITEM = re.compile(
    rf"(?:(?P<result>{TERM.pattern})\s*+=\s*+|(?P<probability>{NUMBER})\s++)?(?P<sign>[!?]?)\s*+(?P<name>\w++)\s*+"
    rf"\((?P<terms>{TERMS})\)(?:[ \t]*+\.(?!\d))?|(?P<type>\w++)\s*+=\s*+\{{(?P<members>{TERMS})\}}"
)
# Consecutive lines of one predicate with no quotes, which nearly all of a large file is, are taken in one piece.
_RUN = re.compile(r'([!?]?\w++)\([^()"\n]*+\)\n(?:\1\([^()"\n]*+\)\n)*+')
_SPACE = re.compile(r"\s*+")
_SEPARATOR = re.compile(r"^[ \t]*---+[ \t]*$", re.MULTILINE)
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_FRACTION = re.compile(r"-?[0-9]+\.[0-9]+")


def read_evidence(program: Program, paths: Paths) -> Evidence:
    """Several files as one database. Raises `MlnError` with all that is wrong in them."""
    sources = [Source.read(path) for path in path_list(paths)]
    return _read(program, [(source, 0, len(source.code)) for source in sources])


def read_databases(program: Program, paths: Paths) -> list[Evidence]:
    """Each file as a database of its own, or as several if lines of `---` divide it."""
    databases = []
    for source in map(Source.read, path_list(paths)):
        lines = _SEPARATOR.finditer(source.code) if "---" in source.code else ()
        cuts = [0, *(end for line in lines for end in line.span()), len(source.code)]
        databases += [_read(program, [(source, *span)]) for span in zip(cuts[::2], cuts[1::2], strict=True)]
    return databases


def constant_value(text: str, program: Program) -> str:
    """The constant that this spelling stands for, as a program would have it."""
    if text[0] == '"':
        return text if program.dialect.quotes_matter else unquote(text)
    return str(float(text)) if "." in text and _FRACTION.fullmatch(text) else text


class _Faulty(Exception):
    """Something is wrong in a run of lines, and only reading them one by one can say where."""


def _read(program: Program, spans: list[tuple[Source, int, int]]) -> Evidence:
    try:
        return _Reader(program, by_runs=True).read(spans)
    except _Faulty:
        return _Reader(program, by_runs=False).read(spans)


class _Reader:
    def __init__(self, program: Program, by_runs: bool) -> None:
        self.program, self.by_runs = program, by_runs
        self.problems: list[Problem] = []
        self.runs: dict[str, list[str]] = defaultdict(list)
        self.cells: dict[str, list[str]] = defaultdict(list)  # row after row, each ended by a line break
        self.fractions: dict[tuple[str, float], str] = {}  # the first spelling of each, in a type of symbols
        self.capitals_only = program.dialect.quotes_matter and not program.dialect.marked_variables

    def read(self, spans: list[tuple[Source, int, int]]) -> Evidence:
        for span in spans:
            self._scan(*span)
        if self.problems:
            raise _Faulty if self.by_runs else MlnError(self.problems)
        for key, runs in self.runs.items():
            text = "".join(runs)
            cells = text[len(key) + 1 : -2].replace(f")\n{key}(", ",\n,").split(",")
            cells.append("\n")
            self.cells[key] = cells + self.cells[key] if self.cells[key] else cells
        return self._typed({key: list(self._columns(key, cells)) for key, cells in self.cells.items()})

    def _scan(self, source: Source, at: int, end: int) -> None:
        code = source.code
        while len(self.problems) < _MAX_PROBLEMS:
            while self.by_runs and (run := _RUN.match(code, at, end)):
                self.runs[run[1]].append(run[0])
                at = run.end()
            after = _SPACE.match(code, at, end).end()  # type: ignore[union-attr]
            if after >= end:
                return
            if after > at:
                at = after
            elif item := _ITEM.match(code, at, end):
                self._add(source, item)
                at = item.end()
            else:
                divider = code.startswith("---", at)
                message = "`---` divides training databases; this needs just one" if divider else _EXPECTED_ATOM
                self.problems.append(source.problem(at, message))
                at = code.find("\n", at) + 1 or end

    def _types(self, key: str) -> tuple[str, ...]:
        if key.startswith(DOMAIN_PREFIX):
            return (key[1:],)
        if not (predicate := self.program.predicates.get(key.lstrip("!?~"))):
            raise _Faulty
        return predicate.types + ("float",) * key.startswith(SOFT_PREFIX)

    def _add(self, source: Source, item: re.Match[str]) -> None:
        group = "members" if item["type"] else "terms"
        terms = [(term[0], term.start()) for term in TERM.finditer(source.code, *item.span(group))]
        terms = [(item["result"], item.start())] * bool(item["result"]) + terms
        try:
            key, extra = (DOMAIN_PREFIX + item["type"], []) if item["type"] else self._key(item, len(terms))
        except MlnError as error:
            self.problems.append(source.problem(item.start("name"), error.problems[0].message))
            return
        for row in [[term] for term in terms] if item["type"] else [terms]:
            if not self.by_runs:
                for (text, at), type_name in zip(row, self._types(key), strict=False):
                    if fault := self._fault(text, type_name):
                        self.problems.append(source.problem(at, fault))
            self.cells[key] += [*(text for text, _ in row), *extra, "\n"]

    def _key(self, item: re.Match[str], arity: int) -> tuple[str, list[str]]:
        name, sign, predicates = item["name"], item["sign"], self.program.predicates
        if name in self.program.definitions:
            raise MlnError(f"{name} is an abbreviation: evidence gives {self.program.definitions[name].predicate}")
        if name not in predicates:
            raise MlnError(f"{name} is not declared{did_you_mean(name, predicates)}")
        function, types = predicates[name].function, predicates[name].types
        if function != bool(item["result"]):
            raise MlnError(f"{name} is a function: write Value = {name}(...)" if function else f"{name} is no function")
        if arity != len(types):
            takes = f"{len(types) - function} ({', '.join(types[function:])})"
            raise MlnError(f"{name} takes {takes}, but is given {arity - function} arguments")
        if not item["probability"]:
            return sign + name, []
        if self.program.dialect.soft_evidence == "refused":
            raise MlnError(f"the {self.program.dialect.name} dialect has no soft evidence")
        probability = float(item["probability"])
        if not 0 <= probability <= 1 or sign == "?":
            raise MlnError("soft evidence is a probability from 0 to 1 before an atom or its negation")
        probability = 1 - probability if sign else probability
        if probability in (0, 1):
            return FALSE_PREFIX * (not probability) + name, []
        return SOFT_PREFIX + name, [repr(probability)]

    def _fault(self, text: str, type_name: str) -> str:
        if type_name in NUMERIC_TYPES:
            whole = type_name == "int"
            valid = re.fullmatch(r"[-+]?[0-9]{1,18}" if whole else NUMBER, text) and math.isfinite(float(text))
            return "" if valid else f"expected {'a whole number' if whole else 'a number'}, not {text}"
        if BARE_CONSTANT.fullmatch(text):
            return ""
        if _FRACTION.fullmatch(text):
            first = self.fractions.setdefault((type_name, float(text)), text)
            advice = f"quote them if they are names, or declare the argument float, not {type_name}"
            return "" if first == text else f"{first} and {text} are the same number: {advice}"
        if not TERM.fullmatch(text):
            return _EXPECTED_ATOM
        return f"{text} is no constant: quote or capitalise it" if self.capitals_only and text[0] != '"' else ""

    def _columns(self, key: str, cells: list[str]) -> Iterator[Texts]:
        types = self._types(key)
        width = len(types) + 1
        rows = len(cells) // width
        if len(cells) % width or cells[width - 1 :: width].count("\n") != rows:
            raise _Faulty
        if self.runs.get(key) and self.program.predicates[key.lstrip("!?")].function:
            raise _Faulty
        for index, type_name in enumerate(types):
            codes, spellings = Texts.of(cells[index::width])
            if not all(map(BARE_CONSTANT.fullmatch, spellings)) or type_name in NUMERIC_TYPES:
                spellings = [spelling.strip() for spelling in spellings]
                if any(self._fault(spelling, type_name) for spelling in spellings):
                    raise _Faulty
                merged = Texts.of([constant_value(spelling, self.program) for spelling in spellings])
                codes, spellings = merged.codes[codes], merged.texts
            yield Texts(codes, spellings)

    def _typed(self, tables: dict[str, list[Texts]]) -> Evidence:
        """A type whose constants are all whole numbers holds numbers, which can be ordered and added."""
        textual = {
            type_name
            for key, table in tables.items()
            for column, type_name in zip(table, self._types(key), strict=True)
            if type_name not in NUMERIC_TYPES and not all(map(_INTEGER.fullmatch, column.texts))
        }

        def typed(column: Texts, type_name: str) -> Column:
            if type_name in textual:
                return column
            return np.array(list(map(float if type_name == "float" else int, column.texts)))[column.codes]

        return {key: Columns(list(map(typed, table, self._types(key)))) for key, table in tables.items()}


_EXPECTED_ATOM = "expected a ground atom such as Name(A, B), with `!` before it if it is false"
