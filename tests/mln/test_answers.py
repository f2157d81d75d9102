import math

import pytest

import mln


def lines(text, evidence, query, **options):
    return list(mln.infer(mln.parse(text), evidence, query, **options).lines())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A(x) ^ B(x).", ["A(K) 1", "B(K) 1"]),
        ("A(x) v B(x).", ["A(K) 0.666667", "B(K) 0.666667"]),
        ("1 A(x)", ["A(K) 0.731059", "B(K) 0.5"]),
        ("", ["A(K) 0.5", "B(K) 0.5"]),
    ],
)
@pytest.mark.parametrize("dialect", ["native", "alchemy", "pracmln"])
def test_the_small_cases_that_other_engines_get_wrong(text, expected, dialect):
    assert list(mln.infer(mln.parse(f"A(t)\nB(t)\nt = {{K}}\n{text}", dialect), {}, "A,B").lines()) == expected


@pytest.mark.parametrize(("mark", "first", "second"), [("!", "0.622459", "0.377541"), ("?", "0.50648", "0.307196")])
def test_blocks_and_the_atoms_that_evidence_excludes(mark, first, second):
    found = lines(f"C(t, u{mark})\nt = {{K}}\n1 C(x, U)\n0.5 C(x, V)", {"C": [("J", "V")]}, "C")
    assert found == ["C(J,U) 0", f"C(K,U) {first}", f"C(K,V) {second}"]


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ({"C": [("K", "U"), ("K", "V")]}, r"both C\(K,U\) and C\(K,V\)"),
        ({"!C": [("K", "U")]}, "exactly one atom for K must be true"),
    ],
)
def test_evidence_that_breaks_a_block(evidence, message):
    with pytest.raises(mln.MlnError, match=message):
        lines("C(t, u!)", evidence, "C")


def test_a_query_chooses_atoms_and_may_bring_constants():
    found = lines("R(t, t)\nt = {K}\ndefine S(x) = R(K, x)", {}, ["R(x, x)", "S(New)"])
    assert found == ["R(K,K) 0.5", "R(K,New) 0.5", "R(New,New) 0.5"]


def test_tables_in_and_out():
    program, evidence = mln.parse("A(t)\nB(t)\n2 A(x) => B(x)\n-1 B(x)"), {"A": [("k",)], "=t": [("l",)]}
    assert mln.infer(program, evidence, "B").table("B").to_pydict() == {
        "t": ["k", "l"],
        "probability": pytest.approx([1 / (1 + math.exp(-1)), 1 / (1 + math.exp(1))]),
    }
    assert mln.infer(program, evidence, "B", most_likely=True).table("B")["truth"].to_pylist() == [True, False]


def test_an_open_predicate_is_summed_out_and_not_reported():
    assert lines("A(t)\nB(t)\nA(x) => B(x).", {}, "B(K)", open_world=["A"]) == ["B(K) 0.666667"]


@pytest.mark.parametrize("most_likely", [False, True])
def test_a_contradiction_names_its_rules_and_atoms(most_likely):
    text = "C(t, u?)\nB(t)\nt = {K}\n// fine:\nB(x).\n// first:\nC(x, U).\n// second:\nC(x, U) => C(x, V)."
    with pytest.raises(mln.MlnError) as caught:
        lines(text, {}, "B,C", most_likely=most_likely)
    assert "C(K,U) C(K,V)" in caught.value.problems[0].message
    assert [problem.line for problem in caught.value.problems[1:]] == [7, 9, 1]


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ({"C": [("K", "U"), ("K", "V")]}, r"both C\(K,U\) and C\(K,V\)"),
        ({"C": [("K", "U")], "!C": [("K", "U")]}, r"C\(K,U\) as both true and false"),
    ],
)
def test_evidence_that_contradicts_itself_in_a_closed_predicate(evidence, message):
    with pytest.raises(mln.MlnError, match=message):
        lines("C(t, u!)\nA(t)\n1 C(x, U) => A(x)", evidence, "A")


def test_a_data_frame_is_a_table_and_its_missing_values_are_refused():
    frame = pytest.importorskip("pandas").DataFrame({"who": ["K", "L", math.nan], "age": [9, 40, 40]})
    text = "Age(t, int)\nOld(t)\n1 Age(x, n) ^ n > 30 => Old(x)"
    assert lines(text, {"Age": frame.iloc[[1, 0]]}, "Old") == ["Old(K) 0.5", "Old(L) 0.731059"]
    with pytest.raises(mln.MlnError, match="missing values"):
        lines(text, {"Age": frame}, "Old")


def test_time_may_run_out_at_any_point_of_a_grounding(monkeypatch):
    monkeypatch.setattr("mln.grounding.database.GRACE_SECONDS", 0)
    program, outcomes = mln.parse("R(t, t)\nA(t)\n1 R(x, y) => A(x)"), set()
    for step in range(40):
        with mln.Database(program, {"R": [("K", "L")]}, time_limit=step / 4000) as database:
            try:
                outcomes.add(database.ground("A").network.factor_count)
            except mln.MlnError as error:
                outcomes.add(error.problems[0].code)
    assert outcomes <= {1, "out-of-time"}
