import json
import re
from pathlib import Path

EXTENSION = Path(__file__).parents[3] / "editors" / "vscode"


def scopes(line):
    """As TextMate does it: the earliest match wins, and among those the first pattern."""
    path = json.loads((EXTENSION / "package.json").read_text())["contributes"]["grammars"][0]["path"]
    patterns = [pattern for pattern in json.loads((EXTENSION / path).read_text())["patterns"] if "match" in pattern]
    tokens = re.compile("|".join(f"(?P<p{index}>{pattern['match']})" for index, pattern in enumerate(patterns)))
    return [(token[0], patterns[int(token.lastgroup[1:])]["name"].split(".")[0]) for token in tokens.finditer(line)]


def test_v_is_a_variable_or_a_connective_by_its_place():
    assert [scope for text, scope in scopes("Verb(d, v) v Noun(v, w) ^ v in {A}") if text == "v"] == [
        "variable",
        "keyword",
        "variable",
        "variable",
    ]


def test_each_part_of_a_rule_has_its_scope():
    assert scopes('@once -1.5 Link(+a, "http://x") => A // note') == [
        ("@once", "storage"),
        ("-1.5", "constant"),
        ("Link", "entity"),
        ("+a", "variable"),
        ('"http://x"', "string"),
        ("=>", "keyword"),
        ("A", "constant"),
        ("// note", "comment"),
    ]
