import pytest

from personfacts.errors import UserError
from personfacts.weights import Weights, name_digest, read_weights, write_weights

WEIGHTS = Weights(
    {("plain", ()): 1.25, ("template", ("award", 'a "b"\tc')): -0.5, ("template", ("é", "1")): 2.0},
    {"plain": "0123456789"},
    frozenset({name_digest("Nora Halvick")}),
    0.3,
)


@pytest.fixture
def path(tmp_path):
    write_weights(tmp_path / "a.weights.tsv", WEIGHTS)
    return tmp_path / "a.weights.tsv"


def test_weights_come_back_as_written_and_name_nobody(path):
    assert read_weights(path) == WEIGHTS
    assert read_weights(path).learned_from(" nora  HALVICK")
    assert not read_weights(path).learned_from("Tobias Wrenfield")
    assert "Halvick" not in path.read_text(encoding="utf-8")


def test_the_first_format_stays_readable(tmp_path):
    (tmp_path / "w").write_text("@format\t1\n@threshold\t0.34\n@name\tab\n@text\tr\tcd\nr\t1.5\tx\n")
    assert read_weights(tmp_path / "w") == Weights({("r", ("x",)): 1.5}, {"r": "cd"}, frozenset({"ab"}), 0.34)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_a_spreadsheet_saves_it(path, encoding):
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\t\t\r\n\r\n").encode(encoding))
    assert read_weights(path) == WEIGHTS


def test_stray_spaces_and_decomposed_accents_change_no_weight(path):
    text = path.read_text(encoding="utf-8").replace("plain", " plain ").replace("é", "e\u0301")
    path.write_text(text + "  \n", encoding="utf-8")
    assert read_weights(path) == WEIGHTS


@pytest.mark.parametrize(
    "line",
    ["rule", "rule\t1,5", "rule\tnan", "@threshold\thigh", "@threshold\t34", pytest.param("x" * 200_000, id="long")],
)
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "w").write_text(f"@format\t1\n{line}\n")
    with pytest.raises(UserError, match="w:2: "):
        read_weights(tmp_path / "w")


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "w").write_text("@format\t99\n")
    with pytest.raises(UserError, match="later release"):
        read_weights(tmp_path / "w")


def test_no_file_is_no_weights(tmp_path):
    assert read_weights(tmp_path / "absent") == Weights()
