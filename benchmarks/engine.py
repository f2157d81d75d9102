"""Run `mln` beside the faster of Alchemy and Tuffy on each task, and print the tables of docs/engine-benchmark.md."""

import argparse
import compileall
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from engine_tasks import TASKS, Task

import mln

MLN = str(Path(sys.executable).with_name("mln"))
SLOW_PEER_SECONDS = 10
COPIES = 10
# The constants to rename so that copies of the evidence are independent of each other.
OWN_CONSTANTS = {"rc": r"(?<=wrote\()[^,]+|Paper\d+", "ie": r"\bB\d+"}


@dataclass(frozen=True)
class Usage:
    cpu: float
    wall: float
    megabytes: float


def measure(command: list[str], log: Path) -> Usage:
    """One whole process on one core."""
    core = {max(os.sched_getaffinity(0))}
    began = time.perf_counter()
    with log.open("w") as output:
        process = subprocess.Popen(
            command, stdout=output, stderr=output, cwd=log.parent, preexec_fn=lambda: os.sched_setaffinity(0, core)
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{shlex.join(command)} failed:\n{log.read_text()[-2000:]}")
    return Usage(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss / 1024)


def measure_mln(arguments: list[str], output: Path, repeats: int) -> Usage:
    """The median of several runs, after one that fills the kernel cache."""
    runs = [measure([MLN, *arguments, "-o", str(output)], output.with_suffix(".log")) for _ in range(repeats + 1)]
    return sorted(runs[1:], key=lambda usage: usage.cpu)[repeats // 2]


def server_seconds(data_folder: Path) -> float:
    """CPU time of the PostgreSQL server's finished connections."""
    time.sleep(0.5)  # for the server to reap the last of them
    server = (data_folder / "postmaster.pid").read_text().split()[0]
    fields = Path(f"/proc/{server}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def measure_peer(task: Task, options: argparse.Namespace, output: Path) -> Usage:
    record, log = output.with_suffix(".json"), output.with_suffix(".log")
    if not record.exists():
        arguments = task.peer_arguments(options.data, output)
        if task.peer == "alchemy":
            usage = measure([str(options.alchemy / arguments[0]), *arguments[1:]], log)
        else:
            classes = f"{options.tuffy / 'bin'}:{options.tuffy / 'lib' / '*'}"
            java = ["java", "-cp", classes, "tuffy.main.Main", "-conf", str(options.tuffy / "tuffy.conf")]
            before = server_seconds(options.postgres)
            usage = measure([*java, *arguments], log)
            usage = Usage(usage.cpu + server_seconds(options.postgres) - before, usage.wall, usage.megabytes)
        if not output.exists():
            raise SystemExit(f"{task.peer} wrote no answer for {task.name}:\n{log.read_text()[-2000:]}")
        record.write_text(json.dumps(asdict(usage)))
    return Usage(**json.loads(record.read_text()))


def scaling_rows(data: Path, work: Path, repeats: int) -> list[list[str]]:
    rows = []
    for task in TASKS:
        if task.data in OWN_CONSTANTS:
            text = task.evidence(data).read_text()
            larger = work / f"{task.data}-copies.db"
            with larger.open("w") as file:
                file.writelines(re.sub(OWN_CONSTANTS[task.data], rf"\g<0>x{copy}", text) for copy in range(COPIES))
            one, many = (
                measure_mln(task.mln_arguments(data, evidence), work / "scaling.out", repeats)
                for evidence in (task.evidence(data), larger)
            )
            rows.append([task.name, f"{one.cpu:.2f}", f"{many.cpu:.2f}", f"{many.cpu / one.cpu:.1f}"])
    return rows


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print()


def run(options: argparse.Namespace, work: Path) -> None:
    tasks = [task for task in TASKS if re.search(options.only or "", task.name, re.IGNORECASE)]
    # An installed package has its bytecode, as the peers have their binaries.
    compileall.compile_dir(Path(mln.__file__).parent, quiet=1)
    # All timing comes before any grounding here, since a child's peak memory starts from its parent's.
    measured = []
    for task in tasks:
        print(f"running {task.name}", file=sys.stderr)
        ours, theirs = work / f"{task.stem}-mln.out", work / f"{task.stem}-{task.peer}.out"
        own = measure_mln(task.mln_arguments(options.data), ours, options.repeats)
        measured.append((task, own, measure_peer(task, options, theirs), ours, theirs))
    scaling = [] if options.only else scaling_rows(options.data, work, options.repeats)

    import engine_quality

    rows = []
    for task, own, peer, ours, theirs in measured:
        measure_name, own_quality, peer_quality = engine_quality.compare(task, options.data, ours, theirs, work)
        times = [f"{peer.cpu:.2f}", f"{own.cpu:.2f}", f"{peer.cpu / own.cpu:.1f}"]
        memory = [f"{peer.megabytes:.0f}", f"{own.megabytes:.0f}"]
        rows.append([task.name, task.peer.title(), *times, *memory, measure_name, peer_quality, own_quality])
    columns = ["Peer s", "mln s", "Ratio", "Peer MB", "mln MB", "Quality", "Peer's", "mln's"]
    print_table(["Task", "Peer", *columns], rows)
    if slow := [(own, peer) for _, own, peer, _, _ in measured if peer.cpu > SLOW_PEER_SECONDS]:
        ratios = [peer.cpu / own.cpu for own, peer in slow]
        by_clock = statistics.geometric_mean(peer.wall / own.wall for own, peer in slow)
        print(
            f"On the {len(slow)} tasks where the peer needs over {SLOW_PEER_SECONDS} s, the least ratio is "
            f"{min(ratios):.1f} and the geometric mean {statistics.geometric_mean(ratios):.1f} "
            f"({by_clock:.1f} by the clock).\n"
        )
    if scaling:
        print_table(["Task", "Once, s", f"{COPIES} times the evidence, s", "Ratio"], scaling)


def main() -> None:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=path, required=True, help="the unpacked mln-benchmarks folder")
    add("--alchemy", type=path, required=True, help="the folder with Alchemy's infer and learnwts")
    add("--tuffy", type=path, required=True, help="the folder with Tuffy's bin/, lib/ and tuffy.conf")
    add("--postgres", type=path, required=True, help="the data folder of Tuffy's running server, to count its CPU")
    add("--keep", type=path, help="keep outputs here, and reuse the peers' runs and the references found here")
    add("--only", metavar="PATTERN", help="only the tasks whose names match")
    add("--repeats", type=int, default=5, help="runs of mln per task (%(default)s)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = options.keep or Path(temporary)
        work.mkdir(parents=True, exist_ok=True)
        run(options, work)


if __name__ == "__main__":
    main()
