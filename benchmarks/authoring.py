"""Times the rule author's commands as they are used: whole processes, and `watch` from a save to its answer."""

import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import harness

COMMAND = str(harness.PERSONFACTS)
HEADER = 'include "candidates.mln"\ndefault @once\n// tried: an experiment.\n'
BODY = 'Candidate(d, e, "occupation", m, x) ^ Near(m) ^ Before(m, "{}", _) => Occupation(d, e, x)\n'
WORDS = ("a", "an", "as", "the", "is", "was", "former")
EDITS = {
    "a rule with a written weight": lambda word: "2.0 " + BODY.format(word),
    "a rule whose weight is fitted": BODY.format,
    "a template": lambda word: f'Closest(d, e, +a, m, x) ^ Cue(m, "{word}") ^ Link(m, +l) => Fact(d, e, +a, x)\n',
    "an Offer rule": lambda word: f'Offer(m, "occupation") :- Shape(m, "proper") ^ Before(m, "{word}", _)\n',
}


def timed(*arguments: str) -> tuple[float, float, str]:
    """Seconds on the clock and of CPU, and the output."""
    started, used = time.monotonic(), children_cpu()
    done = subprocess.run([COMMAND, *arguments], capture_output=True, text=True)
    if done.returncode and arguments[0] != "check":
        sys.exit(done.stderr)
    return time.monotonic() - started, children_cpu() - used, done.stdout


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_of(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def report(label: str, runs: list[tuple]) -> None:
    clock, cpu = [run[0] for run in runs], [run[1] for run in runs]
    print(f"{label:52} {median(clock):6.2f} {max(clock):6.2f} {median(cpu):6.2f} {max(cpu):6.2f}", flush=True)


def time_watch(source: str, rules: Path, options: list[str], repeats: int) -> None:
    started = time.monotonic()
    with subprocess.Popen([COMMAND, "watch", source, *options], stdout=subprocess.PIPE, text=True) as watch:

        def wait_for(pattern: str) -> None:
            if not any(re.match(pattern, line) for line in watch.stdout or ()):
                sys.exit("watch stopped")

        try:
            wait_for("Watching")
            report("watch, until it is ready", [(time.monotonic() - started, cpu_of(watch.pid))])
            for label, edit in EDITS.items():
                runs = []
                for word in WORDS[:repeats]:
                    time.sleep(2)  # The checks that follow a diff must not count towards the next.
                    started, used = time.monotonic(), cpu_of(watch.pid)
                    (rules / "tried.mln").write_text(HEADER + edit(word))
                    wait_for(r"[\d.]+ s$")
                    runs.append((time.monotonic() - started, cpu_of(watch.pid) - used))
                report(f"watch, saving {label}", runs)
        finally:
            watch.send_signal(signal.SIGINT)
    (rules / "tried.mln").unlink()


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--source", default="weps2")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    # An installed package has its bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        rules, out = Path(folder, "rules"), str(Path(folder, "out"))
        options = ["--rules", str(rules), *(["--data", str(given.data)] if given.data else [])]
        timed("init", str(rules))
        timed("check", "--rules", str(rules))
        print(f"{'seconds':52} {'clock':>6} {'most':>6} {'CPU':>6} {'most':>6}")
        for flag in ("--no-examples", "--examples"):
            report(f"check {flag}", [timed("check", "--rules", str(rules), flag) for _ in range(given.repeats)])
        report("extract --no-cache", [timed("extract", given.source, "--no-cache", "--out", out, *options)])
        listing = timed("why-not", given.source, "--all", *options)[2]
        missed = re.findall(r'^ +[\d.]+ +(\w+) "(.+)" +(.+), page (\S+)$', listing, re.MULTILINE)
        # Missed candidates of several names, since the time goes with the size of a name's pages.
        asked = {name: [value, "--name", name, "--page", page, "--attribute", a] for a, value, name, page in missed}
        asked = dict(list(asked.items())[:: max(len(asked) // (2 * given.repeats), 1)])
        timed("extract", given.source, "--out", out, *options)
        for command in ("explain", "why-not"):
            for label, source in (("the source", given.source), ("a run", out)):
                report(f"{command}, on {label}", [timed(command, source, *own, *options) for own in asked.values()])
        time_watch(given.source, rules, options, given.repeats)


if __name__ == "__main__":
    main()
