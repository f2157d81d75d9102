import math
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mln
from mln.learning import pseudo_likelihood

BIASED = {"A": [("K",), ("L",), ("M",)], "=t": [("N",)]}


@pytest.mark.parametrize("method", ["pl", "newton", "bp"])
def test_a_unit_clause_learns_its_log_odds(method):
    learned = mln.learn(mln.parse("A(t)\n// a:\nA(x)"), BIASED, method=method, l2=0)
    assert learned.weights == {("a", ()): pytest.approx(math.log(3), abs=0.1 if method == "newton" else 1e-3)}


def test_several_databases_with_unlabelled_atoms():
    databases = [BIASED, {"A": [("K",)], "?A": [("L",), ("M",)], "!A": [("N",)]}]
    learned = mln.learn(mln.parse("A(t)\n// a:\nA(x)"), databases, l2=0)
    assert learned.weights["a", ()] == pytest.approx(math.log(4 / 2), abs=1e-3)


def test_a_block_with_no_label_is_left_out():
    evidence = {"C": [("K", "U"), ("L", "U"), ("M", "V")], "=t": [("N",)]}
    learned = mln.learn(mln.parse("C(t, u!)\n// u:\nC(x, U)"), evidence, l2=0)
    assert learned.weights["u", ()] == pytest.approx(math.log(2), abs=1e-3)


PROGRAMS = {
    "native": """// Who knows whom.
        Knows(person, person)
        Says(person, word)
        Kind(person, kind!)
        define Calm(x) = Kind(x, "calm")
        Close(x, y) :- Knows(x, y) v Knows(y, x)
        default @once
        // words: what they say.
        Says(x, +w) => Kind(x, +k)
        // alike:
        0.5 Close(x, y) ^ *Calm(x) => Calm(y)
        // kept:
        @fixed 0.25 Close(x, _) => Calm(x)
        Says(x, Never) => Calm(x).""",
    "alchemy": "Knows(person, person)\nSays(person, word)\nKind(person, kind!)\n"
    "Says(x, +w) => Kind(x, +k)\nKnows(x, y) => (Kind(x, k) <=> Kind(y, k))",
    "tuffy": "*Knows(person, person)\n*Says(person, word)\nKind(person, kind)\n"
    "0.1 Knows(x, y), Kind(x, k) => Kind(y, k)\n@-1 Kind(x, k)",
    "pracmln": "Knows(person, person)\nSays(person, word)\nKind(person, kind!)\n"
    "0 Says(x, +w) ^ Kind(x, +k)\n#fixweight\nlog(2) Knows(x, y) ^ Kind(x, k) => Kind(y, k)",
}
OBSERVED = 'Knows(A,B)\nKnows(C,D)\nSays(A,"so \\"what\\"")\nSays(B,007)\nSays(C,1.50)\nSays(D,"v")\nSays(A,Or)\n'


@pytest.mark.parametrize("dialect", PROGRAMS)
def test_a_learned_program_loads_again_and_gives_the_same_answers(dialect, tmp_path):
    program = mln.parse(PROGRAMS[dialect], dialect)
    (tmp_path / "seen.db").write_text(OBSERVED + 'kind = {"calm", "loud"}')
    (tmp_path / "labels.db").write_text('Kind(A,"calm")\nKind(B,"calm")\nKind(C,"loud")\nKind(D,"calm")')
    learned = mln.learn(
        program, mln.read_evidence(program, [tmp_path / "seen.db", tmp_path / "labels.db"]), ["Kind"], l2=1
    )
    (tmp_path / "learned.mln").write_text(learned.text())
    again = mln.load(tmp_path / "learned.mln", dialect)
    assert sum(rule.fixed for rule in again.rules) == sum(rule.fixed for rule in program.rules)

    evidence, closed = mln.read_evidence(again, tmp_path / "seen.db"), ["Knows", "Says"]
    # A written weight wins over a learned one, so the starting values are taken away.
    rules = tuple(rule if rule.hard or rule.fixed else replace(rule, weight=None) for rule in program.rules)
    before = mln.infer(replace(program, rules=rules), evidence, "Kind", weights=learned.weights, closed_world=closed)
    after = mln.infer(again, evidence, "Kind", closed_world=closed)
    assert np.ptp(before.result.probabilities) > 0.01
    assert after.result.probabilities == pytest.approx(before.result.probabilities, abs=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_grounding_near_the_labels_changes_no_weight(seed):
    text = "R(t, t)\nA(t)\nR(x, y) ^ R(y, z) => R(x, z)\nR(x, y) ^ A(x) ^ A(y) => R(y, x)\n"
    text += "!R(x, y) v !R(x, z) v A(+x)\nR(x, y)"
    rng = random.Random(seed)
    pairs = rng.sample([(x, y) for x in "ABCDEF" for y in "ABCDEF"], 12)
    evidence = {"R": pairs[:10], "?R": pairs[10:], "A": [("A",), ("C",)]}
    with mln.Database(mln.parse(text), evidence) as database:
        full, near = (database.ground(["R", "A"], training=True, near_labels=near) for near in (False, True))
    assert near.network.factor_count < full.network.factor_count
    weights = [
        dict(zip(g.slots, pseudo_likelihood(g.network, g.labels, np.zeros(len(g.slots)), l2=1), strict=True))
        for g in (full, near)
    ]
    assert dict.fromkeys(full.slots, 0) | weights[1] == pytest.approx(weights[0], abs=1e-4)


@pytest.mark.parametrize(("dialect", "word"), [("alchemy", "rope"), ("pracmln", "1.10"), ("native", "two\nlines")])
def test_a_constant_that_would_read_back_as_something_else_is_not_written(dialect, word):
    program = mln.parse("Says(note, word)\nGood(note)\nSays(n, +w) => Good(n)", dialect)
    learned = mln.learn(program, {"Says": [("N", word)], "Good": [("N",)]}, "Good")
    with pytest.raises(mln.MlnError, match="cannot be written as a constant"):
        learned.text()


def test_one_text_may_name_several_predicates():
    program, evidence = mln.parse("A(t)\nBb(t)\nCc(t)\nA(x) => Bb(x) v Cc(x)"), {"A": [("K",)], "Bb": [("K",)]}
    expected = mln.learn(program, evidence, ["A", "Bb"], open_world=["Cc"]).weights
    assert mln.learn(program, evidence, "A, Bb", open_world="Cc").weights == expected


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda program: mln.learn(program, BIASED, l2=-1), "not negative"),
        (lambda program: mln.learn(program, BIASED, l1=math.nan), "finite"),
        (lambda program: mln.learn(program, Path("a.db")), "read_evidence"),
        (lambda program: mln.learn(program, ["a.db"]), "read_evidence"),
        (lambda program: mln.infer(program, "a.db", "A"), "read_evidence"),
        (lambda program: mln.infer(program, BIASED, "A", samples=0), "at least 1"),
    ],
)
def test_misuse_from_python_raises_the_engines_own_error(call, message):
    with pytest.raises(mln.MlnError, match=message):
        call(mln.parse("A(t)\n1 A(x)"))
