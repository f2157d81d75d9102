"""How long input past each stated limit takes to be refused, and in how much memory."""

import bz2
import gzip
import io
import os
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import harness

MB = 1 << 20
PAGE = b"<p>Nora Halvick was born in Duluth.</p>"
ROW = b'{"name": "Nora Halvick", "id": "1", "text": '
SCHEMA = b"A(t)\nB(t)\nR(t, t)\n"


def zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def swelling_tar(compress: Callable[[bytes], bytes]) -> bytes:
    member = tarfile.TarInfo("a.html")
    member.size = 19 * MB
    return compress(member.tobuf() + b" " * member.size) * 100


def long_pdf() -> bytes:
    import pypdfium2

    document, saved = pypdfium2.PdfDocument.new(), io.BytesIO()
    for _ in range(2100):
        document.new_page(100, 100)
    document.save(saved)
    return saved.getvalue()


def inputs() -> Iterator[tuple[str, bytes]]:
    yield "size.html", PAGE + b" " * (100 * MB)
    yield "size.html.gz", gzip.compress(PAGE + b" " * (30 * MB)) * 100
    yield "tags.html", PAGE + b"<b>x</b>" * 600_000
    yield "lines.txt", b"Nora Halvick\n" * 1_100_000
    yield "nesting.html", PAGE + b"<div>" * 60_000
    yield "pages.pdf", long_pdf()
    yield "line.jsonl", ROW + b'"' + b"x" * (70 * MB) + b'"}'
    yield "blank-lines.jsonl", ROW + b'"x"}' + b"\n" * (5 * MB)
    yield "headers.warc", b"WARC/1.0\r\nWARC-Type: " + b"x" * (50 * MB)
    yield "table.csv", b"name\n" + b"Nora Halvick\n" * (17 * MB)
    yield "expansion.zip", zipped({f"{number}.html": b" " * (19 * MB) for number in range(16)})
    yield "expansion.tar.gz", swelling_tar(gzip.compress)
    yield "expansion.tar.bz2", swelling_tar(bz2.compress)
    yield "nesting.zip", zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.html": PAGE})})})})
    yield "characters.mln", SCHEMA + b'1 A("' + b"x" * (20 * MB) + b'")'
    yield "atoms.mln", SCHEMA + b"1 A(x)" + b" v A(x)" * 28_000
    yield "nesting.mln", SCHEMA + b"1 " + b"!" * 199_000 + b"A(x)"
    yield "literals.mln", SCHEMA + b"1 " + b"(A(x) <=> " * 30 + b"B(x)" + b")" * 30
    yield "range.mln", b"t = {1, ..., 2000000000}\n" + SCHEMA
    yield "groundings.mln", b"t = {1, ..., 100000}\n" + SCHEMA + b"1 A(x) ^ A(y) ^ A(z) => B(x)"
    yield "recursion.mln", SCHEMA + b"N(int)\nN(0).\nN(m) :- N(n) ^ m = n + 1\n1 N(n) => A(C)"


def write_inputs(folder: Path) -> list[str]:
    (folder / "page.html").write_bytes(PAGE)
    (folder / "empty.db").touch()
    return [name for name, content in inputs() if (folder / name).write_bytes(content)]


def command_for(name: str) -> list[str]:
    if name.endswith(".mln"):
        return ["mln", "infer", name, "-e", "empty.db", "-q", "A,B", "--quiet"]
    given = ["page.html", "--names", name] if name.endswith(".csv") else [name, "--name", "Nora Halvick"]
    return ["personfacts", "extract", *given, "--no-cache", "--out", f"out-{name}"]


def main() -> None:
    harness.options(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts from its parent's, so the parent must never hold the inputs.
        with ProcessPoolExecutor(1) as pool:
            names = pool.submit(write_inputs, Path(folder)).result()
        print(f"{'':18} {'clock':>6} {'CPU':>5} {'MB':>5}  (the memory is that of the largest process)")
        for name in names:
            program, *arguments = command_for(name)
            command, started = [Path(sys.executable).with_name(program), *arguments], time.monotonic()
            with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
                lines = [line.decode(errors="replace").strip() for line in run.stdout or ()]
                usage = os.wait4(run.pid, 0)[2]
            seconds, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
            said = lines[0 if program == "mln" else -1]
            print(f"{name:18} {seconds:6.1f} {cpu:5.1f} {usage.ru_maxrss / 1024:5.0f}  {said[:90]}", flush=True)


if __name__ == "__main__":
    main()
