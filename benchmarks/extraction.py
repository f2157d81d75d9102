"""Times a cold `personfacts extract` beside spaCy alone parsing the same pages' text on the same cores."""

import argparse
import json
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

from harness import PERSONFACTS, environment_with_empty_cache, measured, options

from nlp.errors import UnreadablePage
from nlp.models import DEFAULT_PARSER, load_parser
from nlp.names import PersonName
from nlp.reading.selection import select_passages
from personfacts.analysis import layout_of
from personfacts.inputs.sources import read_sources
from personfacts.locations import cache_folder
from personfacts.model import Page
from personfacts.settings import available_cores

# spaCy refuses a text of over a million characters, and needs gigabytes well before that.
_PIECE = 100_000


def parse_share(texts: list[str]) -> None:
    import spacy

    parser = spacy.load(next((cache_folder() / "models").glob(f"{DEFAULT_PARSER}-*/config.cfg")).parent)
    for text in texts:
        parser(text)


def texts_of(pages: Path) -> list[str]:
    return [json.loads(line)["text"] for line in pages.read_text(encoding="utf-8").split("\n") if line]


def spacy_alone(pages: Path) -> None:
    pieces = sorted((text[at : at + _PIECE] for text in texts_of(pages) for at in range(0, len(text), _PIECE)), key=len)
    cores = available_cores()
    with ProcessPoolExecutor(cores) as pool:
        list(pool.map(parse_share, (pieces[core::cores] for core in range(cores))))


def parser_alone(corpus: str, data: Path | None) -> tuple[int, float]:
    """The words of the distinct sentences that `extract` parses, and the CPU seconds that its parser needs for them."""
    sentences: set[str] = set()
    for page in read_sources(corpus, data=data):
        with suppress(UnreadablePage):
            if isinstance(page, Page) and page.format != "pdf":
                layout = layout_of(page)
                passages = select_passages(layout, PersonName.parse(page.name))
                sentences.update(layout.text[start:end] for start, end, parse in passages if parse)
    parser, started = load_parser(DEFAULT_PARSER, cache_folder()), time.process_time()
    for _ in parser.pipe(sorted(sentences), batch_size=64):
        pass
    return sum(len(sentence.split()) for sentence in sentences), time.process_time() - started


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--corpus", default="weps2")
    parser.add_argument("--spacy-alone", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.spacy_alone:
        spacy_alone(given.spacy_alone)
        return
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        measured(PERSONFACTS, "extract", "demo", "--no-cache", "--out", out)  # Fetches models and compiles kernels.
        next(iter(read_sources(given.corpus, data=given.data)))  # Unpacks or downloads the corpus.
        command = (PERSONFACTS, "extract", given.corpus, *(("--data", given.data) if given.data else ()), "--out", out)
        environment = environment_with_empty_cache(Path(scratch, "cache"))
        cold, cached = (measured(*command, env=environment) for _ in range(2))
        alone = measured(sys.executable, __file__, "--spacy-alone", out / "pages.jsonl")
        words = sum(len(text.split()) for text in texts_of(out / "pages.jsonl"))
    print(f"| {given.corpus}, {available_cores()} cores | Seconds | CPU s | MB |\n|---|---|---|---|")
    print(f"| spaCy alone | {alone} |\n| `extract`, cold | {cold} |\n| `extract`, cached | {cached} |")
    print(f"\nspaCy alone takes {alone.wall / cold.wall:.2f} times as long ({alone.cpu / cold.cpu:.2f} in CPU time).")
    parsed, seconds = parser_alone(given.corpus, given.data)
    print(f"spaCy parses {parsed:,} of {words:,} words in {seconds:.1f} CPU s: {seconds / cold.cpu:.0%} of the run.")


if __name__ == "__main__":
    main()
