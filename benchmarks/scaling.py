"""How time and memory grow with the number of pages, and how much a second Dask worker helps.

The input is the WePS-2 pages, copied under invented surnames so that every page and name is distinct. Each run is
the whole command on an empty cache. Memory is the peak of all its processes together.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import harness
import psutil

from nlp.models import DEFAULT_PARSER, load_parser
from personfacts.cache import digest
from personfacts.corpora import open_corpus
from personfacts.locations import cache_folder
from personfacts.model import Page

SYLLABLES = ("an", "el", "is", "or", "um", "by", "et", "ow", "in", "ar")


class Cost(NamedTuple):
    pages: int
    seconds: float
    cpu_seconds: float
    # Of the command's own process, which no further worker can take over.
    own_cpu_seconds: float
    megabytes: float
    cache_megabytes: float
    out_megabytes: float
    facts_digest: str

    def __str__(self) -> str:
        return (
            f"{self.pages:,} pages in {self.seconds:.1f} s, {self.megabytes:,.0f} MB. A page: "
            f"{1000 * self.cpu_seconds / self.pages:.1f} ms of CPU ({1000 * self.own_cpu_seconds / self.pages:.1f} in "
            f"the command itself), {1000 * self.cache_megabytes / self.pages:.0f} kB of cache, "
            f"{1000 * self.out_megabytes / self.pages:.0f} kB of results"
        )

    def for_100_million(self) -> str:
        times = 1e8 / self.pages
        return (
            f"100 million pages: {times * self.cpu_seconds / 3600:,.0f} core-hours "
            f"({times * self.own_cpu_seconds / 3600:,.0f} in the command itself), "
            f"{times * self.cache_megabytes / 1e6:.1f} TB of cache, "
            f"{times * self.out_megabytes / 1e6:.1f} TB of results"
        )


def write_copies(pages: list[Page], times: int, folder: Path) -> Path:
    folder.mkdir()
    with (folder / "pages.jsonl").open("w", encoding="utf-8") as rows:
        for copy in range(times):
            ending = "".join(SYLLABLES[int(digit)] for digit in str(copy))
            for number, page in enumerate(pages):
                assert isinstance(page.content, bytes)
                surname = re.escape(page.name.split()[-1].encode())
                content = re.sub(rb"(?i)\b%s\b" % surname, rb"\g<0>" + ending.encode(), page.content)
                path = f"{copy}-{number}.html"
                (folder / path).write_bytes(content + f"<p>Copy {path}</p>".encode())
                print(json.dumps({"name": page.name + ending, "id": page.id, "path": path}), file=rows)
    return folder / "pages.jsonl"


def measure(source: Path, *options: str) -> Cost:
    """Takes in every process under this one, and so those of a cluster that it started."""
    with tempfile.TemporaryDirectory() as scratch:
        cache, out = Path(scratch, "cache"), Path(scratch, "out")
        environment = harness.environment_with_empty_cache(cache)
        command = [harness.PERSONFACTS, "extract", source, "--out", out, *options]
        cpu = {process.pid: sum(process.cpu_times()[:2]) for process in psutil.Process().children(recursive=True)}
        earlier, started, peak = sum(cpu.values()), time.monotonic(), 0
        run = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        while run.poll() is None:
            memory = 0
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    cpu[process.pid] = sum(process.cpu_times()[:2])
                    memory += process.memory_info().rss
            peak = max(peak, memory)
            with suppress(subprocess.TimeoutExpired):
                run.wait(0.25)
        seconds = time.monotonic() - started
        if run.returncode:
            sys.exit("The run failed.")
        sizes = (sum(path.stat().st_size for path in folder.rglob("*")) / 1e6 for folder in (cache / "results", out))
        pages, facts = len(source.read_bytes().splitlines()), digest((out / "facts.jsonl").read_bytes())
        return Cost(pages, seconds, sum(cpu.values()) - earlier, cpu[run.pid], peak / 1e6, *sizes, facts)


def on_dask(source: Path, workers: int) -> Cost:
    from distributed import LocalCluster

    places = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=workers, threads_per_worker=1, **places) as cluster:
        return measure(source, "--scheduler", cluster.scheduler_address)


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--pages", type=int, help="use only so many of the WePS pages")
    parser.add_argument("--times", type=int, default=10, help="copies in the larger run")
    parser.add_argument("--dask-times", type=int, default=1, help="copies in the runs on Dask")
    parser.add_argument("--jobs", default="2")
    parser.add_argument("--only", choices=("growth", "dask"))
    options = parser.parse_args()
    load_parser(DEFAULT_PARSER, cache_folder())
    read = open_corpus("weps2:train", options.data).pages()
    pages = list(islice((page for page in read if isinstance(page, Page) and page.content), options.pages))
    with tempfile.TemporaryDirectory() as scratch:
        if options.only != "dask":
            small = measure(write_copies(pages, 1, Path(scratch, "small")), "--jobs", options.jobs)
            print(small, flush=True)
            large = measure(write_copies(pages, options.times, Path(scratch, "large")), "--jobs", options.jobs)
            print(large, large.for_100_million(), sep="\n")
            print(
                f"{options.times} times the pages: {large.seconds / small.seconds:.2f} times the time, "
                f"{large.cpu_seconds / small.cpu_seconds:.2f} times the CPU time, "
                f"{large.megabytes / small.megabytes:.2f} times the memory",
                flush=True,
            )
        if options.only != "growth":
            source = write_copies(pages, options.dask_times, Path(scratch, "dask"))
            local, one, two = measure(source, "--jobs", options.jobs), on_dask(source, 1), on_dask(source, 2)
            print(f"Local: {local}\nOne Dask worker: {one}\nTwo Dask workers: {two}")
            same = "the same" if local.facts_digest == one.facts_digest == two.facts_digest else "DIFFERENT"
            print(f"Two workers are {one.seconds / two.seconds:.2f} times as fast as one. The facts are {same}.")


if __name__ == "__main__":
    main()
