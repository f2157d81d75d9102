"""The reference of all predicates, in Markdown, from their declarations and the comments above those."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mln.syntax.program import Definition, Predicate
from personfacts.authoring.examples import description_of
from personfacts.rulebook import STEP_QUERIES, Rulebook

_SCHEMA = "schema.mln"
_QUERIES = {query for queries in STEP_QUERIES.values() for query in queries}
_OPENING = """\
# Predicates

What rules can say, file by file. `personfacts predicates > docs/predicates.md` writes this page from the declarations
in `rules/`, and `personfacts explain "a sentence"` shows the predicates at work. [authoring.md](authoring.md) has the
tools, and [mln-language.md](mln-language.md) the syntax.

| Kind | Meaning |
|---|---|
| asked | Inference gives each of its atoms a probability. |
| short form | A `define`: it stands for one atom of another predicate. |
| observed | The program supplies it. What is not supplied is false. |
| derived | `:-` rules or facts in the rule files compute it. |
"""


def reference_lines(rulebook: Rulebook) -> Iterator[str]:
    """A helper with neither a declaration nor a comment is left out."""
    program = rulebook.program
    items: list[Predicate | Definition] = [p for p in program.predicates.values() if p.declared or p.comment]
    by_file: dict[str, list[Predicate | Definition]] = {}
    for item in sorted([*items, *program.definitions.values()], key=lambda item: item.position.line):
        by_file.setdefault(Path(item.position.file).name, []).append(item)
    yield from _OPENING.splitlines()
    for file in sorted(by_file, key=lambda file: (file != _SCHEMA, file)):
        yield from ("", f"## {file}", "", *_preamble(by_file[file]), "| Predicate | Kind | Meaning |", "|---|---|---|")
        for item in by_file[file]:
            if isinstance(item, Definition):
                arguments, kind = item.parameters, "short form"
            else:
                computed = item.derived or item.name in program.facts
                arguments, kind = (
                    item.types,
                    "asked" if item.name in _QUERIES else "derived" if computed else "observed",
                )
            meaning = description_of(item.comment).replace("|", "\\|").replace("<", "\\<")
            yield f"| `{item.name}({', '.join(arguments)})` | {kind} | {meaning} |"


def _preamble(items: Sequence[Predicate | Definition]) -> list[str]:
    """The comment that opens their file, unless it is the first one's own."""
    lines = []
    for line in items[0].statement.source.text.splitlines():
        if not line.startswith("//"):
            break
        lines.append(line.removeprefix("//").strip())
    return [*lines, ""] if lines and items[0].position.line != len(lines) + 1 else []
