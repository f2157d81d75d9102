"""Times a cold `personfacts extract` beside spaCy alone parsing the same pages' text on the same cores."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from nlp.models import DEFAULT_PARSER, load_parser
from personfacts.locations import cache_folder
from personfacts.settings import available_cores

# spaCy refuses a text of over a million characters, and needs gigabytes well before that.
_PIECE = 100_000
_COMMAND = Path(sys.executable).with_name("personfacts")


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measured(*command: object) -> Cost:
    """The memory is that of the largest process."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def parse_share(model: Path, texts: list[str]) -> None:
    import spacy

    parser = spacy.load(model)
    for text in texts:
        parser(text)


def spacy_alone(model: Path, pages: Path) -> None:
    texts = [json.loads(line)["text"] for line in pages.read_text(encoding="utf-8").split("\n") if line]
    pieces = sorted((text[at : at + _PIECE] for text in texts for at in range(0, len(text), _PIECE)), key=len)
    cores = available_cores()
    with ProcessPoolExecutor(cores) as pool:
        list(pool.map(parse_share, [model] * cores, (pieces[core::cores] for core in range(cores))))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--corpus", default="weps2")
    options.add_argument("--data", type=Path)
    options.add_argument("--spacy-alone", nargs=2, type=Path, help=argparse.SUPPRESS)
    given = options.parse_args()
    if given.spacy_alone:
        return spacy_alone(*given.spacy_alone)
    model = load_parser(DEFAULT_PARSER, cache_folder()).path
    with tempfile.TemporaryDirectory() as scratch:
        out, page = Path(scratch, "out"), Path(scratch, "page.html")
        page.write_text("<p>Nora Halvick was born in Bergen in 1971. She works as a chemist at Fjord University.")
        one_page = (_COMMAND, "extract", page, "--name", "Nora Halvick", "--no-cache", "--out", out)
        corpus = (_COMMAND, "extract", given.corpus, *(("--data", given.data) if given.data else ()), "--out", out)
        measured(_COMMAND, "extract", "demo", "--no-cache", "--out", out)  # Fetches models and compiles kernels.
        costs = {"--help": measured(_COMMAND, "--help"), "extract, one page": measured(*one_page)}
        costs["extract, cold"] = measured(*corpus, "--no-cache")
        costs["spaCy alone"] = measured(sys.executable, __file__, "--spacy-alone", model, out / "pages.jsonl")
    print(f"| {given.corpus}, {available_cores()} cores | Wall s | CPU s | MB |\n|---|---|---|---|")
    for label, cost in costs.items():
        print(f"| {label} | {cost.wall:.1f} | {cost.cpu:.1f} | {cost.megabytes:.0f} |")
    ours, theirs = costs["extract, cold"], costs["spaCy alone"]
    print(f"\nspaCy alone takes {theirs.wall / ours.wall:.2f} times as long ({theirs.cpu / ours.cpu:.2f} in CPU time).")
    return None


if __name__ == "__main__":
    main()
