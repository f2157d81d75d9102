import pytest

from personfacts import locations
from personfacts.authoring.examples import read_examples
from personfacts.authoring.misses import is_hand_written
from personfacts.errors import UserError
from personfacts.rulebook import load_rulebook

BODY = 'Candidate(d, e, "occupation", m, x) ^ Before(m, "turned", _) => Occupation(d, e, x)'


def test_the_shipped_rules_have_no_problems(command):
    assert command("check").endswith("no problems.\n")


def test_every_shipped_hand_written_rule_has_a_yes_and_a_no_example():
    program = load_rulebook(locations.RULES).steps["attributes"].program
    written = {(example.rule.name, example.fires) for example in read_examples(program)[0]}
    needed = {(rule.name, fires) for rule in program.rules if is_hand_written(rule) for fires in (True, False)}
    assert needed - written == set()


def test_init_copies_rules_that_stand_alone_and_never_overwrites(command, tmp_path):
    command("init mine")
    assert load_rulebook(tmp_path / "mine").attributes == load_rulebook(locations.RULES).attributes
    assert (tmp_path / "mine" / "gazetteers" / "seeds" / "award.txt").is_file()
    (tmp_path / "mine" / "verb.mln").write_text("// edited")
    with pytest.raises(UserError, match="nothing was copied"):
        command("init mine")
    assert (tmp_path / "mine" / "verb.mln").read_text() == "// edited"


def test_all_errors_come_at_once_with_carets(command, add_rules):
    add_rules('1 Befor(m, "a", _) ^ Candidate(d, e, _, m, x) => Occupation(d, e, x)\n1 Value(m) => Occupation(d, e, m)')
    output = command("check --rules rules", status=1)
    assert "rules/more.mln:2:3: error" in output
    assert "did you mean Before?" in output
    assert "^^^^^" in output
    assert "rules/more.mln:3:" in output


@pytest.mark.parametrize(
    ("text", "message", "status"),
    [
        (
            'Offer(m, "occupation") :- Indicator(m, "ocupation")',
            'no word list "ocupation"; did you mean occupation?',
            0,
        ),
        ('Offer(m, "ocupation") :- Indicator(m, "city")', 'no attribute "ocupation"; did you mean occupation?', 0),
        ('define Hobby(d, e, x) = Fact(d, e, "hobby", x)', "nothing offers a candidate for hobby", 0),
        ('Shiny(mention)\nOffer(m, "occupation") :- Shiny(m)', "nothing supplies Shiny", 0),
        (f"1 {BODY}\n// again: the same.\n2 {BODY}", "says the same as", 0),
        (BODY, "has no weight", 1),
        (f"// r: x\n//   yes: Ada Lovelace turned poet\n1 {BODY}", "more.mln:3:6: error: write an example as", 1),
    ],
)
def test_what_is_wrong_is_named_without_reading_a_page(command, add_rules, text, message, status):
    add_rules(text)
    assert message in command("check --rules rules --no-examples", status)


def test_examples_in_every_form_and_why_they_fail(command, add_rules):
    examples = [
        'yes: "Ada Lovelace turned poet." -> poet',
        'yes for Alan Turing: "<p class="a">Alan Turing turned poet."',
        'no: "Ada Lovelace turned poet, not chemist." -> chemist',
        'No: "Ada Lovelace met the poet."',
        'yes: "Ada Lovelace became poet." -> poet',
        'no: "Ada Lovelace turned chemist."',
        'yes: "Alan Turing turned poet."',
    ]
    add_rules("// turned: x\n" + "".join(f"//   {example}\n" for example in examples) + f"1 {BODY}")
    output = command("check --rules rules", status=1)
    assert 'more.mln:7:6: error: turned does not fire on "poet"' in output
    assert 'fails at Before(m, "turned", _)  with m=<poet>' in output
    assert 'the page has Before(<poet>, "became"' in output
    assert 'more.mln:8:6: error: turned should not fire here, but does on "chemist"' in output
    assert "more.mln:9:6: error: this example does not name Ada Lovelace" in output
    assert "9 examples: 3 errors" in output


def test_rules_that_never_fire_on_a_source(command, add_rules, people):
    add_rules(f"// turned: x\n1 {BODY}\n// idle: x\n1 {BODY.replace('turned', 'idled')}")
    output = command("check people.jsonl --rules rules --no-examples")
    assert "idle never fires" in output
    assert "turned never fires" not in output
