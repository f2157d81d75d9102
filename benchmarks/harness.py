"""What the benchmarks share: their options, their data, and timing a whole process."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from personfacts.corpora.storage import locate
from personfacts.locations import cache_folder

PERSONFACTS = Path(sys.executable).with_name("personfacts")


class Cost(NamedTuple):
    """The CPU time is that of all processes, and the memory that of the largest."""

    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.1f} | {self.cpu:.1f} | {self.megabytes:,.0f}"


def options(description: str | None) -> argparse.ArgumentParser:
    """Every benchmark takes `--data`, so that `make bench` can pass it to any of them."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, help="a folder with the data's archives, or with them unpacked")
    return parser


def data_folder(data: Path | None, name: str, member: str) -> Path:
    """The folder that the archive of this name unpacks to, which is known by holding `member`."""
    if data is None:
        sys.exit(f"This benchmark needs {name}.tar.xz: pass its folder as --data, or DATA= to make.")
    manifest = {"folder": name, "title": name, "recognise_by": [member], "obtain": f"Put {name}.tar.xz in a folder."}
    return locate(manifest, data).resolve()


def measured(*command: object, **how: Any) -> Cost:
    """Ends the benchmark if the command fails. `how` is passed to Popen."""
    words, started = list(map(str, command)), time.perf_counter()
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        _, status, usage = os.wait4(subprocess.Popen(words, stdout=log, stderr=log, **how).pid, 0)
        wall = time.perf_counter() - started
        if status:
            log.seek(0)
            sys.exit(f"{shlex.join(words)} failed:\n{log.read()[-2000:]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def environment_with_empty_cache(folder: Path) -> dict[str, str]:
    """For a run that finds the models and nothing else."""
    folder.mkdir()
    for kept in ("models", "corpora"):
        (cache_folder() / kept).mkdir(parents=True, exist_ok=True)
        (folder / kept).symlink_to(cache_folder() / kept)
    return {**os.environ, "PERSONFACTS_CACHE": str(folder)}
