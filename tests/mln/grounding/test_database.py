import random

import pyarrow as pa
import pytest

import mln
from mln.listing import ground_formulas

PROGRAM = """
Label(mention, word)
Candidate(page, attribute, mention, value)
Similar(value, value, float)
Fact(page, attribute, value)
define Phone(d, x) = Fact(d, "phone", x)
Offer(d, a, x) :- Candidate(d, a, m, x) ^ !Label(m, "footer")
scope Fact(d, a, x) :- Offer(d, a, x)
default @once
// after-tel:
2 Candidate(d, "phone", m, x) ^ Label(m, w) ^ w in {"tel", "call"} => Phone(d, x)
// labelled:
Candidate(d, +a, m, x) ^ Label(m, +w) => Fact(d, +a, x)
// alike:
@times(s) 1 Similar(x, y, s) => (Phone(d, x) <=> Phone(d, y))
"""
EVIDENCE = {
    "Label": [(7, "tel"), (5, "call"), (9, "fax"), (3, "footer")],
    "Candidate": [
        ("p", "phone", 7, "555-0100"),
        ("p", "phone", 5, "555-0100"),
        ("p", "phone", 9, "555-0101"),
        ("p", "phone", 3, "555-0199"),
    ],
    "Similar": [("555-0100", "555-0101", 0.25), ("555-0101", "555-0100", 0.5)],
    "NotInTheProgram": [(1,)],
}
FIRST, SECOND = 'Fact("p","phone","555-0100")', 'Fact("p","phone","555-0101")'


@pytest.fixture
def database():
    with mln.Database(mln.parse(PROGRAM), EVIDENCE) as opened:
        yield opened


def rows(text, evidence, name):
    with mln.Database(mln.parse(text), evidence) as database:
        return [tuple(row.values()) for row in database.table(name).to_pylist()]


def formulas(text, evidence, query, **options):
    with mln.Database(mln.parse(text), evidence, **options) as database:
        return sorted(line.partition("  //")[0] for line in ground_formulas(database.ground(query)))


def test_a_rule_votes_once_with_its_largest_scale_and_first_witness(database):
    grounding = database.ground(["Fact"], ["after-tel", "alike"], witness="mention")
    assert list(ground_formulas(grounding)) == [
        f"2 {FIRST}  // after-tel",
        f"0.5 (!{FIRST} v {SECOND}) ^ ({FIRST} v !{SECOND})  // alike",
    ]
    assert grounding.witness.tolist() == [5, -1]


def test_templates_make_the_slots_that_occur_or_those_asked_for(database):
    grounding = database.ground(["Fact"], ["labelled"])
    assert grounding.slots == [("labelled", ("phone", word)) for word in ("call", "fax", "tel")]
    assert grounding.weights({grounding.slots[1]: -3}).tolist() == [0, -3, 0]
    some = database.ground(["Fact"], ["labelled"], only_slots={grounding.slots[1]})
    assert (some.slots, some.network.literals.tolist()) == ([grounding.slots[1]], [2])
    assert some.atoms["Fact"].to_pylist()[1] == {"page": "p", "attribute": "phone", "value": "555-0101", "atom": 1}


def test_arrow_tables_in_any_order_give_the_same_grounding():
    tables = {}
    for name, given in EVIDENCE.items():
        columns = [pa.array(column) for column in zip(*random.Random(1).sample(given, len(given)), strict=True)]
        columns = [column.dictionary_encode() if column.type == pa.string() else column for column in columns]
        table = pa.table(columns, names=list("abcd")[: len(columns)])
        tables[name] = pa.concat_tables([table, table.slice(1)])
    assert formulas(PROGRAM, tables, ["Fact"]) == formulas(PROGRAM, EVIDENCE, ["Fact"])


def test_matches_are_all_the_bindings_behind_an_atom(database):
    found = database.matches("after-tel", ("Fact", ("p", "phone", "555-0100"))).to_pylist()
    assert [(row["m"], row["w"]) for row in found] == [(5, "call"), (7, "tel")]
    assert database.matches("labelled", 1).to_pylist() == [
        {"d": "p", "a": "phone", "m": 9, "x": "555-0101", "w": "fax"}
    ]
    assert database.matches("labelled", ("Fact", ("p", "phone", "unseen"))).num_rows == 0
    assert database.matches("labelled").num_rows == 3


def test_why_not_names_the_failing_literal(database):
    attempt = database.why_not("after-tel", ("Fact", ("p", "phone", "555-0101")))
    assert (attempt.matched, attempt.failed) == (
        ('Candidate(d, "phone", m, x)', "Label(m, w)"),
        ('w in {"tel", "call"}',),
    )
    assert attempt.binding == {"d": "p", "x": "555-0101", "m": 9, "w": "fax"}
    assert database.why_not("after-tel", ("Fact", ("p", "phone", "555-0100"))).fires
    assert database.why_not("after-tel", ("Fact", ("p", "fax", "555-0100"))) is None
    unseen = database.why_not("after-tel", ("Fact", ("p", "phone", "unseen")))
    assert (unseen.missing, len(unseen.untried)) == (("Candidate", ("p", "phone", None, "unseen")), 2)


def test_why_not_follows_a_scope_down_to_its_cause(database):
    (scope,) = database.why_not_derived(("Fact", ("p", "phone", "555-0199")))
    (offer,) = database.why_not_derived(scope.missing)
    assert (offer.failed, offer.binding["m"], offer.position.line) == (('!Label(m, "footer")',), 3, 7)


def test_mutual_recursion_and_negation_of_its_result():
    text = """Next(step, step)
    Even(0).
    Odd(y) :- Even(x), Next(x, y)
    Even(y) :- Odd(x), Next(x, y)
    Lost(x) :- Next(x, _) ^ !Even(x) ^ !Odd(x)""".replace("\n    ", "\n")
    evidence = {"Next": [(n, n + 1) for n in (0, 1, 2, 3, 7)]}
    assert (rows(text, evidence, "Odd"), rows(text, evidence, "Lost")) == ([(1,), (3,)], [(7,)])


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("D(x, count n, max n) :- Size(x, n)", [("a", 2, 4), ("b", 1, 0)]),
        ("D(min x) :- Size(x, n) ^ n < 4", [("a",)]),
        ("D(count x) :- Size(x, 99)", []),
        ("D(x, count n) :- Size(x, n)\nD(x, count n) :- Size(x, _) ^ n in {3, 5}", [("a", 3), ("b", 3)]),
        ("D(x, 6 / n) :- Size(x, n)", [("a", 1.5), ("a", 2.0)]),
        ("D(n) :- Size(_, n) ^ !Size(_, n + 1)", [(0,), (4,)]),
        ('D(x, k) :- Size(x, 0) ^ k = "zero"', [("b", "zero")]),
        ('D(m) :- (m = n + 1 v m = n + 9) ^ (Size("b", n) v n = 20)', [(1,), (9,), (21,), (29,)]),
        ("D(m) :- Size(x, n) ^ n > 3 ^ (Size(x, _) ^ (m = n + 1 v m = n + 2) v m = 0)", [(0,), (5,), (6,)]),
        ("D(x) :- Size(x, _) ^ FORALL n (Size(x, n) => n > 0)", [("a",)]),
    ],
)
def test_aggregates_and_arithmetic(rule, expected):
    assert rows(f"Size(thing, int)\n{rule}", {"Size": [("a", 3), ("a", 4), ("b", 0)]}, "D") == expected


def test_a_grounding_counts_only_where_its_function_or_sum_has_a_value():
    text = "person mother(person)\nTall(person)\nOn(time)\ntime = {1, ..., 3}\n"
    text += "1 Tall(mother(x)) => Tall(x)\n2 On(t) => On(t + 1)"
    found = formulas(text, {"mother": [("Ann", "Bo")]}, ["Tall", "On"])
    assert found == ["1 !Tall(Ann) v Tall(Bo)", "2 !On(1) v On(2)", "2 !On(2) v On(3)"]


def test_constants_stay_text():
    nasty = "'); DROP TABLE t0; --\0"
    assert rows('A(t)\nB(x) :- A(x) ^ x != "\' OR 1=1 --"', {"A": [(nasty,), ("' OR 1=1 --",)]}, "B") == [(nasty,)]


MANY = {"A": [(number,) for number in range(2000)]}


@pytest.mark.parametrize(
    ("text", "evidence", "message"),
    [
        ("// huge:\n1 A(w) ^ Q(x) ^ Q(y) => Q(z)", MANY, "huge: this has an estimated"),
        (
            "// large:\n1 Q(x) => Q(y)",
            MANY,
            "large: this has an estimated 4,000,000 groundings, and the limit is 100,000",
        ),
        ("D(x, y) :- A(x), A(y)\n1 D(x, x) => Q(x)", MANY, "D: this has an estimated"),
        ("N(0).\nN(n + 1) :- N(n)\n1 N(n) => Q(K)", {}, "still finds new rows"),
        ("// must:\nA(x) => Q(x).", {"A": [("K",)], "!Q": [("K",)]}, "breaks the hard rule must where x = K"),
        ("D(x) :- Q(x)\n1 D(x) => Q(x)", {}, "D is derived from Q, which is inferred"),
        ("1 A(x) ^ x < 3 => Q(x)", {"A": [("K",)]}, "x is used as a number, but its type t holds text"),
        ("1 Q(x)", {"Q": [("K",)], "!Q": [("K",)]}, r"Q\(K\) as both true and false"),
        ("1 Q(x)", {"A": [("K", "L")]}, "each row for A must be a tuple of 1"),
        ("1 Q(x)", {"A": pa.table({"t": ["K", None]})}, "missing values"),
        ("A(x) => Q(x)", {"A": [("K",)]}, "has no weight"),
    ],
)
def test_what_cannot_be_grounded_is_refused_with_its_cause(text, evidence, message, monkeypatch):
    monkeypatch.setattr("mln.grounding.derived.MAX_COUNTING_ROUNDS", 20)
    program = mln.parse(f"A(t)\nQ(t)\n{text}")
    with pytest.raises(mln.MlnError, match=message), mln.Database(program, evidence, limit=100_000) as database:
        database.ground(["Q"]).weights()


def test_a_join_that_only_looks_large_is_grounded():
    found = formulas("A(t)\nQ(t)\n1 A(x) ^ A(y) ^ y > x + 1998 => Q(y)", MANY, ["Q"], limit=100_000)
    assert found == ["1 Q(1999)"]
    evidence = {"A": [(number,) for number in range(200_000)]}
    assert rows("A(t)\nD(count x) :- A(x) ^ A(y) ^ y = x + 1", evidence, "D") == [(199_999,)]


def test_a_join_on_one_very_common_value_is_refused():
    evidence = {"Has": [(page, page if page % 2 else 0) for page in range(100_000)]}
    with pytest.raises(mln.MlnError, match="D: this has an estimated"):
        formulas("Has(t, w)\nQ(t)\nD(x, y) :- Has(x, w), Has(y, w)\n1 D(x, x) => Q(x)", evidence, ["Q"], limit=10**6)
