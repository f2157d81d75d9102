import json
import weakref
from dataclasses import replace

import pytest

from personfacts.corpora import open_corpus
from personfacts.corpora.wikipedia import WikipediaSplit
from personfacts.evaluation import held_out
from personfacts.evaluation.ablation import ablation_tables
from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.links import link_tables
from personfacts.settings import Settings
from tests.personfacts.authoring.conftest import NAMES, RULES, TRADES


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "rules").mkdir()
    base, _, works_as = RULES.rpartition("\n\n")
    (tmp_path / "rules" / "base.mln").write_text(f"Shape(mention, shape)\n{base}\n")
    (tmp_path / "rules" / "verb.mln").write_text(works_as)
    return Settings(rules=tmp_path / "rules", jobs=1, cache=None, threshold=0.5)


def test_the_ablation_shows_what_a_file_adds_with_one_grounding_alive(settings, tmp_path, monkeypatch):
    rows = (
        {"name": name, "id": "1", "text": f"{name} works as {trade} here.", "labels": {"occupation": [trade]}}
        for name, trade in zip(NAMES, TRADES, strict=True)
    )
    (tmp_path / "people.jsonl").write_text("\n".join(map(json.dumps, rows)))
    alive, others = weakref.WeakSet(), []

    class Watched(held_out.AttributeTraining):
        def __init__(self, *arguments):
            others.append(len(alive))
            alive.add(self)
            super().__init__(*arguments)

    monkeypatch.setattr(held_out, "AttributeTraining", Watched)
    [table] = ablation_tables(Evaluation(str(tmp_path / "people.jsonl"), None, settings, folds=2, ablation=True))
    recall = {row[0]: row[2] for row in table.rows}
    assert (recall["+ structured"], recall["+ verb"], recall["without word senses"]) == (0, 100, 100)
    assert others == [0, 0]


def test_links_are_scored_in_folds_and_on_the_original_split(settings, tmp_path):
    paragraphs = [
        f"url=https://example.org/wiki/{name.replace(' ', '_')}\n"
        f'{name} works as <a href="/a" relation="job_title">{trade}</a> in the old town, '
        'and has often been seen there in the evening with a <a href="/b">baker</a>.\n'
        for name, trade in zip(NAMES, TRADES, strict=True)
    ]
    splits = {}
    for split, own in (("train", paragraphs[:4]), ("test", paragraphs[4:])):
        (tmp_path / f"links.{split}").write_text("".join(own))
        splits[split] = WikipediaSplit(tmp_path, {"paragraphs": f"links.{split}"})
    evaluation = Evaluation("links", None, settings, folds=2)
    evaluation.corpus = replace(open_corpus("demo", None), name="wikipedia", splits=splits)
    evaluation.items = list(evaluation.corpus.pages())
    overall, _ = link_tables(evaluation)
    assert [(row[0], *row[-3:]) for row in overall.rows] == [
        ("2 folds by article", 100, 100, 100),
        ("original split", 100, 100, 100),
    ]
