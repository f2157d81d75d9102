import json
import re
import shutil
from dataclasses import replace

import pytest

import mln
from personfacts.authoring.bench import quick_held_out
from personfacts.authoring.material import Material
from personfacts.authoring.session import Session
from personfacts.authoring.watching import Watch, saves, stamps_of
from personfacts.evaluation.held_out import CrossValidation
from personfacts.gazetteers import load_gazetteers
from personfacts.pipeline import readable
from personfacts.settings import Settings
from personfacts.training.fitting import Fitter
from personfacts.weights import name_digest

TURNED = '// turned: x\n{}Candidate(d, e, "occupation", m, x) ^ Before(m, "{}", _) => Occupation(d, e, x)'
TEMPLATE = "// after: x\nCandidate(d, e, +a, m, x) ^ After(m, +w, _) => Fact(d, e, +a, x)"


@pytest.fixture
def settings(add_rules, people, tmp_path):
    return Settings(tmp_path / "rules", jobs=1)


@pytest.fixture
def material(people, tmp_path):
    return Material(str(tmp_path / "people.jsonl"), None, None)


def test_diff_of_rule_folders_and_of_runs(command, add_rules, people, tmp_path):
    shutil.copytree(tmp_path / "rules", tmp_path / "old")
    command("extract people.jsonl --rules rules --out before --jobs 1")
    add_rules(TURNED.format("4 ", "turned") + "\n" + TURNED.format("4 ", "one").replace("turned", "one"))
    command("extract people.jsonl --rules rules --out after --jobs 1")
    for line in ("diff old rules --on people.jsonl --jobs 1", "diff before after"):
        output = " ".join(command(line).split())
        assert "F 66.7 → 80.0 (+13.33, 95% interval +13.33 to +13.33)" in output
        assert "turned 6 0" in output
        assert "one 0 6" in output
    assert "6 lost, right" in command("diff rules old --on before")


def test_each_edit_gives_what_a_fresh_start_gives(add_rules, settings, material):
    session = Session(material)
    edits = [
        "",
        TURNED.format("4 ", "turned"),
        TURNED.format("1 ", "turned"),
        TURNED.format("", "one"),
        TEMPLATE,
        'Cued(m) :- Before(m, "one", _)\n// c: x\n3 Candidate(d, e, _, m, x) ^ Cued(m) => Occupation(d, e, x)',
        'Cued(m) :- Before(m, "turned", _)\n// c: x\n3 Candidate(d, e, _, m, x) ^ Cued(m) => Occupation(d, e, x)',
        'Offer(m, "occupation") :- Before(m, "^", _)\n' + TEMPLATE,
        "",
    ]
    seen = set()
    for edit in edits:
        add_rules(edit)
        edited, fresh = (own.judge(settings).held_out for own in (session, Session(material)))
        assert edited.candidates.atoms == fresh.candidates.atoms
        assert edited.probabilities.tolist() == pytest.approx(fresh.probabilities.tolist(), abs=1e-4)
        seen.add(tuple(edited.probabilities.tolist()))
    assert len(seen) == len(edits) - 1


def test_only_the_edited_rule_is_grounded_again(add_rules, settings, material, monkeypatch):
    session = Session(material)
    session.judge(settings)
    asked, ground = [], mln.Database.ground
    monkeypatch.setattr(mln.Database, "ground", lambda *given: asked.append(given[2]) or ground(*given))
    for weight in (4, 5):
        add_rules(TURNED.format(f"{weight} ", "turned"))
        session.judge(settings)
    assert asked == [{"turned"}]


def test_a_new_rule_is_never_fitted_on_the_names_it_judges(add_rules, settings, material):
    add_rules(TURNED.format("", "turned"))
    version = Session(material).judge(settings)
    assert all(g.weights.values["turned", ()] > 1 for g in version.held_out.groups)
    for group in version.held_out.groups:
        assert group.weights.names
        assert group.weights.names.isdisjoint(map(name_digest, group.names))


def test_folds_are_fitted_once_and_then_only_for_edited_rules(command, add_rules, settings, material, monkeypatch):
    add_rules(TEMPLATE)
    command("learn people.jsonl --rules rules --jobs 1")
    pages = readable(material.analysed(settings))
    assert quick_held_out(pages, settings) is None
    assert "learned from this name" in command("explain people.jsonl baker --rules rules")
    full = CrossValidation(pages, settings).run()
    assert "which never saw this name" in command("explain people.jsonl baker --rules rules")
    with monkeypatch.context() as patched:
        patched.delattr(Fitter, "fit")
        assert CrossValidation(pages, settings).run().facts == full.facts
        assert quick_held_out(pages, settings).facts == full.facts
    add_rules(TEMPLATE + "\n" + TURNED.format("", "turned"))
    assert CrossValidation(pages, settings).stored() is None
    for old, new in zip(full.groups, quick_held_out(pages, settings).groups, strict=True):
        assert new.weights.values.keys() - old.weights.values.keys() == {("turned", ())}
        assert old.weights.values.items() <= new.weights.values.items()
        assert new.weights.names.isdisjoint(map(name_digest, new.names))


def test_after_learning_on_from_the_shipped_weights_so_do_the_folds(command, tmp_path):
    command("init mine")
    command("learn demo --rules mine --jobs 1")
    settings, material = Settings(tmp_path / "mine", jobs=1), Material("demo", None, None)
    shipped, learned = (Session(material).judge(own) for own in (Settings(jobs=1), settings))
    assert [group.label for group in learned.held_out.groups] == ["fold-1", "fold-2", "fold-3", "fold-4"]
    assert not any(group.weights.learned_from(name) for group in learned.held_out.groups for name in group.names)
    assert learned.scores.overall.f > shipped.scores.overall.f - 0.05


def test_other_labels_mean_other_folds(command, add_rules, settings, material):
    add_rules(TEMPLATE)
    pages = readable(material.analysed(settings))
    CrossValidation(pages, settings, 3).run()
    assert CrossValidation(pages, settings, 3).stored()
    pages[0] = replace(pages[0], page=replace(pages[0].page, labels={"occupation": ("baker",)}))
    assert CrossValidation(pages, settings, 3).stored() is None


def test_written_seeds_are_in_every_fold(settings, material, tmp_path):
    (tmp_path / "rules/gazetteers/seeds").mkdir(parents=True)
    (tmp_path / "rules/gazetteers/seeds/occupation.txt").write_text("Turn\nlearned  # PMI 3.0\n")
    assert load_gazetteers(settings.gazetteers).written_seeds == {"occupation": ("turn",)}
    for group in CrossValidation(readable(material.analysed(settings)), settings, 3).fit():
        assert "turn" in group.seeds["occupation"]
        assert "learned" not in group.seeds["occupation"]


def test_watch_reports_each_save_and_outlives_a_mistake(add_rules, settings, material):
    shown = []
    watch, saved = Watch(Session(material), settings, shown.extend), saves(settings, stamps_of(settings))

    def save(text):
        shown.clear()
        add_rules(text)
        watch.on_save(next(saved))
        return "\n".join(shown)

    assert "did you mean Before?" in save(TURNED.format("4 ", "turned").replace("Before", "Befor"))
    assert "F 66.7 → 100.0" in save(TURNED.format("4 ", "turned"))
    output = save(TURNED.format("4 ", "turns").replace("x\n", 'x\n// yes: "Ada Lovelace turned poet."\n', 1))
    assert "6 lost, right" in output
    assert "Since the start: +0.00" in output
    assert "turned does not fire" in output
    assert "turned is fitted at +" in save(TURNED.format("", "turned"))


def test_a_suggestion_can_be_saved_as_it_is_and_gains_what_it_says(command, add_rules, people, tmp_path):
    add_rules("// before: too weak to count.\n0.01 Candidate(d, e, +a, m, x) ^ Before(m, +w, _) => Fact(d, e, +a, x)")
    rows = [json.loads(line) for line in (tmp_path / "people.jsonl").read_text().splitlines()]
    copies = [row | {"id": f"page-{number}"} for row in rows for number in range(3)]
    (tmp_path / "people.jsonl").write_text("\n".join(map(json.dumps, copies)))
    shutil.copytree(tmp_path / "rules", tmp_path / "old")
    text = command("learn people.jsonl --rules rules --suggest --jobs 1")
    assert 'Candidate(d, e, "occupation", m, x) ^ Before(m, "turned", _) => Occupation(d, e, x)' in text
    said = re.sub(r"\s+(// )?", " ", text)
    assert "support 18 right values under 6 names, 18 of them missed now; precision 100%; gain +33.33" in said
    assert not list((tmp_path / "rules").glob("*.tsv"))
    (tmp_path / "rules" / "suggested.mln").write_text(text)
    assert "F 66.7 → 100.0" in command("diff old rules --on people.jsonl --jobs 1")
