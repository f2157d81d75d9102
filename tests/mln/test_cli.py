import signal
import subprocess
import sys
from importlib.metadata import version

import pytest

from mln.cli import run

SMOKERS = "Friends(person, person)\nSmokes(person)\n// spreads:\n1.5 Friends(x, y) ^ Smokes(x) => Smokes(y)\n"
DENSE = "R(t, t)\nt = {1, ..., 12}\n0.3 R(x, y) ^ R(y, z) => R(x, z)\n"
ENDLESS = ["infer", "dense.mln", "-q", "R", "--method", "gibbs", "--samples", "1000000000"]


@pytest.fixture
def mln(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.mln").write_text(SMOKERS)
    (tmp_path / "dense.mln").write_text(DENSE)
    (tmp_path / "a.db").write_text("Friends(Ann, Bo)\n")
    (tmp_path / "b.db").write_text("Smokes(Ann)\n")
    (tmp_path / "q.db").write_text("// who\nSmokes(x)\n")
    return lambda command: (run(command.split()), *capsys.readouterr())


def test_infer_prints_atoms_and_says_whether_it_is_exact(mln, tmp_path):
    code, out, err = mln("infer p.mln -e a.db,b.db -q Smokes")
    assert (code, out) == (0, "Smokes(Bo) 0.817574\n")
    assert "exact" in err
    assert mln("infer p.mln -e a.db -e b.db -f q.db --map --quiet -o out.db") == (0, "", "")
    assert (tmp_path / "out.db").read_text() == "Smokes(Bo)\n"


def test_a_seed_fixes_the_answer_whatever_the_threads(mln):
    first, again, other = (
        mln(f"infer dense.mln -q R --samples 50 {more}")[1] for more in ("--seed 1", "--seed 1 --threads 2", "--seed 2")
    )
    assert first == again != other


def test_weights_that_are_not_written_come_from_a_file_beside_the_rules(mln, tmp_path):
    (tmp_path / "t.mln").write_text("Year(year)\nyear = {1, 2}\n// each:\nYear(+y)\n")
    assert "each has no weights" in mln("infer t.mln -q Year")[2]
    (tmp_path / "step.weights.tsv").write_text("@format\t1\n@text\teach\tabc\neach\t1\t2\t\n")
    code, out, err = mln("infer t.mln -q Year")
    assert (code, out) == (0, "Year(1) 0.5\nYear(2) 0.731059\n")
    assert "step.weights.tsv" in err
    (tmp_path / "step.weights.tsv").write_text("\neach\tmuch\n")
    assert "step.weights.tsv:2: error" in mln("infer t.mln -q Year")[2]


def test_ground_in_each_format(mln):
    assert mln("ground p.mln -e a.db -q Smokes")[1] == "1.5 !Smokes(Ann) v Smokes(Bo)  // spreads\n"
    assert mln("ground p.mln -e a.db -q Smokes --format counts")[1].startswith("1\tspreads\tp.mln:4\t")
    assert "Smokes(Bo)" in mln("ground p.mln -e a.db -q Smokes --format wcnf")[1]


def test_learn_writes_a_program_that_infer_reads(mln):
    assert mln("learn p.mln -e a.db,b.db -q Smokes --l2 1 -o learned.mln")[0] == 0
    atom, probability = mln("infer learned.mln -e a.db,b.db -q Smokes")[1].split()
    assert atom == "Smokes(Bo)"
    assert float(probability) < 0.7


def test_check_fails_on_errors_and_if_strict_on_warnings(mln, tmp_path):
    assert mln("check p.mln -e a.db -q Smokes --strict")[:2] == (0, "1 formula: 0 errors, 0 warnings\n")
    code, out, _ = mln("check p.mln -e b.db -q Smokes")
    assert (code, mln("check p.mln -e b.db -q Smokes --strict")[0]) == (0, 1)
    assert "nothing supplies Friends" in out
    (tmp_path / "p.mln").write_text(SMOKERS + "1 Smoke(x)\n1 Smokes(x, y)")
    code, out, _ = mln("check p.mln")
    assert (code, out.splitlines()[-1]) == (1, "1 formula: 2 errors, 0 warnings")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("infer absent.mln -q A", "cannot read absent.mln"),
        ("infer p.mln -e a.db", "name the predicates to infer"),
        ("infer p.mln a.db -q Smokes", "put -e before it"),
        ("infer p.mln -q Smoke", "did you mean Smokes?"),
        ("infer p.mln -q Smokes --method ilp", "the method for marginals is one of"),
        ("infer p.mln -q Smokes --closed Smokes", "cannot be closed and also queried"),
        ("infer p.mln -e a.db -q Smokes -o a.db", "a.db is also an input"),
        ("infer p.mln -q Smokes -o absent/out", "its folder does not exist"),
        ("infer dense.mln -q R --limit 1000", "dense.mln:3:1: error: rule-"),
        ("infer dense.mln -q R --method enumerate", "enumerate"),
        ("infer p.mln -e a.db -q Smokes --dialect pracmln --limit 3", "open, though not queried: Friends"),
    ],
)
def test_faulty_input_gets_a_message_and_no_output(mln, command, message):
    code, out, err = mln(command)
    assert (code, out) == (1, "")
    assert message in err


def test_a_time_limit_gives_the_answer_so_far(mln):
    code, out, err = mln(" ".join([*ENDLESS, "--time-limit", "0.2"]))
    assert (code, len(out.splitlines())) == (0, 144)
    assert "stopped early" in err


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.usefixtures("mln")
def test_ctrl_c_after_progress_gives_the_answer_so_far():
    # A shell starts background jobs with SIGINT ignored.
    start = "import signal, mln.cli; signal.signal(signal.SIGINT, signal.default_int_handler); mln.cli.main()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", start, *ENDLESS, "--time-limit", "120"], **pipes) as process:
        while "grounding" in (progress := process.stderr.readline()):
            pass
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert "%" in progress
    assert (process.returncode, len(out.splitlines())) == (130, 144)
    assert "stopped early" in err
    assert "Traceback" not in err


@pytest.mark.usefixtures("mln")
def test_a_run_imports_no_heavy_library(mln):
    assert mln("infer p.mln -e a.db -q Smokes")[0] == 0  # compiles the kernels, if they are not yet
    script = "import sys, mln.cli; mln.cli.run('infer p.mln -e a.db -q Smokes'.split()); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"duckdb", "numba", "pandas", "pyarrow", "scipy", "rich"} & set(loaded) == {"duckdb"}


@pytest.mark.parametrize("command", ["infer", "learn"])
def test_a_time_limit_ends_a_long_grounding_and_names_its_place(mln, tmp_path, monkeypatch, command):
    monkeypatch.setattr("mln.grounding.database.GRACE_SECONDS", 0.1)
    steps = "Next(t, t)\nA(t)\nReach(0).\nReach(y) :- Reach(x) ^ Next(x, y)\n1 Reach(x) => A(x)\n-1 A(x)"
    (tmp_path / "long.mln").write_text(steps)
    (tmp_path / "long.db").write_text("".join(f"Next({step},{step + 1})\n" for step in range(9_000)))
    code, out, err = mln(f"{command} long.mln -e long.db -q A --time-limit 0")
    assert (code, out, err.count("the time ran out in grounding")) == (1, "", 1)
    assert "long.mln:" in err


def test_a_dash_for_the_output_is_standard_output(mln):
    assert mln("infer p.mln -e a.db,b.db -q Smokes -o -")[1] == "Smokes(Bo) 0.817574\n"


def test_an_alchemy_command_line_is_told_what_to_use(mln, capsys):
    with pytest.raises(SystemExit, match="2"):
        mln("infer -i p.mln -e a.db -r out -q Smokes -ms")
    assert "for -r, use -o\n  for -ms, use --method mcsat" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("evidence", "message"),
    [("A(K)\n!A(K)\n", "A(K) as both true and false"), ("B(K, U)\nB(K, V)\n", "at most one may be true")],
)
def test_check_finds_evidence_that_contradicts_itself(mln, tmp_path, evidence, message):
    (tmp_path / "c.mln").write_text("A(t)\nB(t, u!)\n1 A(x) => B(x, y)\n")
    (tmp_path / "c.db").write_text(evidence)
    code, out, _ = mln("check c.mln -e c.db")
    assert code == 1
    assert message in out


def test_version(mln, capsys):
    with pytest.raises(SystemExit, match="0"):
        mln("--version")
    assert capsys.readouterr().out == f"mln {version('personfacts')}\n"
