import re
import subprocess
import sys
from pathlib import Path

import fsspec
import pytest
import spacy

import personfacts
from personfacts import Fact, Page, UserError

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"
TEXT = "😀 Nora   Halvick was born in\tMalmo\u0308 in 1970.\n\n  She is a cel\xadlist."


def test_importing_loads_nothing_heavy():
    code = "import sys, personfacts; personfacts.Page; print({'numpy', 'spacy', 'mln', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_pages_from_memory_and_through_fsspec_give_tables():
    fsspec.filesystem("memory").pipe("/api/in/empty.txt", b" ")
    sources = [Page("", "1", TEXT, "text"), "memory://api/in"]
    results = personfacts.extract(sources, "Nora Halvick", cache=False, out="memory://api/out", formats="csv")
    born = [row for row in results.facts.to_pylist() if row["attribute"] == "birthplace"]
    assert [(row["name"], row["page"], row["value"]) for row in born] == [("Nora Halvick", "1", "Malmö")]
    assert len(results.records(Fact)) == results.facts.num_rows
    assert "Malmö" in results.profiles["value"].to_pylist()
    assert results.skipped["page"].to_pylist() == ["empty.txt"]
    assert (results.pages.num_rows, results.matches.num_rows) == (1, 0)
    assert "Malmö".encode() in fsspec.filesystem("memory").cat("/api/out/facts.csv")
    assert "Halvick" not in repr(results)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 30}, "probability"),
        ({"name": "A", "names": ["B"]}, "not both"),
        ({"names": []}, "empty"),
        ({"attributes": []}, "no attribute"),
        ({"method": "guess"}, "no method"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(UserError, match=message):
        personfacts.extract("demo", **options)


def test_the_component_marks_facts_in_the_text_as_it_was_given():
    nlp = spacy.blank("en")
    nlp.add_pipe("personfacts")
    other = nlp.make_doc("We hired Tobias Wrenfield, a civil engineer.")
    other._.person_name = "Tobias Wrenfield"
    doc, empty, other = nlp.pipe([TEXT, "", other])
    assert {("birthplace", "Malmo\u0308"), ("occupation", "cel\xadlist")} <= {
        (s.label_, s.text) for s in doc.spans["personfacts"]
    }
    assert all(TEXT[fact["start"] : fact["end"]] == fact["value"] for fact in doc._.person_facts)
    assert empty._.person_facts == []
    assert {fact["name"] for fact in other._.person_facts} == {"Tobias Wrenfield"}
    assert spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())._.person_facts[0]["name"] == "Nora Halvick"


@pytest.mark.parametrize("example", re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL))
def test_the_examples_of_the_manual(example, capsys):
    exec(example, {})
    assert "birthplace Duluth" in capsys.readouterr().out
