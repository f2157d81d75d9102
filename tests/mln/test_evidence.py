import random

import pytest

import mln
from mln.evidence import read_databases

PROGRAM = mln.parse("Knows(person, person)\nAge(person, int)\nYear(year)\nperson mother(person)")


def read(tmp_path, text, program=PROGRAM):
    (tmp_path / "e.db").write_text(text)
    return mln.read_evidence(program, tmp_path / "e.db")


def rows(evidence, name):
    with mln.Database(PROGRAM, evidence) as database:
        return [tuple(row.values()) for row in database.table(name).to_pylist()]


def test_every_way_to_write_an_atom(tmp_path):
    text = """Knows(Ann,Bo)
Knows(Ann, "Bo")
  Knows( Bo , cy ) . // a comment
Knows("a, (b) // c", "\\"")  Age(Ann, 30)
/* Knows(No, One) */
1.0 Knows(Di,Ed)
0 Knows(Ed,Di)
!Knows(Bo,Ann)
?Knows(Bo,Bo)
0.25 !Knows(Di,Di)
person = {Flo,
  Gus}
Ann = mother(Bo)
Year(999)
Year(1815)"""
    evidence = read(tmp_path, text)
    assert rows(evidence, "Knows") == [("Ann", "Bo"), ("Bo", "cy"), ("Di", "Ed"), ("a, (b) // c", '"')]
    assert (rows(evidence, "mother"), rows(evidence, "Year")) == ([("Ann", "Bo")], [(999,), (1815,)])
    found = list(mln.infer(PROGRAM, evidence, "Knows(Di,Di), Knows(Gus,Flo), Knows(Ed,Di), Knows(Bo,Ann)").lines())
    assert found == ["Knows(Di,Di) 0.75", "Knows(Gus,Flo) 0.5"]


def test_all_errors_come_at_once_with_their_lines(tmp_path):
    text = (
        "Knows(A,B)\nKnows(A)\nKnows(A,B,C)\nKnow(A,B)\nAge(A,old)\nKnows(A,)\nmother(A,B)\n2 Year(1)\nKnows(A B,C)\n"
    )
    with pytest.raises(mln.MlnError) as caught:
        read(tmp_path, text)
    assert [problem.line for problem in caught.value.problems] == list(range(2, 10))
    assert "did you mean Knows?" in caught.value.problems[2].message
    assert (caught.value.problems[3].column, caught.value.problems[3].length) == (7, 3)


def test_alchemy_refuses_soft_evidence(tmp_path):
    with pytest.raises(mln.MlnError, match="alchemy dialect has no soft evidence"):
        read(tmp_path, "0.8 A(K)", mln.parse("A(t)", "alchemy"))


def test_a_line_of_dashes_divides_training_databases(tmp_path):
    (tmp_path / "e.db").write_text("Year(1)\n---\nYear(2)\n")
    assert [rows(evidence, "Year") for evidence in read_databases(PROGRAM, tmp_path / "e.db")] == [[(1,)], [(2,)]]


def test_mangled_evidence_reads_alike_in_runs_and_line_by_line(tmp_path):
    def outcome(text):
        try:
            evidence = read(tmp_path, text)
        except mln.MlnError as error:
            return [problem.line for problem in error.problems]
        columns = {
            key: [[c.texts[i] for i in c.codes] if isinstance(c, tuple) else c.tolist() for c in table.columns]
            for key, table in evidence.items()
        }
        return {key: sorted(zip(*table, strict=True)) for key, table in columns.items()}

    rng = random.Random(0)
    for _ in range(500):
        text = "Knows(A,B)\nKnows(B, C)\n!Knows(C,A)\nAge(A,3)\nAge(B,-4)\nYear(7)\nA = mother(B)\n"
        for _ in range(2):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(["", *'(),"\n !?=.{}9eé-']) + text[at + rng.randrange(2) :]
        assert outcome(text) == outcome(text.replace("\n", " \n")), text


def test_names_that_are_the_same_number_are_not_merged(tmp_path):
    with pytest.raises(mln.MlnError, match=r":2:10: error: 3\.1 and 3\.10 are the same number"):
        read(tmp_path, "Knows(3.1,Bo)\nKnows(Bo,3.10)\n")
    assert rows(read(tmp_path, 'Knows("3.1","3.10")\n'), "Knows") == [("3.1", "3.10")]
