import json
import shutil
from dataclasses import replace

import pytest

from personfacts import locations
from personfacts.model import CleanPage, Fact, Page, Profile, Skipped
from personfacts.outputs.folder import OutputFolder
from personfacts.outputs.records import read_records
from personfacts.report import Report, contents
from personfacts.report.excerpts import allowance, excerpts
from personfacts.settings import Settings
from personfacts.weights import name_digest, read_weights, write_weights

NAMES = ["Inés Calderbrook", "Kwame Osterley", "Nora Halvick", "Tobias Wrenfield"]


def scores_in(folder):
    return json.loads((folder / "scores.json").read_text())


def rules_learned_from(names, tmp_path):
    rules = shutil.copytree(locations.RULES, tmp_path / "rules")
    path = rules / "attributes.weights.tsv"
    write_weights(path, replace(read_weights(path), names=frozenset(map(name_digest, names))))
    return rules


def test_extract_scores_unseen_names_as_evaluate_does(command, evaluated, data_of, tmp_path):
    printed = command("extract", "demo", "--out", tmp_path)
    scores = scores_in(tmp_path)
    for key in ("attributes", "by_attribute", "by_name", "made_with"):
        assert scores[key] == scores_in(evaluated)[key]
    assert f"F {scores['attributes']['rows'][0]['F']:.1f}" in printed
    data = data_of(tmp_path)
    shown = {(fact["name"], fact["page"], fact["value"], fact["probability"]) for fact in data["facts"]}
    assert all((f.name, f.page, f.value, f.probability) in shown for f in read_records(tmp_path, Fact))
    profiles = [profile for name in data["names"] for profile in name["profiles"]]
    assert len(profiles) == len(list(read_records(tmp_path, Profile)))
    values = [value for profile in profiles for row in profile["attributes"] for value in row["values"]]
    assert all(value["facts"] or value["reasons"] for value in values)


def test_extract_leaves_training_names_out_of_its_scores(command, tmp_path):
    command("extract", "demo", "--rules", rules_learned_from(NAMES[:3], tmp_path), "--out", tmp_path / "out")
    assert [row["name"] for row in scores_in(tmp_path / "out")["by_name"]["rows"]] == NAMES[3:]
    assert "learned from 3 of these names" in (tmp_path / "out" / "report.html").read_text()


def test_extract_scores_training_names_only_by_cached_folds(command, evaluated, tmp_path):
    rules, out = rules_learned_from(NAMES, tmp_path), tmp_path / "out"
    assert f"personfacts evaluate demo --rules {rules}" in command("extract", "demo", "--rules", rules, "--out", out)
    assert not (out / "scores.json").exists()
    command("evaluate", "demo", "--rules", rules, "--out", tmp_path / "folds")
    assert "cross-validated" in command("extract", "demo", "--rules", rules, "--out", out)
    assert scores_in(out)["by_name"] == scores_in(tmp_path / "folds")["by_name"] != scores_in(evaluated)["by_name"]


def test_folds_that_learned_one_attribute_do_not_fill_the_profiles(command, data_of, tmp_path):
    demo = shutil.copytree(locations.CORPORA / "demo", tmp_path / "demo")
    rows = list(map(json.loads, (demo / "pages.jsonl").read_text().splitlines()))
    lines = (json.dumps(row | {"labels": {"occupation": row["labels"]["occupation"]}}) for row in rows)
    (demo / "pages.jsonl").write_text("\n".join(lines))
    command("evaluate", demo / "pages.jsonl", "--folds", 4, "--out", tmp_path / "out")
    schools = [fact for fact in data_of(tmp_path / "out")["facts"] if fact["attribute"] == "school"]
    assert schools
    assert all(fact["reasons"] and fact["probability"] != 0.5 for fact in schools)


def test_a_suppressed_name_is_nowhere_in_the_report(command, tmp_path):
    (tmp_path / "suppress.txt").write_text("Kwame Osterley\n")
    command("extract", "demo", "--suppress", tmp_path / "suppress.txt", "--out", tmp_path / "out")
    assert "osterley" not in (tmp_path / "out" / "report.html").read_text().lower()
    assert not (tmp_path / "out" / "scores.json").exists()


def test_the_counts_of_every_table_agree_with_the_scorer(evaluated):
    tables = {key: table["rows"] for key, table in scores_in(evaluated).items() if key not in ("format", "made_with")}
    overall = tables["attributes"][0]
    assert [row["scope"] for row in tables["attributes"]] == ["all values", "mean over names"]
    assert sum(row["missed"] for row in tables["losses"]) == sum(row["missed"] for row in tables["by_name"]) > 0
    assert all(row["F without it"] - row["change"] == pytest.approx(overall["F"]) for row in tables["rules"])
    assert max(row["coverage"] for row in tables["rules"]) == pytest.approx(
        tables["probabilities"][0]["candidate recall"]
    )
    threshold = read_weights(locations.RULES / "attributes.weights.tsv").threshold
    on_curve = next(row for row in tables["precision_recall"] if float(row["threshold"]) == threshold)
    assert on_curve["F"] == pytest.approx(overall["F"])


def test_a_large_run_is_cut_between_names_and_says_so(data_of, tmp_path, monkeypatch):
    monkeypatch.setitem(contents.MOST, CleanPage, 4)
    monkeypatch.setitem(contents.MOST, Skipped, 1)
    report = Report(Settings(), ["https://user:secret@example.org/pages.jsonl?token=secret"])
    names = [f"Name {letter}" for letter in "ABCD"]
    list(report.watch(Page(name, "1", "text", labels={"award": ()}) for name in names))
    for name in names:
        for record in (CleanPage(name, "1", "", "text"), CleanPage(name, "2", "", "text"), Skipped(name, "3", "empty")):
            report.add(record)
    for name in names:
        report.add(Profile(name, "p", ("1", "2"), {}))
    with OutputFolder(tmp_path, records=False) as folder:
        assert "not scored" in report.write(folder)
    text = (tmp_path / "report.html").read_text()
    assert "2 of 4 profiles, 4 of 8 pages, 1 of 4 skipped pages" in text
    assert "secret" not in text.partition('id="data"')[0]
    assert [(name["name"], len(name["profiles"])) for name in data_of(tmp_path)["names"]] == [
        ("Name A", 1),
        ("Name B", 1),
    ]


def test_long_pages_keep_their_beginning_and_their_values():
    assert allowance([10, 20, 5000, 9000], total=1030) == 500
    assert allowance([10, 20], total=1030) == 20
    text = "".join(f"{number:05} " for number in range(2000))
    spans = [(3000, 3005), (3300, 3305), (9000, 9900), (60, 65)]
    parts = excerpts(text, spans, 100)
    assert len(parts) == 3
    assert all(text[start:].startswith(part) for start, part in parts)
    assert all(any(at <= start and end <= at + len(part) for at, part in parts) for start, end in spans)
