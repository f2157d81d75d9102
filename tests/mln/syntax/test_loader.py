import math
import random

import pytest

import mln
from mln.syntax.loader import analyse

SCHEMA = "A(thing)\nB(thing)\nR(thing, thing)\nSize(thing, int)\nIn(thing, place)\n"


def problems(text, dialect="native"):
    with pytest.raises(mln.MlnError) as caught:
        mln.parse(text, dialect)
    return caught.value.problems


@pytest.mark.parametrize(
    ("written", "normalised"),
    [
        ("A(x)^B(x)|!R(x,x)=>B(x)", "A(x) ^ B(x) v !R(x, x) => B(x)"),
        ("A(x), B(x) => A(x) => B(x)", "A(x) ^ B(x) => (A(x) => B(x))"),
        ("A(v) v R(v, v) v v = Bo v v != v", "A(v) v R(v, v) v v = Bo v v != v"),
        ("A(x) ^ EXIST y, z R(x, y) v R(y, z)", "A(x) ^ (EXIST y, z (R(x, y) v R(y, z)))"),
        ("Size(x, n) ^ (n + 1) * 2 > n-1 => A(x)", "Size(x, n) ^ (n + 1) * 2 > n - 1 => A(x)"),
        ('A(x) ^ x in {"Bo", "a \\"b\\" // c",}', 'A(x) ^ x in {Bo, "a \\"b\\" // c"}'),
        ("A(x) ^ // why\n\n/* and */ B(x)\n  => A(x)", "A(x) ^ B(x) => A(x)"),
        ("Size(max, count) ^ count > -2 => A(+max)", "Size(max, count) ^ count > -2 => A(+max)"),
    ],
)
def test_a_formula_is_normalised_to_text_that_parses_back(written, normalised):
    (rule,) = mln.parse(f"{SCHEMA}1.5 {written}").rules
    (again,) = mln.parse(f"{SCHEMA}{normalised}").rules
    assert (rule.text, rule.weight) == (normalised, 1.5)
    assert (again.written, again.name, again.weight) == (rule.written, rule.name, None)


def test_names_comments_weights_and_annotations():
    text = "default @once\n// first-rule: about it\n//   yes: more\nA(+x) => B(x)\n// Note: no name\n@each A(x).\n"
    first, second, third = mln.parse(f"{SCHEMA}{text}@fixed -1e-2 @times(n) Size(x, n) => A(x)", file="f.mln").rules
    assert (first.name, first.comment) == ("first-rule", "first-rule: about it\n  yes: more")
    assert (first.position, first.template_variables, first.once) == (("f.mln", 9), ("x",), True)
    assert (second.name[:5], second.weight, second.once) == ("rule-", math.inf, False)
    assert (third.weight, third.fixed, third.times) == (-0.01, True, "n")


def test_derived_predicates_take_their_types_from_their_rules_in_any_order():
    program = mln.parse("Both(p, n) :- Count(p, n)\nCount(p, count x) :- In(x, p)\nKind(Town, 1.5).\n" + SCHEMA)
    assert program.predicates["Both"].types == ("place", "int")
    assert program.predicates["Kind"].types[1] == "float"
    assert [name for name, predicate in program.predicates.items() if not predicate.derived] == [
        "A",
        "B",
        "R",
        "Size",
        "In",
    ]


def test_includes_are_read_once_and_a_default_keeps_to_its_file(tmp_path):
    (tmp_path / "schema.mln").write_text(f'include "main.mln"\n{SCHEMA}default @once\n1 B(x)')
    (tmp_path / "main.mln").write_text('include "schema.mln"\n1 A(x)')
    program = mln.load([tmp_path / "main.mln", tmp_path / "schema.mln"])
    assert [(rule.text, rule.once) for rule in program.rules] == [("B(x)", True), ("A(x)", False)]
    assert [rule.text for rule in program.without([program.rules[0].name]).rules] == ["A(x)"]


@pytest.mark.parametrize(
    ("statement", "column", "message"),
    [
        ("1 Sise(x, 1)", 3, "Sise is not declared; did you mean Size?"),
        ("1 R(x)", 3, "R takes 2 arguments (thing, thing), not 1"),
        ("1 In(x, p) => A(p)", 17, "p has type thing in A, but type place in In"),
        ("1 In(x, p) ^ x = p", 14, "x has type place in In, but type thing"),
        ("1 Size(x, Big)", 11, "expected a number of type int"),
        ("1 A(x) => y = z", 1, "the type of y is unknown"),
        ("1 A(x) B(x)", 8, "unexpected `B`; expected a connective"),
        ("1 A(x", 5, "ends too early"),
        ('1 A("x)', 5, "never closed"),
        ("1 A('x')", 5, "straight double quotes"),
        ("1 A(x).", 7, "a weight or a full stop, but not both"),
        ("1e999 A(x)", 1, "finite"),
        ("@onse A(x)", 1, "did you mean @once?"),
        ("@times(x) A(x)", 1, "@times needs an int or a float"),
        ("1 A(x) => x", 11, "expected an atom"),
        ("1 A(x!)", 6, "belongs in the predicate's declaration"),
        ("1 A(mother(x))", 5, "mother is not a declared function"),
        ("1 EXIST y A(x)", 3, "EXIST binds y, which its formula does not use"),
        ("D(x) :- A(x) ^ !R(x, y)", 22, "y is unsafe"),
        ("D(x, y) :- A(x) v R(x, y)", 24, "y is unsafe"),
        ("D(x) :- A(x) ^ !D(x)", 17, "depends on itself through the negation of D"),
        ("D(x, count y) :- R(x, y) ^ D(y, _)", 28, "depends on itself through an aggregate"),
        ("define D(x) = R(x, y)", 15, "y must stand on both sides"),
        ("define D(x) = D(x)", 15, "defined in terms of itself"),
        ("A(thing)", 1, "already declared"),
        ('include "absent.mln"', 1, "cannot read absent.mln"),
        ("# a comment", 1, "a comment starts with //"),
        ("/* open", 1, "never closed"),
        ("1 " + "!" * 5000 + "A(x)", 54, "nested at most 50 deep"),
        ("1 " + " v ".join(["A(x)"] * 101), 3, "at most 100 atoms"),
        pytest.param("1 " + "!" * 200_000 + "A(x)", 3, "at most 200,000 characters", id="long"),
        ("1 " + " <=> ".join(["A(x)"] * 40), 1, "over 2,000 literals"),
        ("1 " + " v ".join(["*A(x)"] * 11), 1, "at most 10 `*`"),
        ("day = {1, ..., 99999999999}", 11, "under 1,000,000 apart"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_names_its_place_and_cause(statement, column, message):
    problem = problems(SCHEMA + statement)[0]
    assert message in problem.message
    assert (problem.line, problem.column) == (6, column)


def test_all_errors_come_at_once_without_echoes():
    found = problems(f"{SCHEMA}Broken(thing\n1 Broken(x)\n// same:\n1 A(x)\n// same:\n1 B(x)\n1 A(x) =>  Sise(x, 1)")
    assert [problem.line for problem in found] == [6, 11, 12]
    assert str(found[2]).splitlines()[1:] == ["    1 A(x) =>  Sise(x, 1)", "               ^^^^"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_read_alike_however_they_were_saved(tmp_path, encoding, newline):
    (tmp_path / "p.mln").write_text('A(thing)\n1 A("Zoë’s") v\n  A(Émile)\n', encoding, newline=newline)
    (tmp_path / "e.db").write_text('A("Zoë’s")\nA(Émile)\n', encoding, newline=newline)
    program = mln.load(tmp_path / "p.mln")
    assert program.constants == {"thing": {"Zoë’s", "Émile"}}
    with mln.Database(program, mln.read_evidence(program, tmp_path / "e.db")) as database:
        assert database.table("A")["thing"].to_pylist() == ["Zoë’s", "Émile"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_empty_file_is_read_without_complaint(tmp_path, encoding, caplog):
    (tmp_path / "p.mln").write_bytes("".encode(encoding))
    assert not mln.load(tmp_path / "p.mln").rules
    assert caplog.text == ""


def test_a_rule_pasted_with_no_break_spaces_keeps_its_name(tmp_path):
    (tmp_path / "p.mln").write_text("A(thing)\n// usual: most are.\n1 A(x)".replace(" ", "\xa0"), "utf-8")
    assert [rule.name for rule in mln.load(tmp_path / "p.mln").rules] == ["usual"]


SOUND = """\
A(thing)
R(thing, thing!)
Size(thing, int)
thing mother(thing)
thing = {Bo, "c d"}
define S(x) = R(x, Bo)
Size(Bo, 3).
D(x, count y) :- R(x, y) ^ !Size(y, _)
T(x, m) :- Size(x, n), (m = n * 2 v m in {1, 2})
scope A(x) :- Size(x, n) ^ n > 1
// named: a rule
@once 1.5 S(+x) ^ D(x, n) => A(mother(x)) v EXIST y (A(y) ^ x != y)
@times(n) 1 T(x, n) => (A(x) <=> *A(Bo))
FORALL x A(x) v !A(x).
"""
PIECES = [
    *'()[]{},.!?^+-*/=<>_@#"\n ',
    "v",
    " v ",
    "x",
    "n",
    "A",
    "R",
    "Bo",
    "0",
    "1.5",
    ":-",
    "=>",
    "EXIST x ",
    "count ",
]


def mutated(rng):
    text = SOUND
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, other = rng.randrange(len(text)), rng.randrange(len(text))
        piece = rng.choice(["", rng.choice(PIECES), rng.choice(PIECES), text[other : other + rng.randrange(12)]])
        text = text[:at] + piece + text[at + rng.choice([0, 1, 1, 4]) :]
    return text


@pytest.mark.parametrize("seed", range(4))
def test_a_mangled_program_gives_problems_and_never_a_traceback(seed, tmp_path):
    rng, path, outcomes = random.Random(seed), tmp_path.resolve() / "p.mln", set()
    for _ in range(100):
        program, found = analyse(
            path, rng.choice(["native"] * 5 + ["alchemy", "tuffy", "pracmln"]), {path: mutated(rng)}
        )
        assert all(problem.file and str(problem) for problem in found)
        try:
            if not found:
                mln.lint(program)
                with mln.Database(program, {"mother": [("Bo", "Bo")], "R": [("Bo", "Bo")]}) as database:
                    database.ground(["A"])
            outcomes.add(bool(found))
        except mln.MlnError:
            pass
    assert outcomes == {True, False}
