import shutil

import pytest

import mln
from personfacts import locations
from personfacts.gazetteers import load_gazetteers
from personfacts.rulebook import load_rulebook
from personfacts.training.seed_use import check_seed_use, usable_slots

GAZETTEERS = load_gazetteers(locations.GAZETTEERS)
INTRODUCED = "Closest(d, e, a, m, x) ^ Intro(m, w)"


def step_with(rule, tmp_path):
    rules = shutil.copytree(locations.RULES, tmp_path / "rules")
    (rules / "mine.mln").write_text(f"// mine: a rule of the user's.\n{rule}\n")
    return load_rulebook(rules).steps["attributes"]


def test_another_folds_seeds_are_hidden_whatever_the_rule_is_called(tmp_path):
    step = step_with(f"{INTRODUCED} ^ Seed(+list, a, w) ^ Heading(m, +h) => Fact(d, e, a, x)", tmp_path)
    check_seed_use(step, GAZETTEERS)
    usable = usable_slots(step, (), {"listed", "fold-2"})

    def slot(**constants):
        return "mine", tuple(constants[name] for name in step.program.rule("mine").template_variables)

    assert usable(slot(list="fold-1", h="listed"))
    assert not usable(slot(list="fold-2", h="awards"))
    assert not usable(slot(list="listed", h="awards"))


@pytest.mark.parametrize(
    "rule",
    [
        f"{INTRODUCED} ^ Seed(_, a, w) => Fact(d, e, a, x)",
        f'{INTRODUCED} ^ Seed("listed", a, w) => Fact(d, e, a, x)',
        f"2.0 {INTRODUCED} ^ Seed(+list, a, w) => Fact(d, e, a, x)",
        'Offer(m, "school") :- Intro(m, w) ^ Seed("listed", "school", w)',
    ],
)
def test_other_ways_to_read_learned_seeds_are_refused(rule, tmp_path):
    with pytest.raises(mln.MlnError, match=r"mine.mln:2.*held-out"):
        check_seed_use(step_with(rule, tmp_path), GAZETTEERS)


def test_seeds_that_were_not_learned_may_be_read_freely(tmp_path):
    step = step_with('OfDeath(m) :- Intro(m, w) ^ Seed("listed", "dateofdeath", w)', tmp_path)
    assert check_seed_use(step, GAZETTEERS) is None
