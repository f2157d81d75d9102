import json

import numpy as np
import pytest
from sklearn.metrics import f1_score

from personfacts.corpora import open_corpus
from personfacts.evaluation.category_tables import category_tables
from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.email_tables import email_tables
from personfacts.scoring.categories import macro_f
from personfacts.settings import Settings


def scholar(number):
    name = f"Zhorvi Varn{'abcdefghijklmnopqrstuvwxyz'[number]}"
    gender, their = [("female", "her"), ("male", "his")][number % 2]
    address = f"{name.split()[1].lower()}@example.org"
    # Whoever has two pronouns is beyond the reach of first names, so the factor between those needs some with one.
    talk = f"{their} talk on {their} work" if number % 4 != 1 else f"{their} talk"
    snippets = [f"{name} gave {talk}. Email: {address}", f"{address}, porter@example.net"]
    return {"id": str(number), "name": name, "snippets": snippets, "gender": gender, "email": [address]}


@pytest.fixture
def data(tmp_path):
    (tmp_path / "scholars").mkdir()
    for split, numbers in (("train", range(12)), ("dev", range(12, 16)), ("test", range(16, 20))):
        (tmp_path / "scholars" / f"{split}.jsonl").write_text("\n".join(json.dumps(scholar(n)) for n in numbers))
    return tmp_path


def tables(maker, data, folds):
    sections = maker(Evaluation("scholars", data, Settings(jobs=1, cache=None), folds))
    return {
        section.key: {row[0]: dict(zip(section.columns, row, strict=True)) for row in section.rows}
        for section in sections
    }


def test_macro_f_agrees_with_scikit_learn():
    gold, chosen, before = np.random.default_rng(0).integers(3, size=(3, 200))
    score, gain = macro_f(gold, chosen), macro_f(gold, chosen, before)
    assert score.low < score.estimate == pytest.approx(f1_score(gold, chosen, average="macro"))
    assert gain.estimate == pytest.approx(score.estimate - f1_score(gold, before, average="macro"))


@pytest.mark.parametrize("folds", [None, 3])
def test_gender_is_scored_split_by_split(data, folds):
    found = tables(category_tables, data, folds)
    assert {split: (row["people"], row["macro-F1"]) for split, row in found["gender"].items()} == {
        "train": (12, 100),
        "dev": (4, 100),
        "test": (4, 100),
    }
    assert found["gender_errors"]["dev, female, with pronouns"]["number"] == 2
    assert found["gender_methods"]["name list"]["test"] == pytest.approx(100 / 3)
    assert ("SVM" in found["gender_methods"]) == bool(folds)
    assert found["gender_factors"]["dev"]["fires for"] == 1
    assert found["gender_queries"]["contrast, female"]["ranks"] == "her 1"


def test_email_is_scored_with_its_baselines_and_ablation(data):
    found = tables(email_tables, data, 3)
    assert {"MagicFG", "SVM", "random forest", "+CC", "+PC", "+PK"} <= set(found["email"])
    assert found["email"]["MagicFG"]["F"] == found["email"]["MagicFG, learned by BP likelihood"]["F"] == 100
    assert [row["fires"] for row in found["email_factors"].values()] == [20, 0, 0]


def test_the_email_split_gives_no_gender_away(data):
    assert "email" not in open_corpus("scholars", data).splits
    assert {label for page in open_corpus("scholars:email", data).pages() for label in page.labels} == {"email"}
