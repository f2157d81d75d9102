"""Files to parsed statements: follows includes, and applies the directives that speak of later formulas."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mln.errors import MlnError, Problem
from mln.syntax.annotations import Annotations, read_annotations
from mln.syntax.dialects import Dialect
from mln.syntax.parser import Parsed, parse_statement
from mln.syntax.source import QUOTED, Source, Statement, split_statements

MAX_INCLUDE_DEPTH = 50
_DEFAULT = re.compile(r"default\s*@(once|each)")
_DIRECTIVE = re.compile(r"#(?!include\b)\s*\w*")


class Entry(NamedTuple):
    statement: Statement
    annotations: Annotations
    parsed: Parsed
    annotated: bool  # by its own text, as opposed to its file's default


class Reader:
    """`unsaved` gives the text to use for a file, by its resolved path, in place of what is on disk."""

    def __init__(self, dialect: Dialect, unsaved: Mapping[Path, str]) -> None:
        self.dialect, self.unsaved = dialect, unsaved
        self.entries: list[Entry] = []
        self.problems: list[Problem] = []
        self.unread: list[Statement] = []
        self.files: set[Path] = set()

    def read_file(self, path: Path, depth: int = 0) -> None:
        resolved = path.resolve()
        if resolved not in self.files:
            self.files.add(resolved)
            source = Source(self.unsaved[resolved], str(path)) if resolved in self.unsaved else Source.read(path)
            self.read(source, depth)

    def read(self, source: Source, depth: int = 0) -> None:
        once = fix_next = False
        if self.dialect.name == "pracmln" and re.search(r"[(,+\s]\?[a-z]", source.code):
            self.dialect = replace(self.dialect, marked_variables=True)
        for statement in split_statements(source, indent_continues=self.dialect.native):
            code = statement.code
            try:
                if default := _DEFAULT.fullmatch(code):
                    once = default[1] == "once"
                elif code == "#fixweight" and self.dialect.name == "pracmln":
                    fix_next = True
                elif directive := _DIRECTIVE.match(code):
                    raise MlnError(statement.problem(f"`{directive[0]}` is not supported; a comment starts with //"))
                else:
                    self._read_statement(statement, once, fix_next, depth)
                    fix_next = False
            except MlnError as error:
                self.unread.append(statement)
                self.problems.extend(p if p.file else statement.problem(p.message) for p in error.problems)

    def _read_statement(self, statement: Statement, once: bool, fixed: bool, depth: int) -> None:
        code = re.sub(QUOTED, lambda text: " " * len(text[0]), statement.code) if self.dialect.unsupported else ""
        for pattern, construct in self.dialect.unsupported:
            if found := re.search(pattern, code):
                message = f"{construct} is not supported"
                raise MlnError(statement.problem(message, statement.start + found.start()))
        marks = read_annotations(statement, self.dialect)
        parsed = parse_statement(statement, marks.end, self.dialect)
        annotated = marks.end > statement.start
        if annotated and parsed.kind not in ("sentence", "hard"):
            raise MlnError(statement.problem("only a formula can have a weight or an annotation"))
        if parsed.kind == "include":
            self._include(statement, parsed.parts[0].value, depth)
        else:
            marks = marks._replace(once=once if marks.once is None else marks.once, fixed=marks.fixed or fixed)
            self.entries.append(Entry(statement, marks, parsed, annotated))

    def _include(self, statement: Statement, name: str, depth: int) -> None:
        if name.endswith(".cpp"):
            raise MlnError("linked-in C++ functions are not supported: give the function's values as evidence")
        if depth >= MAX_INCLUDE_DEPTH:
            raise MlnError(f"includes may be nested at most {MAX_INCLUDE_DEPTH} deep")
        self.read_file(Path(statement.source.file).parent / name, depth + 1)
