import json
import shutil

from personfacts import locations, pipeline
from personfacts.inputs.sources import read_sources
from personfacts.model import Fact, Page
from personfacts.settings import Settings
from personfacts.training.learn import learn
from personfacts.weights import read_weights

TEXT = "{} was born in Duluth and is a cellist."


def occupation(settings):
    records = pipeline.run([Page("Ida Unseen", "1", TEXT.format("Ida Unseen"))], settings)
    return {fact.value: fact.probability for fact in records if isinstance(fact, Fact)}["cellist"]


def test_learning_goes_on_from_the_shipped_weights_unless_fresh(tmp_path):
    rules = shutil.copytree(locations.RULES, tmp_path / "rules")
    settings = Settings(rules=rules, jobs=1, cache=tmp_path / "cache", threshold=0)
    names = ["Nora Halvick", "Tobias Wrenfield"]
    labels = {"occupation": [], "gender": ["female"]}
    rows = ({"name": name, "id": n, "text": TEXT.format(name), "labels": labels} for name in names for n in range(5))
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, rows)))
    shipped, before = {path.name: read_weights(path) for path in rules.glob("*.weights.tsv")}, occupation(settings)

    list(learn(read_sources(tmp_path / "own.jsonl"), settings))
    for file, old in shipped.items():
        new = read_weights(rules / file)
        assert new.names >= old.names
        assert new.values.keys() >= old.values.keys()
        assert new.threshold == old.threshold
    old, new = shipped["attributes.weights.tsv"], read_weights(rules / "attributes.weights.tsv")
    assert all(map(new.learned_from, names))
    assert all(new.values[slot] == weight for slot, weight in old.values.items() if "phone" in slot[1])
    assert occupation(settings) < before / 2

    list(learn(read_sources(tmp_path / "own.jsonl"), settings, fresh=True))
    assert len(read_weights(rules / "attributes.weights.tsv").names) == 2
