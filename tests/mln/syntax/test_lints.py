import pytest

import mln

SCHEMA = 'Born(person, place)\nLives(person, place)\nplace = {"Oslo", "Lima"}\n'


def warnings(text, **known):
    return [(problem.code, problem.line, problem.message) for problem in mln.lint(mln.parse(SCHEMA + text), **known)]


@pytest.mark.parametrize(
    "text",
    [
        "1 Born(x, p) => Lives(x, p)\n-1 Lives(x, p)",
        "1 Born(x, p) => Lives(x, Oslo)",
        "1 Born(x, +p) => Lives(x, +q)",
        "1 Born(x, _) => Lives(x, _any)",
    ],
)
def test_sound_rules_draw_no_warning(text):
    assert warnings(text) == []


@pytest.mark.parametrize(
    ("text", "code", "line", "words"),
    [
        ("1 Born(x, town) => Lives(x, Oslo) ^ Lives(x, twon) ^ Lives(x, town)", "single-use", 4, "did you mean town?"),
        ("1 Born(x, _) => Lives(x, q)", "single-use", 4, "q is used only once"),
        ("D(x) :- Born(x, p) ^ Lives(x, _)\n1 D(x)", "single-use", 4, "p is used only once"),
        ("1 Born(x, p) => Lives(x, p)\n2 Lives(a, b) v !Born(a, b)", "duplicate", 5, "<text>:4"),
        ("1 Born(x, Osol) => Lives(x, Lima)", "unknown-constant", 4, "did you mean Oslo?"),
        ("1 Lives(x, p)", "unused", 1, "no rule uses Born"),
    ],
)
def test_a_likely_slip_draws_one_warning(text, code, line, words):
    (found,) = warnings(text)
    assert found[:2] == (code, line)
    assert words in found[2]


def test_a_predicate_without_evidence_is_named_where_it_is_used():
    (found,) = warnings("1 Born(x, p) => Lives(x, p)", supplied=["Borne"], outputs=["Lives"])
    assert found == ("unsupplied", 4, "nothing supplies Born: it has no evidence and no rule; did you mean Borne?")
