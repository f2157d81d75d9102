"""Feeds damaged input to the page analysis and to every reader, and reports what raises or hangs.

    python benchmarks/fuzz.py --minutes 60 --keep found/

A case is made from its target and seed alone, so `--only TARGET --seed N --cases 1` repeats it.
"""

import gzip
import io
import json
import random
import signal
import sys
import tarfile
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import count
from pathlib import Path

import harness

import mln
from nlp.downloads import ResourceError
from nlp.lexicon import Lexicon
from personfacts import locations
from personfacts.analysis import analyse
from personfacts.errors import UserError
from personfacts.inputs.corrections import read_corrections
from personfacts.inputs.names import read_names
from personfacts.inputs.sources import read_sources
from personfacts.inputs.suppression import Suppression
from personfacts.model import CleanPage, Fact, Page
from personfacts.outputs.records import to_line
from personfacts.pipeline import records_from
from personfacts.settings import Settings
from personfacts.steps import facts_of_groups, readable
from personfacts.weights import read_weights

SETTINGS = Settings(jobs=1, cache=None, threshold=0.02)
CPU_SECONDS_A_CASE = 30
ODD_TEXT = [
    *"\0\x1c\x85\xa0\xad\u0301\u200b\u200d\u2028\u202e\ufeff\uffff\r\n\t ",
    *"İıßǅﬁ²½♨∯王李😀𝔸ع'\"’.,;:-–()[]{}@/\\#%*+?|<>&=",
    *("&#0;", "&#xD800;", "&#x110000;", "&amp;", "&nbsp;", "<!--", "-->", "<![CDATA[", "<?xml encoding='utf-16'?>"),
    *(
        "<table>",
        "<tr>",
        "<td>",
        "</td>",
        "<th>",
        "<pre>",
        "<br>",
        "<h1>",
        "<title>",
        "<dl><dt>",
        "<dd>",
        "<b>",
        "</b>",
    ),
    *("<a href='mailto:'>", "<a href='http://['>", "<p class=vcard>", "<i itemprop=name>", "<meta charset=utf-7>"),
    *("<meta charset=shift_jis>", '<script type="application/ld+json">{"@type":"Person","name":"', '"}</script>'),
    *(" born ", " Dr. ", " Jr.", " and ", " of ", " he ", " née ", " Ph.D. ", " at ", " dot ", "[101, 102, 103, 104]"),
    *("31 February 0000", "99/99/9999", "+1 (202) 555-0100", "{a,b}@example.org", "http://", "9" * 30, "1e999", "nan"),
    *(" ^ ", " v ", " => ", " :- ", "!", "EXIST x ", "//", "/*", "@once ", "scope ", "define ", "include ", "count "),
]
ODD_NAMES = [
    "Cher",
    "J. K.",
    "Jr.",
    "-",
    ",",
    "O'Dea, Síle",
    "van der Berg",
    "王芳",
    "İpek Işık",
    "A (B) C*",
    "Иван Рощин",
]
PROGRAM = b"""person = {Ann, Bo}
Smokes(person)
Friends(person, person)
Age(person, int)
Job(person, kind!)
Old(p) :- Age(p, n) ^ n >= 60
// spread: a comment.
1.5 Friends(x, y) ^ Smokes(x) => Smokes(y)
-0.5 Old(x) v !Smokes(x) <=> Job(x, "a b")
0.1 EXIST y Friends(x, y) ^ Smokes(y)
!Friends(x, x).
"""
EVIDENCE = b'Friends(Ann, Bo)\nAge(Ann, 61)\n!Smokes(Bo)\n0.3 Smokes(Cy)\nJob(Cy, "a b")\n// note\n?Smokes(Ann)\n'
HTML = b"<title>Nora Halvick</title><p>Nora Halvick was born in Duluth.</p>"
ROWS = b'{"name": "Nora Halvick", "id": 1, "html": "<p>x</p>", "labels": {"award": ["a"]}}\n'
ROWS += b'{"id": "2", "path": "a.html"}\n'
RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + HTML
WARC = (
    b"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://example.org/\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n"
)
MHTML = (
    b'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n\n%s\n--b--\n'
)
TABLES: dict[str, tuple[Callable[[Path], object], bytes]] = {
    "names.csv": (read_names, b'name,id,affiliation\nNora Halvick,s1,Larkmoor\n"Calderbrook, Ines",s2,\n'),
    "list.txt": (lambda path: Suppression.read(path).mask(HTML.decode()), b"Nora Halvick\nCher\n"),
    "fixes.csv": (read_corrections, b"verdict,name,page,attribute,value,other\nwrong,A B,1,award,x,\nsame,A B,1,,,2\n"),
    "a.tsv": (read_weights, b"@format\t1\n@threshold\t0.3\n@name\tab\n@text\tr\tcd\nr\t1.5\tx\ty\n"),
    "city.txt": (lambda path: Lexicon.load(path.parent).match(["New", "York"]), b"# Cities\nNew York\nSt. Paul\n"),
}


class Hang(BaseException):
    pass


def damaged(data: bytes, rng: random.Random, extra: tuple[str, ...] = ()) -> bytes:
    for _ in range(rng.choice((1, 2, 4, 8, 30))):
        at = rng.randrange(len(data) + 1)
        end = at + rng.choice((0, 0, 1, 3, 20, 200))
        other = rng.randrange(len(data) + 1)
        odd = rng.choice([*ODD_TEXT, *extra * 8]).encode()
        choices = (odd, odd, odd, odd * rng.choice((3, 40, 1500)), b"", rng.randbytes(1), data[other : other + 60])
        data = data[:at] + rng.choice((*choices, data[at:end].upper(), data[at:end] * 30)) + data[end:]
    return data


@cache
def demo_pages() -> list[Page]:
    return [page for page in read_sources("demo") if isinstance(page, Page)]


def pages(rng: random.Random, scratch: Path) -> None:
    """Through the analysis and all three steps. Every span must hold its value."""
    made = []
    for number in range(12):
        page = rng.choice(demo_pages())
        name = rng.choice(ODD_NAMES) if rng.random() < 0.3 else page.name
        assert isinstance(page.content, bytes)
        content = damaged(page.content.replace(page.name.encode(), name.encode()), rng, (f" {name} ",))
        made.append(
            Page(rng.choice((name, name, name, "")), str(number), content, rng.choice(("html", "html", "text")))
        )
    made.append(Page("Nora Halvick", "s", title="Nora Halvick", snippet=damaged(HTML, rng).decode(errors="replace")))
    analysed = sorted(readable(analyse(made, SETTINGS)), key=lambda item: item.page.name)
    texts = {}
    for record in records_from(analysed, facts_of_groups([analysed], SETTINGS), SETTINGS):
        json.loads(to_line(record).encode())  # type: ignore[arg-type]
        if isinstance(record, CleanPage):
            texts[record.page] = record.text
        elif isinstance(record, Fact) and record.start is not None:
            assert texts[record.page][record.start : record.end] == record.value


def files(rng: random.Random, scratch: Path) -> None:
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("a.html"), HTML)
        archive.writestr(zipfile.ZipInfo(rng.choice(("rows.jsonl", "b.txt"))), ROWS, zipfile.ZIP_DEFLATED)
    with tarfile.open(fileobj=tarred, mode="w") as tar:
        member = tarfile.TarInfo("a.html")
        member.size = len(HTML)
        tar.addfile(member, io.BytesIO(HTML))
    samples = {
        "a.zip": zipped.getvalue(),
        "a.tar": tarred.getvalue()[:1200],
        "a.jsonl": ROWS,
        "a.warc": WARC % (len(RESPONSE), RESPONSE) * 2,
        "a.mhtml": MHTML % HTML,
        "a.html.gz": gzip.compress(HTML, mtime=0),
    }
    name = rng.choice(list(samples))
    content = damaged(samples[name], rng)
    (scratch / name).write_bytes(gzip.compress(content, mtime=0) if rng.random() < 0.2 else content)
    for item in read_sources(scratch / name, rng.choice((None, "Nora Halvick"))):
        f"{item.name} {item.id if isinstance(item, Page) else item.page}".encode()


def tables(rng: random.Random, scratch: Path) -> None:
    name = rng.choice(list(TABLES))
    read, sample = TABLES[name]
    (scratch / name).write_bytes(damaged(sample, rng))
    read(scratch / name)


def programs(rng: random.Random, scratch: Path) -> None:
    if rng.random() < 0.05:
        for path in locations.RULES.glob("*.mln"):
            (scratch / path.name).write_bytes(path.read_bytes())
        chosen = rng.choice(sorted(scratch.glob("*.mln")))
        chosen.write_bytes(damaged(chosen.read_bytes(), rng))
        mln.load(chosen)
        return
    in_program = rng.random() < 0.6
    (scratch / "a.mln").write_bytes(damaged(PROGRAM, rng) if in_program else PROGRAM)
    (scratch / "a.db").write_bytes(EVIDENCE if in_program else damaged(EVIDENCE, rng))
    program = mln.load(scratch / "a.mln")
    with mln.Database(program, mln.read_evidence(program, scratch / "a.db"), limit=100_000) as database:
        database.ground(["Smokes", "Job"])


TARGETS = {target.__name__: target for target in (pages, files, tables, programs)}


def run_case(target: str, seed: int, keep: Path | None, found: Counter[str]) -> None:
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_A_CASE)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            TARGETS[target](random.Random(seed), Path(scratch))
    except (UserError, mln.MlnError, ResourceError):
        pass
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic in compiled code is no `Exception`.
        frame = traceback.extract_tb(error.__traceback__)[-1 - isinstance(error, Hang)]
        place = f"{type(error).__name__} at {frame.filename}:{frame.lineno}"
        found[place] += 1
        if found[place] == 1:
            print(f"--only {target} --seed {seed}: {place}", flush=True)
            if keep:
                keep.mkdir(parents=True, exist_ok=True)
                (keep / f"{target}-{seed}.txt").write_text(traceback.format_exc(), errors="backslashreplace")
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def hang(*_: object) -> None:
    raise Hang


def main() -> int:
    parser = harness.options(__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--cases", type=int, default=sys.maxsize)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=TARGETS)
    parser.add_argument("--keep", type=Path, help="a folder for the tracebacks")
    options = parser.parse_args()
    signal.signal(signal.SIGPROF, hang)
    spent = dict.fromkeys([options.only] if options.only else TARGETS, 0.0)
    cases, found, started = Counter[str](), Counter[str](), time.monotonic()
    for seed in count(options.seed):
        if cases.total() >= options.cases or time.monotonic() - started > 60 * options.minutes:
            break
        # Pages get half of the time.
        target = min(spent, key=lambda name: spent[name] / (3 if name == "pages" else 1))
        before = time.process_time()
        run_case(target, seed, options.keep, found)
        spent[target] += time.process_time() - before
        cases[target] += 1
    wall, cpu = time.monotonic() - started, time.process_time()
    print(f"{dict(cases)} cases in {wall:.0f} s, {cpu:.0f} s of CPU time: {len(found)} kinds of failure")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
