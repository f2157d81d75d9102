"""Our scorers against what the organisers' own gave for perturbed answers."""

import csv

import pytest

from personfacts.corpora import open_corpus
from personfacts.outputs.weps import read_attribute_answers, read_people_answers
from personfacts.scoring.attributes import Counts, score_attributes
from personfacts.scoring.clusters import average, baselines, score_names

COLUMNS = {
    "BEP": "precision",
    "BER": "recall",
    "P": "purity",
    "IP": "inverse_purity",
    "FMeasure_0.5_BEP-BER": "f",
    "FMeasure_0.2_BEP-BER": "f02",
    "FMeasure_0.5_P-IP": "purity_f",
    "FMeasure_0.2_P-IP": "purity_f02",
}


def table(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def test_attribute_counts(shared_data):
    cases = shared_data("weps-scorer-cases") / "weps2-attributes"
    corpus = open_corpus("weps2:test", shared_data("weps"))
    scores = score_attributes(corpus.gold(), read_attribute_answers(cases / "answer", corpus.names))
    assert scores.by_name == {
        row["name"].replace("_", " "): Counts(int(row["match"]), int(row["overgenerated"]), int(row["missed"]))
        for row in table(cases / "official.tsv")
    }


@pytest.mark.parametrize("edition", [1, 2])
@pytest.mark.parametrize("system", ["answer", "all in one", "one in one", "combined"])
def test_clustering_scores(shared_data, edition, system):
    cases = shared_data("weps-scorer-cases") / f"weps{edition}-clustering"
    file = "answer" if system == "answer" else f"{system} baseline".upper().replace(" ", "_")
    official = {row["topic"].replace("_", " ").title(): row for row in table(cases / "official" / f"{file}.eval")}
    gold = open_corpus(f"weps{edition}:test", shared_data("weps")).clusters()
    gold = {name: truth for name, truth in gold.items() if name in official}
    if system == "answer":
        people = read_people_answers(cases / "answer", gold)
        answers = {name: [person.pages for person in found] for name, found in people.items()}
    else:
        answers = {name: baselines(truth.pages)[system] for name, truth in gold.items()}
    scores = score_names(gold, answers, edition)
    scores["Average"] = average(scores.values())
    assert scores.keys() == official.keys()
    for name, row in official.items():
        for column in row.keys() & COLUMNS.keys():
            assert getattr(scores[name], COLUMNS[column]) == pytest.approx(float(row[column]), abs=0.00501), name
