import json
import shlex

import pytest
from typer.testing import CliRunner

from personfacts.cli import app

NAMES = ["Mira Tolland", "Osric Venn", "Petra Quill", "Dorian Ashby", "Wilma Starke", "Hugo Brandreth"]
TRADES = ["painter", "chemist", "dentist", "sculptor", "surveyor", "librarian"]

# A small rule set of the tests' own, so that they hold whatever becomes of the shipped rules.
RULES = """\
Fact(page, person, attribute, value)
define Occupation(d, e, x) = Fact(d, e, "occupation", x)
Target(page, person)
OnPage(mention, page)
Value(mention, value)
Normal(mention, normal)
Extent(mention, int, int)
Indicator(mention, list)
Before(mention, word, pattern)
After(mention, word, pattern)
Label(mention, word)
default @once

Offer(m, "occupation") :- Indicator(m, "occupation")
Candidate(d, e, a, m, x) :- Offer(m, a) ^ OnPage(m, d) ^ Target(d, e) ^ Value(m, x)
scope Fact(d, e, a, x) :- Candidate(d, e, a, _, x)
Located(page, attribute, value, int, int, normal)
Located(d, a, x, i, j, k) :- Candidate(d, _, a, m, x) ^ Extent(m, i, j) ^ Normal(m, k)

// prior: most candidates are wrong.
-2.0 Occupation(d, e, x)

// works-as: after "works as".
//   yes: "Ada Lovelace works as translator." -> translator
//   no:  "Ada Lovelace met the translator."
4.0 Candidate(d, e, "occupation", m, x) ^ Before(m, "as", "works as") => Occupation(d, e, x)
"""


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs a command line in the test's folder, and returns its output."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        assert status in (None, result.exit_code), result.output[-3000:]
        return result.output

    return run


@pytest.fixture
def add_rules(tmp_path):
    """Makes the folder `rules`. The function that it returns writes one more file there."""
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "base.mln").write_text(RULES)

    def add(text):
        (tmp_path / "rules" / "more.mln").write_text(f"default @once\n{text}\n")

    return add


@pytest.fixture
def people(tmp_path):
    """`people.jsonl`: six names, each with one job that `RULES` finds, one that it misses, and one of somebody else."""
    rows = [
        {
            "name": name,
            "id": "home",
            "text": f"{name} works as {trade} here.\n{name} turned {TRADES[at - 1]} later.\n{name} met one baker.",
            "labels": {"occupation": [trade, TRADES[at - 1]]},
        }
        for at, (name, trade) in enumerate(zip(NAMES, TRADES, strict=True))
    ]
    (tmp_path / "people.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
