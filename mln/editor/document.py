"""What an editor asks about one file, in offsets and plain text."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from mln.errors import MlnError, Problem
from mln.syntax.lints import lint
from mln.syntax.loader import analyse
from mln.syntax.printer import constant_text
from mln.syntax.program import Definition, Derivation, Predicate, Program, Rule
from mln.syntax.source import STRING, Statement
from mln.weight_files import read_weights, weight_files

_ANNOTATIONS = ("once", "each", "fixed", "times")
_KEYWORDS = ("include", "define", "scope", "default", "EXIST", "FORALL")
_OPEN_CALL = re.compile(rf'(\w+)\(((?:{STRING}|[^()"])*+)("[^"\n]*)?\Z')
_LOOK_BACK = 500
_SHOWN_WEIGHTS = 8


class Completion(NamedTuple):
    """`text` replaces the `typed` characters before the cursor."""

    text: str
    kind: str  # Function, Constant or Keyword
    typed: int
    detail: str = ""
    description: str = ""


class Document:
    """A file is read with its includes or, if that leaves it with fewer errors, with the others in its folder."""

    def __init__(self, path: Path, dialect: str, unsaved: Mapping[Path, str]) -> None:
        self.path, self.text = path, unsaved[path].replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
        self.program, self._errors = analyse(path, dialect, unsaved)
        if self._errors and (others := sorted(set(path.parent.glob("*.mln")) - {path})):
            together = analyse([*others, path], dialect, unsaved)
            if len(self._own(together[1])) < len(self._own(self._errors)):
                self.program, self._errors = together

    def problems(self) -> list[Problem]:
        if own := self._own(self._errors):
            return own
        if self._errors:
            first = self._errors[0]
            return [Problem(f"{first.file}:{first.line}: {first.message}", str(self.path), 1, 1)]
        # Whether a predicate is used cannot be told from one file.
        return self._own([problem for problem in lint(self.program) if problem.code != "unused"])

    def hover(self, offset: int) -> str:
        word, rule = self._word(offset), self._rule_at(offset)
        parts = []
        if named := self._named(word):
            parts.append("\n".join(filter(None, [_signature(named), named.comment])))
        elif rule and word in rule.types:
            parts.append(f"{word}: {rule.types[word]}")
        if isinstance(rule, Rule):
            parts.append("\n".join(filter(None, [f"{rule.name}: {_weight(rule, self.program)}", _description(rule)])))
        return "\n\n".join(parts)

    def definitions(self, offset: int) -> list[Statement | Path]:
        """Where the name at this offset is declared and derived, or the file that an include there names."""
        line = self.text[self.text.rfind("\n", 0, offset) + 1 :].partition("\n")[0]
        if included := re.match(r'\s*#?include\s*"([^"]*)"', line):
            return [self.path.parent / included[1]]
        word, program = self._word(offset), self.program
        stated = [self._named(word), *program.derivations.get(word, ()), *program.scopes.get(word, ())]
        domains = (statement for statement in program.statements if re.match(rf"{word}\s*=\s*\{{", statement.code))
        return list(dict.fromkeys([*(item.statement for item in stated if item), *domains]))

    def completions(self, offset: int) -> list[Completion]:
        before = self.text[max(offset - _LOOK_BACK, 0) : offset]
        typed = len(re.split(r"\W", before)[-1])
        if before[: len(before) - typed].endswith("@"):
            return [Completion(word, "Keyword", typed) for word in _ANNOTATIONS]
        if (call := _OPEN_CALL.search(before)) and self._named(call[1]):
            types = _argument_types(self.program, call[1])
            index = re.sub(STRING, "", call[2]).count(",")
            values = self.program.constants.get(types[index], ()) if index < len(types) else ()
            texts = [constant_text(value, self.program.dialect) for value in values]
            texts = [f'"{text}"' if call[3] and text[0] != '"' else text for text in sorted(texts)]
            # An editor has often closed the quote already.
            closed = int(bool(call[3]) and self.text.startswith('"', offset))
            typed = len(call[3]) if call[3] else typed
            return [Completion(text[: len(text) - closed], "Constant", typed, types[index]) for text in texts]
        names: dict[str, Predicate | Definition] = {**self.program.predicates, **self.program.definitions}
        found = [Completion(name, "Function", typed, _signature(item), item.comment) for name, item in names.items()]
        return found + [Completion(word, "Keyword", typed) for word in _KEYWORDS]

    def _own(self, problems: list[Problem]) -> list[Problem]:
        return [problem for problem in problems if self._is_own(problem.file)]

    def _is_own(self, file: str) -> bool:
        return Path(file).resolve() == self.path

    def _word(self, offset: int) -> str:
        return (
            re.split(r"\W", self.text[max(offset - _LOOK_BACK, 0) : offset])[-1]
            + re.split(r"\W", self.text[offset:], maxsplit=1)[0]
        )

    def _named(self, name: str) -> Predicate | Definition | None:
        return self.program.definitions.get(name) or self.program.predicates.get(name)

    def _rule_at(self, offset: int) -> Rule | Derivation | None:
        rules: list[Rule | Derivation] = [*self.program.rules, *self.program.all_derivations]
        for rule in rules:
            if rule.statement.start <= offset <= rule.statement.end and self._is_own(rule.position.file):
                return rule
        return None


def _signature(item: Predicate | Definition) -> str:
    if isinstance(item, Predicate) and not item.declared:
        return f"{item.name}({', '.join(item.types)})"
    return " ".join(item.statement.code.split())


def _weight(rule: Rule, program: Program) -> str:
    if rule.weight is not None:
        return "hard" if rule.hard else f"weight {rule.weight:g} (written)"
    try:
        weights = read_weights(weight_files(program))
    except MlnError as error:
        return str(error)
    if (rule.name, ()) in weights and not rule.template_variables:
        return f"weight {weights[rule.name, ()]:g} (learned)"
    own = sorted((key for key in weights if key[0] == rule.name and key[1]), key=lambda key: -abs(weights[key]))
    lines = (f"  {weights[key]:+g}  {', '.join(map(str, key[1]))}" for key in own[:_SHOWN_WEIGHTS])
    heading = f"{len(own):,} learned weights by {', '.join(rule.template_variables)}; largest:"
    return "\n".join([heading, *lines]) if own else "no weight yet"


def _description(rule: Rule) -> str:
    return rule.comment.partition(":")[2].strip() if rule.named else rule.comment


def _argument_types(program: Program, name: str) -> list[str]:
    if not (definition := program.definitions.get(name)):
        return list(program.predicates[name].types)
    predicate = program.predicates.get(definition.predicate)
    pairs = zip(definition.arguments, predicate.types if predicate else (), strict=False)
    types = {getattr(term, "name", ""): type_name for term, type_name in pairs}
    return [types.get(parameter, "") for parameter in definition.parameters]
