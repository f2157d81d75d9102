import re
import shutil

import pytest

from nlp.lexicon import Lexicon
from personfacts import locations
from personfacts.model import Fact, Page, Profile
from personfacts.population import Population, read_clues
from personfacts.population.graph import CIRCLE, SURE, build_graph
from personfacts.population.rows import load_categories, row_of
from personfacts.settings import Settings
from personfacts.training.learn import learn
from personfacts.weights import read_weights

HERS = "{} received her doctorate in 1990. She teaches."
HIS = "{} received his doctorate in 1990. He teaches."
NEITHER = "{}, Department of Glass."
SHIPPED = Settings()


def pages_of(name, texts, labels=None):
    return [Page(name, str(n), snippet=text.format(name), person="p", labels=labels) for n, text in enumerate(texts)]


def clues_of(name, texts, settings=SHIPPED):
    return read_clues([(page, page.snippet) for page in pages_of(name, texts)], settings)


def records(people, settings=SHIPPED):
    with Population(settings) as population:
        for name, texts in people.items():
            population.add(
                [Profile(name, "p", tuple(map(str, range(len(texts)))), {})], clues_of(name, texts, settings)
            )
        return list(population.finish())


def values(people, attribute="gender", settings=SHIPPED):
    facts = (record for record in records(people, settings) if isinstance(record, Fact))
    return {fact.name: fact.value for fact in facts if fact.attribute == attribute}


def graph_of(people):
    return build_graph(
        [row_of(name, "p", clues_of(name, texts)) for name, texts in people.items()], load_categories(SHIPPED)
    )


def surname(number):
    return "Varn" + "".join("abcdefghij"[int(digit)] for digit in str(number))


@pytest.fixture
def rules(tmp_path):
    return shutil.copytree(locations.RULES, tmp_path / "rules")


def test_gender_is_an_inferred_fact_and_part_of_the_profile():
    fact, profile = records({"Mary Varnack": [NEITHER, HERS]})
    assert (fact.attribute, fact.value, fact.kind, fact.page, fact.start) == ("gender", "female", "inferred", "1", None)
    assert fact.probability >= SURE
    assert "own-pronouns" in fact.rules
    assert any(reason.rule == "gender-prior" and reason.weight < 0 for reason in fact.reasons)
    assert [(value.value, value.kind) for value in profile.attributes["gender"]] == [("female", "inferred")]


def test_a_first_name_alone_decides_nothing():
    people = {f"Mary {surname(n)}": [HERS] for n in range(20)} | {"Mary Quill": [NEITHER], "John Quill": [NEITHER]}
    assert set(people) - set(values(people)) == {"Mary Quill", "John Quill"}


def test_other_peoples_pronouns_decide_nothing():
    assert not values({"John Quill": ["{} thanked Robert Varnack for his help.", "He met {}."]})


def chance_of_female(people):
    """Of the first of the people."""
    graph = graph_of(people)
    probabilities = graph.probabilities(graph.grounding.weights(load_categories(SHIPPED).step.weights.values))
    return probabilities[(graph.person == 0) & (graph.value == "female")].item()


@pytest.mark.parametrize(("text", "is_female"), [(HERS, True), (HIS, False)])
def test_a_first_name_never_overrides_own_pronouns(text, is_female):
    texts = {"Mary": [HERS, NEITHER], "John": [HIS, NEITHER]}
    crowd = {f"{given} {surname(n)}": [own[n % 2]] for n in range(30) for given, own in texts.items()}
    (chance,) = {chance_of_female({f"{given} Quill": [text]} | crowd) for given in ("Mary", "John", "Zhorvi")}
    assert (chance > 0.5) == is_female


def test_a_first_name_is_never_reported_against_the_only_pronoun_tied_to_it():
    crowd = {f"John {surname(n)}": [HIS] for n in range(30)}
    assert values(crowd | {"John Thorne": ["{} gave her talk.", "he teaches."]}).get("John Thorne") != "male"


@pytest.mark.parametrize(("hers", "his"), [(HERS, HIS), ("{} gave her talk.", "{} gave his talk.")])
def test_bearers_of_a_first_name_sway_one_who_has_no_pronouns(hers, his):
    def among(text, count):
        return chance_of_female({"Zhorvi Quill": [NEITHER]} | {f"Zhorvi {surname(n)}": [text] for n in range(count)})

    assert among(hers, 4) > among(hers, 1) > among(his, 1) > among(his, 4)


def test_a_common_first_name_costs_a_bounded_number_of_factors_each():
    grounding = graph_of({f"Mary {surname(n)}": [NEITHER] for n in range(300)}).grounding
    linked = (grounding.network.factor_slot == grounding.slots.index(("same-first-name", ()))).sum()
    assert 300 <= linked <= 300 * 2 * (CIRCLE - 1)


def test_the_order_of_people_changes_no_result():
    people = {f"Zhorvi {surname(n)}": [[HERS, HIS, NEITHER, "{} gave his talk."][n % 4]] for n in range(30)}
    assert sorted(map(repr, records(people))) == sorted(map(repr, records(dict(reversed(people.items())))))


def test_switched_off_it_counts_no_pronoun():
    off = Settings(gender=False)
    assert not clues_of("Mary Varnack", [HERS], off)[0].uses
    assert records({"Mary Varnack": [HERS]}, off) == [Profile("Mary Varnack", "p", ("0",), {})]


def test_position_needs_only_a_rule_file(rules):
    shutil.copy(rules / "examples" / "position.mln", rules)
    people = {
        "Ysolde Varnack": ["Prof. {} leads a student project.", "{} is a professor of glass."],
        "Zed Morlock": ["{} is a PhD student, advised by Professor Ysolde Varnack."],
        "Orrin Tesk": ["{}, research scientist. He studies ice."],
        "Ilvane Brook": ["{} is a software engineer."],
        "Nils Quill": [NEITHER],
    }
    expected = dict(zip(people, ["professor", "student", "researcher", "engineer"], strict=False))
    assert values(people, "position", Settings(rules=rules, gender=False)) == expected


@pytest.mark.parametrize("learner", ["pseudo_likelihood", "bp_likelihood"])
def test_learning_another_attribute_leaves_gender_alone(rules, learner):
    example = (rules / "examples" / "position.mln").read_text()
    (rules / "position.mln").write_text(re.sub(r"^[\d.]+ ", "", example, flags=re.MULTILINE))
    before = read_weights(rules / "population.weights.tsv")
    pages = [
        page
        for n, value in enumerate(["professor", "student", "researcher", "engineer"] * 10)
        for page in pages_of(f"Zed {surname(n)}", [f"{{}} is a {value}."], {"position": (value,)})
    ]
    settings = Settings(rules=rules)
    list(learn(pages, settings, learner=learner, fresh=True))
    assert read_weights(rules / "population.weights.tsv").values.items() > before.values.items()
    assert values({"Orrin Tesk": ["{} is an engineer."] * 2}, "position", settings) == {"Orrin Tesk": "engineer"}


def test_the_shipped_weights_hold_no_name():
    lexicon = Lexicon.load(locations.GAZETTEERS)
    constants = {word for _, own in read_weights(locations.RULES / "population.weights.tsv").values for word in own}
    assert constants
    assert not any(lexicon.lists_of(word, any_case=True) & {"male-name", "female-name"} for word in constants)
