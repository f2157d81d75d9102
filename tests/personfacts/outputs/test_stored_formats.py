"""`format_1` is an output folder of the first release. It is never written again: a new format gets a new folder."""

import shutil
from pathlib import Path

from personfacts.model import CleanPage, Fact, InputPage, Match, Merge, Page, Profile, ProfileValue, Reason, Skipped
from personfacts.outputs.folder import OutputFolder
from personfacts.outputs.records import read_records
from personfacts.outputs.run import read_run

STORED = Path(__file__).parent / "format_1"
NAME, PERSON, PAGES = "Nora Halvick", "55b5f1b2", ("home", "staff")


def first(kind):
    return next(read_records(STORED, kind))


def test_facts_and_pages_stay_readable():
    texts = {page.page: page.text for page in read_records(STORED, CleanPage)}
    facts = list(read_records(STORED, Fact))
    assert [texts[fact.page][fact.start : fact.end] for fact in facts] == [fact.value for fact in facts]
    fact = facts[0]
    assert (fact.name, fact.attribute, fact.normalized) == (NAME, "affiliation", "larkmoor university")
    assert (fact.probability, fact.kind, fact.rules[:2]) == (0.7231, "stated", ("shape", "role-in"))
    assert first(InputPage).as_page() == Page(NAME, "home", None, "text", "https://example.org/nora")
    assert first(Skipped).page == "empty"


def test_people_stay_readable():
    profile, merge = first(Profile), first(Merge)
    assert (profile.name, profile.person, profile.pages) == (NAME, PERSON, PAGES)
    geologist = ProfileValue("geologist", 0.666, ("home",), link="wordnet:geologist.n.01")
    assert profile.attributes["occupation"] == (geologist,)
    assert (merge.person, merge.other, merge.page, merge.probability) == (PERSON, *PAGES, 1.0)
    assert Reason("same-email", 3.0, ("nora@example.org",)) in merge.rules
    assert first(Match) == Match("104", NAME, "", PERSON, 0.8889, PAGES)


def test_the_run_file_stays_readable():
    run = read_run(STORED)
    assert (run.sources[0], run.model, run.threshold) == ("https://example.org/nora", "en_core_web_sm", 0.3)
    assert run.rule_digests["surname-in-prefix"] == "830d5edb5c"


def test_a_new_run_knows_the_files_for_its_own(tmp_path):
    out, notes = shutil.copytree(STORED, tmp_path / "out"), []
    with OutputFolder(out, notify=notes.append) as folder:
        folder.add(first(Fact))
    assert list(read_records(out, Fact)) == [first(Fact)]
    assert not (out / "merges.jsonl").exists()
    assert notes == []
