import json
import shutil
from dataclasses import replace

import pytest

from personfacts import locations
from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.feedback import feedback_table
from personfacts.evaluation.namesakes import NamesakeValidation
from personfacts.evaluation.people_tables import people_tables
from personfacts.inputs.sources import read_sources
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings
from personfacts.training.learn import learn
from personfacts.training.people import PeopleTraining, given_clusters

NAMES = ["Dorian Ashby", "Mira Tolland", "Petra Quill", "Wilma Starke"]


@pytest.fixture
def source(namesakes, tmp_path):
    rows = [
        {"name": name, "id": page, "text": text.replace("Mira Tolland", name), "person": page.partition("-")[0]}
        for name in NAMES
        for page, text in namesakes.texts.items()
    ]
    (tmp_path / "people.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(tmp_path / "people.jsonl")


@pytest.fixture
def settings(tmp_path):
    return Settings(rules=shutil.copytree(locations.RULES, tmp_path / "rules"), jobs=1)


def people_weights(settings):
    return load_rulebook(settings.rules).steps["people"].weights


def test_a_few_names_adjust_the_shipped_weights(source, settings):
    before = people_weights(settings)
    (line,) = learn(read_sources(source), settings)
    after = people_weights(settings)
    assert "adjusted" in line
    assert after.threshold == before.threshold and len(after.names) == len(before.names) + len(NAMES)
    assert after.values["near-words", ()] == pytest.approx(before.values["near-words", ()], abs=1)


def test_no_name_is_scored_by_weights_learned_from_it(source, settings, monkeypatch):
    list(learn(read_sources(source), settings, fresh=True))
    assert people_weights(settings).values["near-words", ()] > 0
    fitted, fit = [], PeopleTraining.fit
    monkeypatch.setattr(PeopleTraining, "fit", lambda self, names, *more: fitted.append(names) or fit(self, names))
    validation = NamesakeValidation(Evaluation(source, None, settings), given_clusters(read_sources(source)))
    assert all(scores.f == 1 for scores in validation.scores(validation.by_rules()).values())
    assert fitted == [[other for other in NAMES if other != name] for name in NAMES]


def test_the_tables_hide_the_given_people_from_the_methods(source, settings):
    evaluation = Evaluation(source, None, replace(settings, rules=locations.RULES), ablation=True)
    tables = {section.key: {row[0]: row for row in section.rows} for section in people_tables(evaluation)}
    assert tables["clusters"]["all names"][1:5] == [4, 1, 1, 1]
    assert tables["clusters"]["baseline: one in one"][2:4] == [1, pytest.approx(0.5)]
    # The seminar's page names no associate, so only the given person could have placed it.
    assert tables["clusters_ablation"]["social links"][5] < 1


def test_feeding_clusters_back_is_measured_against_the_default(namesakes, tmp_path):
    jobs = {"ice": ["glaciologist"], "cello": ["cellist"], "bread": []}
    rows = [
        {"name": name, "id": page, "text": text.replace("Mira Tolland", name), "labels": {"occupation": jobs[person]}}
        | {"person": person}
        for name in NAMES
        for page, text in namesakes.texts.items()
        for person in [page.partition("-")[0]]
    ]
    (tmp_path / "labelled.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    evaluation = Evaluation(str(tmp_path / "labelled.jsonl"), None, Settings(jobs=1), folds=len(NAMES))
    clusters = {name: gold.people for name, gold in given_clusters(evaluation.items).items()}
    default, _, fed_back = feedback_table(evaluation, clusters).rows
    assert default[1:3] == [pytest.approx(100 * evaluation.score(evaluation.held_out.facts).overall.f), 0]
    assert fed_back[1] == pytest.approx(default[1] + fed_back[2])
    assert fed_back[1] > 80
