import math

import pytest

import mln
from mln.queries import read_query
from mln.syntax.source import Source


def probabilities(tmp_path, dialect, text, evidence, query):
    program = mln.parse(text, dialect)
    (tmp_path / "e.db").write_text(evidence)
    lines = mln.infer(program, mln.read_evidence(program, tmp_path / "e.db"), query).lines()
    return {atom: pytest.approx(float(value), abs=1e-5) for atom, value in (line.rsplit(" ", 1) for line in lines)}


def logistic(x):
    return 1 / (1 + math.exp(-x))


@pytest.mark.parametrize(("dialect", "weight"), [("native", 2), ("pracmln", 2), ("alchemy", 1)])
def test_only_alchemy_splits_a_weight_over_clauses(tmp_path, dialect, weight):
    found = probabilities(tmp_path, dialect, "A(t)\nB(t)\n2 A(x) <=> B(x)", "A(K)", "B")
    assert found == {"B(K)": logistic(weight)}


def test_alchemy_keeps_a_conjunction_of_literals_whole(tmp_path):
    assert probabilities(tmp_path, "alchemy", "A(t)\nB(t)\n2 A(x) ^ B(x)", "A(K)", "B") == {"B(K)": logistic(2)}


def test_an_alchemy_clause_is_grounded_over_its_own_variables(tmp_path):
    text = "A(t)\nB(t)\nC(t)\nt = {K, L}\n2 A(x) => B(x) ^ C(y)"
    assert probabilities(tmp_path, "alchemy", text, "A(K)", "B,C")["B(K)"] == logistic(1)


@pytest.mark.parametrize(
    ("dialect", "declaration", "evidence", "is_open"),
    [
        ("native", "A(t)", "", False),
        ("alchemy", "A(t)", "", True),
        ("alchemy", "A(t)", "!A(L)", False),
        ("alchemy", "A(t)", "?A(K)", True),
        ("tuffy", "A(t)", "!A(L)", True),
        ("tuffy", "*A(t name)", "", False),
        ("pracmln", "A(t)", "!A(L)", True),
    ],
)
def test_the_default_world(tmp_path, dialect, declaration, evidence, is_open):
    found = probabilities(tmp_path, dialect, f"{declaration}\nB(t)\n!A(x) v B(x).", evidence, "B(K)")
    assert found == {"B(K)": 2 / 3 if is_open else 1 / 2}


@pytest.mark.parametrize(
    ("dialect", "expected"),
    [("native", logistic(1 + math.log(4))), ("tuffy", logistic(1 + math.log(4))), ("pracmln", 0.8)],
)
def test_soft_evidence_is_a_prior_except_in_pracmln(tmp_path, dialect, expected):
    assert probabilities(tmp_path, dialect, "A(t)\n1 A(x)", "0.8 A(K)", "A") == {"A(K)": expected}


@pytest.mark.parametrize(("dialect", "atoms"), [("tuffy", ["A(K)"]), ("alchemy", ['A("K")', "A(K)"])])
def test_whether_quotes_matter(tmp_path, dialect, atoms):
    assert list(probabilities(tmp_path, dialect, 'A(t)\n1 A(K)\n1 A("K")', "", "A")) == atoms


@pytest.mark.parametrize(
    ("dialect", "written", "texts", "weight"),
    [
        ("alchemy", "1 EXIST y A(y) ^ B(x)", ["EXIST y (A(y) ^ B(x))"], 1),
        ("pracmln", "1 EXIST y (A(y)) ^ B(x)", ["(EXIST y (A(y))) ^ B(x)"], 1),
        ("alchemy", "1 A(x) => B(x) => A(K)", ["(A(x) => B(x)) => A(K)"], 1),
        ("alchemy", "  .5 *A(x) v B(x)", ["A(x) v B(x)", "!A(x) v B(x)"], 0.5),
        ("pracmln", "log(3/4) A(x) ^ B(y) => x =/= y", ["A(x) ^ B(y) => x != y"], math.log(0.75)),
        ("pracmln", "2 A(+?x) => B(low)", ["A(+?x) => B(low)"], 2),
        ("tuffy", "@2 A(x), A(y), [x <> y AND NOT x = K] => B(x)", ["A(x) ^ A(y) ^ (x != y ^ !(x = K)) => B(x)"], 2),
    ],
)
def test_each_dialect_reads_its_own_notation(dialect, written, texts, weight):
    rules = mln.parse(f"A(t)\nB(t)\n{written}", dialect).rules
    assert [(rule.text, rule.weight) for rule in rules] == [(text, weight) for text in texts]


def test_tuffy_scopes_keys_and_weights_from_evidence(tmp_path):
    text = "*Likes(t, u, float_)\nPick(t, u!)\nPick(x, y) := Likes(x, y, w).\nw: Likes(x, y, w) => Pick(x, y)"
    found = probabilities(tmp_path, "tuffy", text, "Likes(K, M, 2)\nLikes(L, N, -0.5)", "Pick")
    assert found == {"Pick(K,M)": logistic(2), "Pick(L,N)": logistic(-0.5)}


@pytest.mark.parametrize(
    ("dialect", "statement", "construct"),
    [
        ("alchemy", '#include "functions.cpp"', "linked-in C++ functions"),
        ("alchemy", "1 [A(x) ^ A(y)]", "indivisible formula"),
        ("alchemy", "1 substr(x, y) => A(x)", "built-in string function"),
        ("tuffy", "1 +A(x)", r"the + prefix"),
        ("tuffy", "FD: a -> b", "functional dependency"),
        ("tuffy", '1 A(x), [contains(x, "a")] => A(x)', "built-in function"),
        ("pracmln", "#fuzzy\nB(t)", "#fuzzy"),
        ("pracmln", "count(A(x)) = 2.", "count constraint"),
    ],
)
def test_what_is_unsupported_is_refused_by_name(dialect, statement, construct):
    with pytest.raises(mln.MlnError, match="not supported") as caught:
        mln.parse(f"A(t)\n{statement}", dialect)
    assert construct in caught.value.problems[0].message


SAMPLES = [
    ("tuffy-rc", "prog.mln", "evidence.db", "query.db"),
    ("tuffy-uwcse", "prog.mln", "evidence.db", "query.db"),
    ("tuffy-samples/rc1000", "prog.mln", "evidence.db", "query.db"),
    ("tuffy-samples/smoke", "prog.mln", "evidence.db", "query.db"),
    ("tuffy-samples", "rc1000_prog.mln", "rc1000_evidence.db", "rc1000_query.db"),
    ("tuffy-samples", "rc1000_prog2.mln", "rc1000_evidence.db", "rc1000_query.db"),
    ("tuffy-samples", "toyprog.mln", "toyevidence.db", "toyquery.db"),
    ("tuffy-samples", "toyprog_no_close_world.mln", "toyevidence.db", "toyquery2.db"),
    ("tuffy-samples", "univ_prog.mln", "univ_evidence.db", "univ_query.db"),
    ("tuffy-samples", "nlearningProg.mln", "nlearningEvidence.db", "nlearningQuery.db"),
    ("tuffy-samples", "plearningprog.mln", "plearningevidence.db", "plearningquery.db"),
    ("tuffy-samples", "ie_prog.mln", "../../ie/tuffy/evidence.db", "ie_query.db"),
]


@pytest.mark.parametrize(("folder", "program", "evidence", "query"), SAMPLES)
def test_tuffys_samples_ground_as_published(shared_data, folder, program, evidence, query):
    folder = shared_data("mln-benchmarks") / "as-published" / folder
    loaded = mln.load(folder / program, "tuffy")
    predicates = read_query(loaded, [Source.read(folder / query)]).predicates
    with mln.Database(loaded, mln.read_evidence(loaded, folder / evidence)) as database:
        assert database.ground(predicates).network.factor_count > 0


def test_alchemys_sample_learns_and_infers_as_published(shared_data):
    folder = shared_data("mln-benchmarks") / "as-published" / "alchemy-univ"
    assert mln.load(folder / "univ-empty.mln", "alchemy").predicates["motherOf"].function
    training = mln.load([folder / "univ.mln", folder / "univ-train.mln"], "alchemy")
    weights = mln.learn(training, mln.read_evidence(training, folder / "univ-train.db")).weights
    testing = mln.load([folder / "univ.mln", folder / "univ-test.mln"], "alchemy")
    answer = mln.infer(testing, mln.read_evidence(testing, folder / "univ-test.db"), "student", weights=weights)
    found = {row["person"]: row["probability"] > 0.5 for row in answer.table("student").to_pylist()}
    assert found == {"Gail": False, "Glen": False, "Hanna": True, "Ivy": True}


@pytest.mark.parametrize("dialect", ["alchemy", "tuffy", "pracmln"])
def test_smokers_has_pracmlns_exact_answer_in_every_dialect(shared_data, dialect):
    folder = shared_data("mln-benchmarks") / "smokers"
    program = mln.load(folder / dialect / "prog.mln", dialect)
    evidence = mln.read_evidence(program, folder / dialect / "evidence.db")
    lines = mln.infer(program, evidence, "Smokes,Cancer", closed_world=["Friends"]).lines()
    found = {atom: float(value) for atom, value in map(str.split, lines)}
    exact = dict(map(str.split, (folder / "peer-results" / "pracmln" / "exact.out").read_text().splitlines()))
    assert len(found) == 10
    assert found == pytest.approx({atom: float(exact[atom]) for atom in found}, abs=1e-4)
