import json
import re
from pathlib import Path

DOCS = Path(__file__).parents[3] / "docs"
BLOCK = re.compile(r"(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


def pattern_of(shown):
    """Lines in order, with any figures, any spacing, and anything at all for `...`."""
    pieces = (re.sub(r"\d+", r"\\d+", r"\s+".join(map(re.escape, piece.split()))) for piece in shown.split("..."))
    return ".*?".join(filter(None, pieces))


def test_the_tutorial_finds_the_missed_awards_and_then_a_date_of_death(command, tmp_path):
    outputs = {}
    for file, language, text in BLOCK.findall((DOCS / "tutorial.md").read_text()):
        if language != "console":
            (tmp_path / file).write_text(text)
            continue
        for line, shown in re.findall(r"^\$ personfacts (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
            outputs[line] = command(line, None if line.startswith("check") else 0)
            assert re.search(pattern_of(shown), outputs[line], re.DOTALL), f"{line}\n{outputs[line]}"

    assert "ringing.mln" not in outputs["check --rules my-rules"]
    before, after = re.search(r"F ([\d.]+) → ([\d.]+)", outputs["diff my-rules --on before"]).groups()
    assert float(after) > float(before)
    assert "2 gained, right" in outputs["diff my-rules --on before"]
    assert "lost," not in outputs["diff my-rules --on before"]

    assert "death.mln" not in command("check --rules my-rules", None)
    facts = [json.loads(line) for line in (tmp_path / "after" / "facts.jsonl").read_text().splitlines()]
    assert {fact["normalized"] for fact in facts if fact["attribute"] == "dateofdeath"} == {"2019-01-09"}
    assert "dateofdeath" in (tmp_path / "after" / "profiles.jsonl").read_text()


def test_the_predicate_reference_is_current(command):
    assert (DOCS / "predicates.md").read_text() == command("predicates"), "personfacts predicates > docs/predicates.md"
