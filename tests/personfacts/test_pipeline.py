import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import product

import pytest

import mln
from personfacts import analysis, locations, pipeline, steps
from personfacts.errors import UserError
from personfacts.inputs.names import ListedPerson
from personfacts.inputs.sources import read_sources
from personfacts.model import CleanPage, Fact, InputPage, Match, Merge, Page, Profile, Skipped
from personfacts.outputs.records import read_records
from personfacts.publishing import publish
from personfacts.request import prepare
from personfacts.settings import Settings
from personfacts.workers import Workers
from tests.personfacts import faults

NORA = "Nora Halvick"
DEMO = [replace(page, labels=None, person=None) for page in read_sources("demo")]
NORAS = [page for page in DEMO if page.name == NORA]


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    return Settings(jobs=1, cache=tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def plain(settings):
    return list(pipeline.run(DEMO, settings))


@pytest.fixture
def here(monkeypatch):
    """Pages are analysed in this process, which has the model loaded and can be watched."""
    monkeypatch.setattr(Workers, "map_guarded", lambda _, task, groups, *rest: ((len(g), task(g)) for g in groups))


@pytest.fixture
def parsed(here, monkeypatch):
    """The passages of each call of the parser."""
    calls, parse = [], analysis.parse_passages
    monkeypatch.setattr(analysis, "parse_passages", lambda texts, model: calls.append([*texts]) or parse(texts, model))
    return calls


@pytest.fixture
def rules(tmp_path):
    return shutil.copytree(locations.RULES, tmp_path / "rules")


def of(kind, records):
    return [record for record in records if isinstance(record, kind)]


def values(records, attribute):
    return {fact.value for fact in of(Fact, records) if fact.attribute == attribute}


def published(pages, out, settings, formats=(), **options):
    records = []
    publish(pages, str(out), prepare(settings, out=out, **options), formats, observe=records.append)
    return records


def everything_in(folder):
    return "\n".join(path.read_text(encoding="utf-8") for path in folder.rglob("*") if path.is_file())


def assert_spans_hold_values(records):
    texts = {(page.name, page.page): page.text for page in of(CleanPage, records)}
    stated = [fact for fact in of(Fact, records) if fact.start is not None]
    assert stated
    assert [texts[fact.name, fact.page][fact.start : fact.end] for fact in stated] == [fact.value for fact in stated]


def test_every_page_is_read_and_is_in_a_profile(plain):
    assert len(of(CleanPage, plain)) == len(DEMO)
    assert {page for profile in of(Profile, plain) for page in profile.pages} == {page.id for page in DEMO}
    assert all(fact.rules and fact.reasons for fact in of(Fact, plain) if fact.kind == "stated")
    assert_spans_hold_values(plain)


def test_the_same_results_whatever_the_jobs_batches_and_order(plain, settings, rules, monkeypatch):
    for number, path in enumerate(sorted(rules.glob("*.mln"), reverse=True)):
        blocks = path.read_text(encoding="utf-8").split("\n\n")
        if path.stem in ("verb", "noun", "templates"):
            path.unlink()
            (rules / f"{number:02}.mln").write_text("\n\n".join([blocks[0], *blocks[:0:-1]]), encoding="utf-8")
            path.write_text(f'include "{number:02}.mln"\n')
    monkeypatch.setattr(pipeline, "_BYTES_PER_TASK", 5000)
    monkeypatch.setattr(pipeline, "_PAGES_PER_BATCH", 2)
    monkeypatch.setattr(pipeline, "_EVIDENCE_BYTES_PER_BATCH", 2)
    assert list(pipeline.run(DEMO[::-1], replace(settings, jobs=2, rules=rules, cache=None))) == plain


def test_bad_pages_are_listed_and_cost_no_other(plain, settings, monkeypatch, caplog):
    monkeypatch.setattr(pipeline, "analyse", faults.analyse)
    bad = {
        "empty": (b"", "no text"),
        "binary": (bytes(range(256)) * 20, "binary"),
        "huge": (b"x" * 21_000_000, "20 MB"),
        "german": ("Nora Halvick wurde in Bonn geboren. Sie ist Cellistin und lebt dort.", "not in English"),
        "raise": ("x", "its analysis raised KeyError"),
        "die": ("x", "its analysis crashed"),
    }
    pages = [*DEMO, *(Page(NORA, key, content) for key, (content, _) in bad.items()), Page(NORA, "pdf", b"%PDF", "pdf")]
    records = list(pipeline.run(pages, settings))
    reasons = {skipped.page: skipped.reason for skipped in of(Skipped, records)}
    assert reasons.pop("pdf") == "the PDF is damaged"
    assert [key for key in bad if bad[key][1] not in reasons[key]] == []
    assert [record for record in records if not isinstance(record, Skipped)] == plain
    assert "KeyError" in caplog.text
    assert "private value" not in caplog.text


def test_broken_markup_is_read(settings, here):
    html = b"<table><td><b>Nora Halvick was born in Duluth.</i></tr></div><p <a href='x\xff\0<!--"
    assert values(pipeline.run([Page(NORA, "1", html)], settings), "birthplace") == {"Duluth"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_spans_hold_their_values_in_any_script(settings, here, encoding):
    names = ["İpek Işık", "Иван Рощин", "Zoe\u0308 van der Berg", "Síle O'Dea-Quinn", "Cher", "J. R. Strauß", "王芳"]
    text = "<h1>😀𝔸 İİ ﬁ عَرَبِيّ 李 {0}</h1><p>{0} was born in São\xa0Paulo on 3 May 1970"
    text += " and is a ge\xadolo\u200bgist at 北京 Ἀθῆναι University."
    pages = [Page(name, "1", text.format(name).encode(encoding)) for name in names]
    records = list(pipeline.run(pages, replace(settings, threshold=0.01)))
    assert_spans_hold_values(records)
    assert {fact.name for fact in of(Fact, records) if fact.value == "3 May 1970"} == set(names)


def test_an_added_rule_counts_with_no_parsing(plain, settings, rules, parsed):
    (rules / "mine.mln").write_text('include "schema.mln"\n-50 Target(d, e) => Birthplace(d, e, x)\n')
    assert values(plain, "birthplace")
    assert not values(pipeline.run(DEMO, replace(settings, rules=rules)), "birthplace")
    assert parsed == []


def test_a_typo_gives_file_line_caret_and_fix(settings, rules):
    (rules / "mine.mln").write_text('include "schema.mln"\n1 Targt(d, e) => Birthplace(d, e, x)\n')
    with pytest.raises(mln.MlnError, match=r"mine.mln:2:3: .*did you mean Target\?\n    1 Targt.*\n      \^+"):
        next(pipeline.run(DEMO, replace(settings, rules=rules)))


def test_a_second_run_neither_parses_nor_infers_attributes(plain, settings, parsed, monkeypatch):
    monkeypatch.setattr(steps, "infer_facts", None)
    assert list(pipeline.run(DEMO, settings)) == plain
    assert parsed == []


def test_a_damaged_cache_is_rebuilt(plain, settings, here, tmp_path):
    cache = shutil.copytree(settings.cache, tmp_path / "cache")
    for entry in (path for path in cache.rglob("*") if path.is_file()):
        entry.write_bytes(entry.read_bytes()[:50])
    assert list(pipeline.run(DEMO, replace(settings, cache=cache))) == plain


def test_a_page_can_be_recalled_without_its_content(plain, settings):
    kept = of(InputPage, plain)[0]
    found, lost = analysis.recall([(kept.as_page(), kept.reading), (kept.as_page(), "unknown")], settings)
    assert (found.text, lost) == (of(CleanPage, plain)[0].text, None)


def test_a_list_of_names_parses_each_page_once_and_picks_profiles(settings, parsed, tmp_path):
    both = "<p>Nora Halvick is a cellist who has toured with Tobias Wrenfield, a civil engineer."
    pages = [
        *(replace(page, name="") for page in NORAS),
        Page("", "both", both),
        Page("", "neither", "Nobody is here."),
    ]
    rows = [ListedPerson(NORA, "s1", "Larkmoor University"), "Wrenfield, Tobias", "Bo Absent"]
    records = published(pages, tmp_path, replace(settings, cache=None), names=rows)
    assert len(parsed) == 1
    assert {page.name for page in of(CleanPage, records) if page.page == "both"} == {NORA, "Wrenfield, Tobias"}
    assert of(Skipped, records) == [Skipped("", "neither", "names nobody on the list")]
    ours, tobias, absent = read_records(tmp_path, Match)
    assert "halvick-biography" not in ours.pages
    assert {"halvick-homepage", "halvick-cv"} & set(ours.pages)
    assert (tobias.pages, absent.person) == (("both",), None)


def test_everybody_in_a_long_directory_gets_their_own_part_of_it(settings, here, tmp_path):
    syllables = ("bar", "dor", "fen", "gul", "hov", "kir", "lum")
    surnames = ["".join(parts).title() for parts in product(syllables, repeat=3)]
    rows = "".join(f"<tr><td>Anna {name}<td>Senior Librarian<td>{name.lower()}@staff.example.org" for name in surnames)
    page = Page("", "staff", f"<h1>Staff</h1><table><tr><th>Name<th>Position<th>Email{rows}</table>")
    listed = [f"Anna {name}" for name in surnames[50::12]]
    records = published([page], tmp_path, settings, names=listed)
    texts = {page.name: page.text for page in of(CleanPage, records)}
    assert all(len(text) < 2500 and "Position" in text for text in texts.values())
    emails = [fact for fact in of(Fact, records) if fact.attribute == "email"]
    assert [(fact.name, texts[fact.name][fact.start : fact.end]) for fact in emails] == [
        (name, f"{name.split()[1].lower()}@staff.example.org") for name in listed
    ]


def test_with_no_name_a_page_is_read_for_its_subject(plain, settings, here):
    chosen = ("halvick-cv", "wrenfield-obituary", "osterley-changelog")
    records = list(pipeline.run([replace(page, name="") for page in DEMO if page.id in chosen], settings))
    assert [page.name for page in of(CleanPage, records)] == [NORA, "Tobias Wrenfield"]
    assert "give --name" in of(Skipped, records)[0].reason
    assert values(records, "birthplace") & values(plain, "birthplace")


def test_corrections_are_hard_and_hold_on_later_runs(plain, settings, here, tmp_path):
    wrong = max((f for f in of(Fact, plain) if f.name == NORA and f.attribute == "email"), key=lambda f: f.probability)
    (tmp_path / "fixes.csv").write_text(
        "verdict,name,page,attribute,value,other\n"
        f"wrong,{NORA},,email,{wrong.value.upper()},\n"
        f"right,{NORA},halvick-cv,award,curriculum  VITAE,\n"
        f"right,{NORA},halvick-cv,gender,nonbinary,\n"
        f"right,{NORA},halvick-homepage,dateofbirth,3 May 1901,\n"
        f"same,{NORA},halvick-cv,,,halvick-biography\n"
        f"different,{NORA},halvick-cv,,,halvick-homepage\n"
    )
    records = published(NORAS, tmp_path / "out", settings, corrections=tmp_path / "fixes.csv")
    assert wrong.value not in values(records, "email")
    [award] = [fact for fact in of(Fact, records) if fact.value == "Curriculum vitae"]
    assert (award.attribute, award.probability, award.rules[0]) == ("award", 1, "correction")
    [born] = [fact for fact in of(Fact, records) if fact.value == "3 May 1901"]
    assert (born.normalized, born.kind, born.start) == ("1901-05-03", "inferred", None)
    [profile] = [profile for profile in of(Profile, records) if "halvick-cv" in profile.pages]
    assert "halvick-biography" in profile.pages
    assert "halvick-homepage" not in profile.pages
    assert [value.value for value in profile.attributes["gender"]] == ["nonbinary"]
    assert_spans_hold_values(records)
    assert published(NORAS, tmp_path / "out", settings) == records
    assert wrong in published(NORAS, tmp_path / "out", settings, corrections="")


def test_a_correction_moves_the_values_that_compete_with_it(settings, here, tmp_path):
    page, low = Page(NORA, "1", "Nora Halvick was born in Duluth, Minnesota."), replace(settings, threshold=0)
    (tmp_path / "fixes.csv").write_text(f'verdict,name,attribute,value\nwrong,{NORA},birthplace,"Duluth, Minnesota"\n')
    before, after = (
        {f.value: f.probability for f in of(Fact, pipeline.run([page], chosen)) if f.attribute == "birthplace"}
        for chosen in (low, prepare(low, corrections=tmp_path / "fixes.csv").settings)
    )
    assert set(before) - set(after) == {"Duluth, Minnesota"}
    assert after["Duluth"] > before["Duluth"]


def test_a_suppressed_person_is_in_no_output(settings, here, tmp_path):
    (tmp_path / "list.txt").write_text("Tobias Wrenfield\n")
    text = "Nora Halvick is a cellist. She married Tobias Wrenfield in 1999."
    pages = [*read_sources("demo"), Page(NORA, "a", text), Page("", "b", "<h1>Tobias Wrenfield</h1>He is an engineer.")]
    records = published(pages, tmp_path / "out", settings, ["csv,jsonld,vcard,db"], suppress=tmp_path / "list.txt")
    assert "wrenfield" not in everything_in(tmp_path / "out").lower()
    assert "cellist" in values([fact for fact in of(Fact, records) if fact.page == "a"], "occupation")
    assert_spans_hold_values(records)


def test_only_the_attributes_asked_for_are_stored(plain, settings, here, tmp_path):
    records = published(read_sources("demo"), tmp_path, settings, ["csv,vcard"], attributes=["Occupation, school"])
    assert {fact.attribute for fact in of(Fact, records)} == {"occupation", "school"}
    assert values(records, "school") == values(plain, "school")
    assert {key for profile in of(Profile, records) for key in profile.attributes} == {"occupation", "school"}
    others, stored = values(plain, "email") | values(plain, "phone"), everything_in(tmp_path)
    assert others
    assert [value for value in others if value in stored] == []
    assert_spans_hold_values(records)


def test_a_misspelt_attribute_is_an_error_before_any_work(settings, tmp_path):
    with pytest.raises(UserError, match="did you mean email"):
        published(DEMO, tmp_path / "out", settings, attributes=["emial"])
    assert not (tmp_path / "out").exists()


def test_files_give_back_their_records_and_mln_infers_the_same_from_the_evidence(plain, settings, here, tmp_path):
    records = published(DEMO, tmp_path, settings, ["db"])
    for kind in (Fact, CleanPage, InputPage, Profile, Merge):
        assert list(read_records(tmp_path, kind)) == of(kind, records) == of(kind, plain)
    command = [sys.executable, "-c", "from mln.cli import main; main()", "infer", "evidence.mln", "-e", "evidence.db"]
    printed = subprocess.check_output([*command, "-q", "Fact", "--method", "bp"], cwd=tmp_path, encoding="utf-8")
    theirs = {}
    for terms, probability in re.findall(r"Fact\((.*)\) (\S+)", printed):
        page, _, attribute, value = re.findall(r'"(?:[^"\\]|\\.)*"|[^,]+', terms)
        theirs[json.loads(page), json.loads(attribute), json.loads(value) if value[0] == '"' else value] = probability
    for fact in (fact for fact in of(Fact, records) if fact.kind == "stated"):
        key = (f"{fact.name}/{fact.page}", fact.attribute, fact.value)
        assert float(theirs[key]) == pytest.approx(fact.probability, abs=2e-4)


def test_a_page_that_does_not_mention_the_name_it_was_given_is_skipped(settings, here, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "hers.txt").write_text("Nora Halvick is a cellist.")
    (tmp_path / "in" / "other.txt").write_text("Tobias Wrenfield is an engineer.")
    rows = [{"id": "unnamed", "text": "A report."}, {"id": "named", "name": NORA, "text": "A report."}]
    (tmp_path / "in" / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    records = published(
        read_sources([tmp_path / "in", Page("", "held", "A report.")], NORA), tmp_path / "out", settings
    )
    assert of(Skipped, records) == [
        Skipped(NORA, p, "does not mention the name") for p in ("held", "unnamed", "other.txt")
    ]
    assert {page for profile in of(Profile, records) for page in profile.pages} == {"hers.txt", "named"}
    before = everything_in(tmp_path / "out")
    with pytest.raises(UserError, match="mentions 'Nora Halvik'"):
        published(read_sources(tmp_path / "in", "Nora Halvik"), tmp_path / "out", settings)
    assert everything_in(tmp_path / "out") == before


def test_a_wrong_value_does_not_gain_under_another_attribute(settings, here, tmp_path):
    page, low = (
        Page(NORA, "1", "Nora Halvick is a cellist.\nPhone: 413-555-0153", "text"),
        replace(settings, threshold=0),
    )
    (tmp_path / "fixes.csv").write_text(f"verdict,name,attribute,value\nwrong,{NORA},phone,413-555-0153\n")
    before, after = (
        {f.attribute: f.probability for f in of(Fact, pipeline.run([page], chosen)) if f.value == "413-555-0153"}
        for chosen in (low, prepare(low, corrections=tmp_path / "fixes.csv").settings)
    )
    assert "phone" not in after
    assert after["fax"] <= before["fax"]


def test_a_wrong_row_that_removes_nothing_is_pointed_out_without_its_value(settings, here, tmp_path):
    page = Page(NORA, "1", "Nora Halvick was born in Duluth. She graduated from Yale University. She likes her work.")
    rows = ["birthplace,Duluth", "gender,female", "school,Yale"]
    (tmp_path / "fixes.csv").write_text("verdict,name,attribute,value\n" + "".join(f"wrong,{NORA},{r}\n" for r in rows))
    for _ in ("inferred", "from the cache"):
        notes = []
        publish(
            [page], str(tmp_path / "out"), prepare(settings, corrections=tmp_path / "fixes.csv"), notify=notes.append
        )
        [note] = notes
        assert re.search(r"fixes.csv\D*4: no reported fact", note)
        assert "Yale" not in note
