"""One statement's text to its tree, by the grammar beside this file."""

import math
import re
from bisect import bisect_right
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedInput, UnexpectedToken, v_args
from platformdirs import user_cache_path

from mln.errors import MlnError
from mln.syntax import tree
from mln.syntax.dialects import Dialect
from mln.syntax.source import QUOTED, STRING, Statement
from mln.syntax.tree import Atom, Constant, Node, Operation, Variable, Wildcard

MAX_STATEMENT_LENGTH = 1_000_000
# Lower, since the limits below are checked only after a parse, whose time goes with the length.
MAX_FORMULA_LENGTH = 200_000
MAX_DEPTH = 50
MAX_ATOMS = 100
MAX_MEMBERS = 10_000
MAX_RANGE = 1_000_000

_DOMAIN = re.compile(r"\w+\s*=\s*\{")
_TUFFY_DECLARATION = re.compile(r"\*?\s*\w+\([\w\s,!]*\)")
_STRING_OR_ARGUMENT = re.compile(
    rf"(?:(?<=[(,])|(?<=, ))((?!(?i:not|exists?|forall)\b)[A-Z]\w*+|{STRING})(?=[,)])|{QUOTED}"
)
_BLANK = '""'
_SPELLINGS = {"==": "=", "=/=": "!=", "<>": "!="}
_EXPECTED = {"RPAR": "`)`", "RBRACE": "`}`", "RSQB": "`]`", "COMMA": "`,`", "_AND": "a connective such as `^` or `=>`"}


class Parsed(NamedTuple):
    """`kind` is the name of the grammar's alternative, or `hard` for a sentence with a full stop."""

    kind: str
    parts: tuple[Any, ...]


class _Refusal(Exception):
    """A message and its offset in the parsed text."""


def unquote(text: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", text[1:-1]) if "\\" in text else text[1:-1]


@v_args(inline=True)
class _Builder(Transformer):
    """Makes nodes whose offsets count from the start of the parsed text."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect

    def include(self, path: Token) -> Parsed:
        return Parsed("include", (Constant(path[1:-1], _at(path)),))

    def define(self, short: Atom, long: Atom) -> Parsed:
        return Parsed("define", (short, long))

    def scope(self, head: Atom, body: Node, _stop: Token | None) -> Parsed:
        return Parsed("scope", (head, body))

    def derivation(self, head: Atom, body: Node, _stop: Token | None) -> Parsed:
        return Parsed("derivation", (head, body))

    def domain(self, name: Token, members: tuple[Node, ...] | None) -> Parsed:
        return Parsed("domain", (Atom(str(name), members or (), _at(name)),))

    def function(self, result: Token, atom: Atom) -> Parsed:
        return Parsed("function", (Atom(atom.predicate, (Variable(str(result), _at(result)), *atom.parts), atom.at),))

    def sentence(self, formula: Node, stop: Token | None) -> Parsed:
        return Parsed("hard" if stop else "sentence", (formula,))

    def binary(self, left: Node, operator: Token, right: Node) -> Node:
        return Operation(_SPELLINGS.get(operator, str(operator)), (left, right), _at(operator))

    def disjunction(self, *parts: Node) -> Node:
        return Operation(tree.OR, parts, parts[0].at)

    def conjunction(self, *parts: Node) -> Node:
        return Operation(tree.AND, parts, parts[0].at)

    def negation(self, sign: Token, formula: Node) -> Node:
        return Operation(tree.NOT, (formula,), _at(sign))

    def both_signs(self, sign: Token, formula: Node) -> Node:
        return Operation(tree.BOTH_SIGNS, (formula,), _at(sign))

    def quantifier(self, word: Token, variables: tuple[Node, ...], body: Node) -> Node:
        return Operation(tree.FORALL if word.upper() == tree.FORALL else tree.EXIST, (*variables, body), _at(word))

    def variables(self, *names: Token) -> tuple[Node, ...]:
        return tuple(self._variable(name, "a quantifier") for name in names)

    def membership(self, term: Node, word: Token, members: tuple[Node, ...] | None) -> Node:
        if len(members or ()) > MAX_MEMBERS:
            raise _Refusal(f"`in` takes at most {MAX_MEMBERS:,} constants: make them evidence instead", _at(word))
        return Operation(tree.IN, (term, *(members or ())), _at(word))

    def name(self, name: Token) -> Node:
        if name == "_":
            return Wildcard(_at(name))
        constant = name[0] != "?" if self.dialect.marked_variables else name[0].isupper()
        return Constant(str(name), _at(name)) if constant else Variable(str(name), _at(name))

    def _variable(self, name: Token, user: str) -> Variable:
        term = self.name(name)
        if not isinstance(term, Variable):
            raise _Refusal(f"{user} needs a variable, which starts with a lower-case letter", _at(name))
        return term

    def template(self, _plus: Token, name: Token) -> Node:
        return Variable(self._variable(name, "`+`").name, _at(name), template=True)

    def atom(self, name: Token, *arguments: Node) -> Node:
        return Atom(str(name), arguments, _at(name))

    def marked(self, name: Token, mark: Token) -> Node:
        return Operation(tree.EXACTLY_ONE if mark == "!" else tree.AT_MOST_ONE, (self.name(name),), _at(mark))

    def aggregate(self, word: Token, name: Token) -> Node:
        return Operation(str(word), (self._variable(name, f"`{word}`"),), _at(word))

    def constant(self, *tokens: Token) -> Node:
        text, at = "".join(tokens), _at(tokens[0])
        if text[0] == '"':
            return Constant(text if self.dialect.quotes_matter else unquote(text), at)
        if not abs(float(text)) < (2**63 if text.lstrip("-").isdigit() else math.inf) or len(text) > 400:
            raise _Refusal("this number is too large; put it in quotes if it is a name", at)
        if not text.lstrip("-").isdigit():
            return Constant(float(text), at)
        # 007 is a name: evidence files keep its zeros too.
        return Constant(int(text) if str(int(text)) == text else text, at)

    def members(self, *members: Node | Token) -> tuple[Node, ...]:
        found: list[Node] = []
        for index, member in enumerate(members):
            if isinstance(member, Token):
                ends = [getattr(end, "value", None) for end in members[max(index - 1, 0) : index + 2 : 2]]
                first, last = ends if index and len(ends) == 2 else (None, None)
                if not (isinstance(first, int) and isinstance(last, int) and 0 < last - first < MAX_RANGE - len(found)):
                    raise _Refusal(f"`...` goes between rising whole numbers, under {MAX_RANGE:,} apart", _at(member))
                found.extend(Constant(value, _at(member)) for value in range(first + 1, last))
            elif isinstance(member, Variable) and not self.dialect.native:
                found.append(Constant(member.name, member.at))
            elif isinstance(member, Constant):
                found.append(member)
            else:
                raise _Refusal("a set holds constants: quoted, Capitalised or numbers", member.at)
        return tuple(found)


def _at(token: Token) -> int:
    return token.start_pos or 0


@cache
def _parser(dialect: Dialect) -> Lark:
    body = "unary" if dialect.tight_quantifiers else "formula"
    chain = "implication IMPLIES disjunction" if dialect.chains_left else "disjunction IMPLIES implication"
    grammar = Path(__file__).with_name("grammar.lark").read_text("utf-8")
    grammar = grammar.replace("QUANTIFIED", body).replace("CHAINED_IMPLICATION", chain)
    folder, stored = user_cache_path("mln"), None
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        stored = str(folder / f"{dialect.name}.lark-cache")
    return Lark(grammar, parser="lalr", transformer=_Builder(dialect), cache=stored or False)


def parse_statement(statement: Statement, start: int, dialect: Dialect) -> Parsed:
    """Parses from the offset `start` to the statement's end. Offsets in the result count from the file's start."""
    text = statement.source.code[start : statement.end]
    if dialect.name == "tuffy" and start == statement.start and _TUFFY_DECLARATION.fullmatch(text):
        text = re.sub(r"(?<=\w)\s+\w+", lambda name: " " * len(name[0]), text)  # arguments may have names
    try:
        if len(text) > MAX_STATEMENT_LENGTH:
            raise _Refusal(f"a statement may have at most {MAX_STATEMENT_LENGTH:,} characters", 0)
        if len(text) > MAX_FORMULA_LENGTH and not _DOMAIN.match(text):
            raise _Refusal(f"a formula may have at most {MAX_FORMULA_LENGTH:,} characters", 0)
        kind, parts = _parse_by_shape(text, start, dialect)
    except _Refusal as refusal:
        raise MlnError(statement.problem(refusal.args[0], start + refusal.args[1])) from None
    except UnexpectedInput as error:
        message, at = _describe(error, text)
        raise MlnError(statement.problem(message, start + at)) from None
    return Parsed(kind, parts)


def _parse_by_shape(text: str, start: int, dialect: Dialect) -> Parsed:
    """A learned program has thousands of formulas that differ only in constants, so each shape is parsed once."""
    ends, values, shifts, pieces = [], {}, [0], []
    after = 0
    for found in (found for found in _STRING_OR_ARGUMENT.finditer(text) if found.lastindex):
        spelling, at = found[0], found.start()
        pieces.append(text[after:at])
        values[at - shifts[-1]] = unquote(spelling) if spelling[0] == '"' and not dialect.quotes_matter else spelling
        ends.append(at - shifts[-1] + len(_BLANK))
        shifts.append(shifts[-1] + len(spelling) - len(_BLANK))
        after = found.end()
    try:
        shape = _parse(_BLANK.join([*pieces, text[after:]]), dialect)
    except (_Refusal, UnexpectedInput):
        shape, ends, values = _parse(text, dialect), [], {}  # raises, with offsets into the real text

    def placed(node: Node) -> Node:
        at = start + node.at + shifts[bisect_right(ends, node.at)]
        if isinstance(node, Variable):
            return Variable(node.name, at, node.template)
        if isinstance(node, Constant):
            return Constant(values.get(node.at, node.value), at)
        if isinstance(node, Atom):
            return Atom(node.predicate, tuple(map(placed, node.parts)), at)
        return (
            Wildcard(at) if isinstance(node, Wildcard) else Operation(node.operator, tuple(map(placed, node.parts)), at)
        )

    return Parsed(shape.kind, tuple(map(placed, shape.parts)))


@lru_cache(maxsize=1_000)
def _parse(text: str, dialect: Dialect) -> Parsed:
    parsed: Any = _parser(dialect).parse(text)
    level = list(parsed.parts)
    for _ in range(MAX_DEPTH + 1):
        level = [part for node in level for part in tree.parts_of(node)]
    if level:
        raise _Refusal(f"a formula may be nested at most {MAX_DEPTH} deep", level[0].at)
    if sum(len(tree.atoms_in(part)) for part in parsed.parts) > MAX_ATOMS:
        raise _Refusal(f"a statement may have at most {MAX_ATOMS} atoms", 0)
    return parsed


def _describe(error: UnexpectedInput, text: str) -> tuple[str, int]:
    if isinstance(error, UnexpectedCharacters):
        if error.char == '"':
            return "this quote is never closed", error.pos_in_stream or 0
        advice = ': constants take straight double quotes, "like this"' if error.char in "'“”‘’" else ""
        return f"unexpected character {error.char!r}{advice}", error.pos_in_stream or 0
    assert isinstance(error, UnexpectedToken)
    accepted = error.accepts or error.expected
    wanted = [words for name, words in _EXPECTED.items() if name in accepted]
    if "NAME" in accepted:
        wanted = ["an atom" if "QUANTIFIER" in accepted else "a name"]
    elif "_AND" in accepted and "`,`" in wanted:
        wanted.remove("`,`")
    advice = f"; expected {' or '.join(wanted)}" if wanted else ""
    if error.token.type == "$END":
        return f"the statement ends too early{advice}", max(len(text) - 1, 0)
    at = _at(error.token)
    if "\n" in text and not text[:at].rpartition("\n")[2].strip():
        advice += " (this line continues the statement above it)"
    return f"unexpected `{error.token[:40]}`{advice}", at
