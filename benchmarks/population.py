"""How the time for gender grows with the number of people, each with ten snippets.

    python benchmarks/population.py [--people 10000] [--times 10] [--whole]

The people are invented, and share just twenty first names. By default the population step is timed: finding the
pronouns, the one graph, and the facts and profiles. `--whole` times all of `personfacts extract`, which also parses
every snippet, so give it fewer people.
"""

import json
import os
import random
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import harness

from personfacts.model import Fact, Page, Profile
from personfacts.population import Population, read_clues
from personfacts.settings import Settings

WOMEN = ("Mary", "Anna", "Priya", "Fatima", "Yuki", "Elena", "Sarah", "Mei", "Alex", "Wei")
MEN = ("John", "David", "Rahul", "Omar", "Kenji", "Ivan", "Peter", "Jun", "Robin", "Li")
SYLLABLES = ("var", "nel", "tor", "qui", "sab", "mok", "dre", "lun", "fip", "ost")
SNIPPETS = (
    "{name} is a professor of geology at Halvick University, where {they} has taught since 1998.",
    "{name} received {their} doctorate from Larkmoor College and then joined the survey as a field officer.",
    "Robert Quill was advised by {name}. His thesis describes the glaciers of the northern coast.",
    *("{name}, Department of Earth Sciences, Halvick University. Office hours, publications and courses.",) * 17,
)


def invented(count: int) -> Iterator[list[Page]]:
    chance = random.Random(0)
    for number in range(count):
        given, they, their = chance.choice([(WOMEN, "she", "her"), (MEN, "he", "his")])
        name = f"{chance.choice(given)} {''.join(SYLLABLES[int(digit)] for digit in f'{number:06}').title()}"
        texts = (text.format(name=name, they=they, their=their) for text in chance.sample(SNIPPETS, 10))
        yield [Page(name, str(rank), snippet=text, person="1") for rank, text in enumerate(texts)]


def population_step(count: int) -> int:
    settings = Settings()
    people = invented(count)
    with Population(settings) as population:
        while batch := [pages for _, pages in zip(range(100), people, strict=False)]:
            clues = read_clues([(page, page.snippet) for pages in batch for page in pages], settings)
            for place, pages in enumerate(batch):
                profile = Profile(pages[0].name, "1", tuple(page.id for page in pages), {})
                population.add([profile], clues[10 * place : 10 * place + 10])
        return sum(isinstance(record, Fact) for record in population.finish())


def whole_command(count: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "snippets.jsonl")
        with source.open("w") as file:
            for page in (page for pages in invented(count) for page in pages):
                print(json.dumps({key: getattr(page, key) for key in ("name", "id", "snippet", "person")}), file=file)
        command = [harness.PERSONFACTS, "extract", source, "--no-cache", "--jobs", "1"]
        subprocess.run([*command, "--out", f"{folder}/out"], check=True, capture_output=True)
        with Path(folder, "out", "facts.jsonl").open() as facts:
            return sum(json.loads(line)["attribute"] == "gender" for line in facts)


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--people", type=int, default=10_000)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--whole", action="store_true")
    options = parser.parse_args()
    run = whole_command if options.whole else population_step
    # Loading the rules and the compiled code would otherwise count against the smaller run, and flatter the ratio.
    run(20)
    seconds = []
    for count in (options.people, options.people * options.times):
        before = sum(os.times()[:4])
        reported = run(count)
        seconds.append(sum(os.times()[:4]) - before)
        print(f"{count:,} people: {seconds[-1]:.1f} CPU s, gender reported for {reported:,}")
    print(f"{options.times} times the people take {seconds[1] / seconds[0]:.1f} times as long")


if __name__ == "__main__":
    main()
