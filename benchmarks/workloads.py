"""Times each interface, cold and cached, on small inputs and on shapes of input that nothing was tuned to."""

import json
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import PERSONFACTS, environment_with_empty_cache, measured, options

from personfacts import locations

NAME = "Nora Halvick"
CHECKOUT = Path(__file__).parents[1]
_SYLLABLES = ("ba", "dor", "fen", "gal", "hul", "kir", "lom", "mar", "nes", "pol", "ras", "sut", "tev", "vin", "wex")
_GIVEN = ("Anna", "Boris", "Clara", "David", "Elena", "Frank", "Greta", "Henry", "Irene", "Jonas")
_JOBS = ("chemist", "librarian", "engineer", "translator", "lecturer", "architect", "nurse", "editor")
_RULE = re.compile(r"^// ([a-z-]+): .*?\n(?://.*\n)*((?:[^/\n].*\n)+)", re.MULTILINE)
draw = random.Random(0)


def word() -> str:
    return "".join(draw.choices(_SYLLABLES, k=4)).title()


def person() -> str:
    return f"{draw.choice(_GIVEN)} {word()}"


def career(who: str) -> str:
    return f"In {draw.randint(1950, 2020)} {who} joined the {word()} Institute as {draw.choice(_JOBS)}."


def write_inputs(folder: Path) -> None:
    (folder / "page.html").write_text(f"<p>{NAME} was born in Bergen in 1971. {career('she')}")
    paragraphs = (f"<p>{career('Halvick')} {career('she')} She thanked {person()}." for _ in range(5000))
    (folder / "biography.html").write_text(f"<h1>{NAME}</h1>{''.join(paragraphs)}")
    people = [NAME, *{person(): None for _ in range(5100)}][:5000]
    rows = (f"<tr><td>{who}<td>{draw.choice(_JOBS)}<td>{who.split()[1].lower()}@example.org" for who in people)
    (folder / "table.html").write_text(f"<table><tr><th>Name<th>Position<th>Email{''.join(rows)}</table>")
    (folder / "names.txt").write_text("\n".join(people))
    tiny = ({"name": who, "id": number, "text": career(who)} for who in people[:1000] for number in range(10))
    (folder / "tiny.jsonl").write_text("\n".join(map(json.dumps, tiny)))
    shutil.copytree(locations.RULES, folder / "rules")
    (folder / "rules" / "more.mln").write_text("".join(more_rules(9)))


def more_rules(copies: int) -> Iterator[str]:
    """Each extraction rule again, with a condition of its own so that no two are one query."""
    files = [locations.RULES / f"{name}.mln" for name in ("verb", "noun", "structured", "templates", "joint", "email")]
    yield from (f'include "{file.name}"\n' for file in files)
    yield "default @once\n"
    for copy in range(copies):
        for name, text in (found for file in files for found in _RULE.findall(file.read_text())):
            body = re.sub(r"^-?[\d.]+ ", "", text).replace("+", "")
            if "=>" in body and "(d, " in body.partition("=>")[0] and "@" not in body:
                yield f'// {name}-{copy}: a copy.\n0.001 About(d, about) ^ about != "{name}-{copy}" ^ {body}\n'


def workloads(folder: Path) -> dict[str, tuple[object, ...]]:
    out = ("--out", folder / "out")
    extract = (PERSONFACTS, "extract", *out)
    call = f"import personfacts; personfacts.extract({str(folder / 'page.html')!r}, name={NAME!r})"
    return {
        "`personfacts --help`": (PERSONFACTS, "--help"),
        "`personfacts check --no-examples`": (PERSONFACTS, "check", "--no-examples"),
        "`personfacts check`": (PERSONFACTS, "check"),
        "One page, command": (*extract, folder / "page.html", "--name", NAME),
        "One page, Python": (sys.executable, "-c", call),
        "Demo, command": (*extract, "demo"),
        "Demo, make": ("make", "-C", CHECKOUT, "extract", "ARGS=", f"OUT={folder / 'out'}"),
        "Demo, ten times the rules": (*extract, "demo", "--rules", folder / "rules"),
        "A biography of 100,000 words": (*extract, folder / "biography.html", "--name", NAME),
        "One person in a table of 5,000": (*extract, folder / "table.html", "--name", NAME),
        "All 5,000 people of that table": (*extract, folder / "table.html", "--names", folder / "names.txt"),
        "10,000 tiny pages on 1,000 names": (*extract, folder / "tiny.jsonl"),
    }


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--only", metavar="PATTERN", default="", help="only the rows whose names match")
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_inputs(folder)
        measured(PERSONFACTS, "extract", "demo", "--out", folder / "out")  # Fetches models and compiles kernels.
        print("| Task | Cold, s | CPU s | MB | Cached, s |\n|---|---|---|---|---|")
        for number, (label, command) in enumerate(workloads(folder).items()):
            if re.search(only, label):
                environment = environment_with_empty_cache(folder / f"cache-{number}")
                cold, cached = (measured(*command, env=environment) for _ in range(2))
                print(f"| {label} | {cold} | {cached.wall:.1f} |", flush=True)


if __name__ == "__main__":
    main()
