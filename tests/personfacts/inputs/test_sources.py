import bz2
import gzip
import io
import json
import lzma
import sys
import tarfile
import zipfile
from contextlib import suppress

import fsspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from personfacts.errors import UserError
from personfacts.inputs import limits
from personfacts.inputs.pdf import as_text
from personfacts.inputs.sources import read_sources
from personfacts.model import Page, Skipped
from personfacts.outputs.folder import OutputFolder

HTML = b"<p>Nora Halvick is a cellist.</p>"
ROW = {"name": "Inés Calderbrook", "id": 7, "text": "A partner.", "labels": {"Web site": [], "award": "X", "fax": None}}


def outcomes(*sources, **options):
    return {
        getattr(item, "id", None) or item.page: item.reason if isinstance(item, Skipped) else item.format
        for item in read_sources(sources, **options)
    }


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder / path


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for path, content in files.items():
            info = tarfile.TarInfo(path)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def warc(responses, compress=False):
    buffer = io.BytesIO()
    writer = WARCWriter(buffer, gzip=compress)
    for path, status, content_type, body in responses:
        headers = StatusAndHeaders(status, [("Content-Type", content_type)], protocol="HTTP/1.1")
        url = f"https://example.org/{path}"
        writer.write_record(
            writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=headers)
        )
    return buffer.getvalue()


def pdf(text):
    stream = f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET"
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R"
        "/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(stream)}>>stream\n{stream}\nendstream endobj\ntrailer<</Root 1 0 R>>"
    ).encode()


FILES = {
    "A.HTM": HTML,
    "A_files/frame.html": HTML,
    "b/notes.TXT": b"words",
    "b/people.php": HTML,
    "c.html": pdf("a PDF in disguise"),
    "d.html.gz": gzip.compress(HTML),
    "e.docx": zipped({"x": b""}),
    "f.png": b"\x89PNG\0\0",
    "g.zip": zipped({"inner.html": HTML}),
    ".DS_Store": b"\0",
}
READ = {
    "A_files": "the frames and images of a saved page: give this folder as a source to read them",
    "A.HTM": "html",
    "b/notes.TXT": "text",
    "b/people.php": "html",
    "c.html": "pdf",
    "d.html.gz": "html",
    "e.docx": ".docx files are not read: save it as HTML, text or PDF",
    "f.png": "not HTML, text or PDF",
    "g.zip/inner.html": "html",
}
PACKERS = {
    "zip": zipped,
    "tar": tarred,
    "tgz": lambda files: gzip.compress(tarred(files)),
    "tar.bz2": lambda files: bz2.compress(tarred(files)),
    "tar.xz": lambda files: lzma.compress(tarred(files)),
}


def test_folder(tmp_path):
    write(tmp_path, FILES)
    assert outcomes(tmp_path) == outcomes(f"{tmp_path}/") == READ


@pytest.mark.parametrize("suffix", PACKERS)
def test_an_archive_reads_as_its_folder(tmp_path, suffix):
    assert outcomes(write(tmp_path, {f"pages.{suffix}": PACKERS[suffix](FILES)})) == READ


def test_fsspec_folder(tmp_path):
    fsspec.filesystem("memory").pipe({f"/{tmp_path.name}/{path}": content for path, content in FILES.items()})
    assert outcomes(f"memory://{tmp_path.name}") == READ


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (HTML, {"stdin": "html"}),
        (b"x", {"stdin": "text"}),
        (json.dumps(ROW).encode(), {"7": "text"}),
        (zipped(FILES), READ),
    ],
    ids=["html", "text", "rows", "zip"],
)
def test_standard_input(monkeypatch, content, expected):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert outcomes("-") == expected


def test_earlier_results_and_links_to_folders_are_not_read(tmp_path):
    write(tmp_path, {"a.html": HTML})
    (tmp_path / "loop").symlink_to(tmp_path)
    with OutputFolder(tmp_path / "out") as folder:
        folder.path("report.html").write_bytes(HTML)
    assert outcomes(tmp_path) == {"a.html": "html", "loop": "not a regular file: links to folders are not followed"}


def test_ids_stay_unique_across_sources(tmp_path):
    write(tmp_path, {f"{folder}/index.html": HTML for folder in "abc"})
    assert list(outcomes(*(tmp_path / folder for folder in "abca"))) == ["index.html", "index.html~2", "index.html~3"]


def test_a_mistyped_source_fails_before_any_page_is_read():
    with pytest.raises(UserError, match="no file, folder or corpus called 'wesp2'"):
        read_sources(["demo", "wesp2"])


def test_name_picks_from_named_pages():
    assert {page.name for page in read_sources("demo", "nora  halvick")} == {"nora halvick"}
    with pytest.raises(UserError, match="None of the pages"):
        outcomes("demo", name="Nobody")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines(tmp_path, encoding):
    file = write(tmp_path, {"p.JSONL": f"\r\n{json.dumps(ROW, ensure_ascii=False)}\r\n\r\n".encode(encoding)})
    labels = {"website": (), "award": ("X",)}
    assert list(read_sources(file)) == [Page("Inés Calderbrook", "7", "A partner.", "text", labels=labels)]


@pytest.mark.parametrize("packed", [False, True])
def test_pages_that_rows_point_to_are_read_once(tmp_path, packed):
    rows = [{"id": "1", "path": "a\\1.html"}, {"id": "2", "path": "gone.html"}, {"id": "3", "snippet": "s"}]
    files = {"a/1.html": HTML, "rows.jsonl": "\n".join(map(json.dumps, rows)).encode()}
    write(tmp_path, {"p.zip": zipped(files)} if packed else files)
    assert outcomes(tmp_path, name="N") == {"1": "html", "2": "there is no file gone.html", "3": "html"}


def test_rows_in_an_archive_cannot_read_outside_it(tmp_path):
    private = write(tmp_path, {"private.txt": b"x"})
    archive = write(tmp_path, {"p.zip": zipped({"r.jsonl": json.dumps({"id": "1", "path": str(private)})})})
    assert outcomes(archive, name="N") == {"1": "its path leads outside the archive"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"name": "N", "id": "2"', "not JSON Lines"),
        (b'{"name": "N"}', '"id" is missing'),
        (b'{"name": "N", "id": "1"}', "the id '1' is used twice"),
        (b'{"name": "In\xe9s", "id": "2"}', "the line is not UTF-8"),
        (b'{"name": ["N"], "id": "2"}', '"name" must be text'),
        (b'{"name": "N", "id": "2", "version": 2}', "this release reads version 1"),
        (b"[" * 100_000, "the JSON is nested too deeply"),
    ],
    ids=range(7),
)
def test_a_bad_row_is_named(tmp_path, line, message):
    with pytest.raises(UserError, match=f"p.jsonl:2: {message}"):
        outcomes(write(tmp_path, {"p.jsonl": b'{"name": "N", "id": "1", "text": "x"}\n' + line}))


@pytest.mark.parametrize("compress", [False, True])
def test_warc(tmp_path, compress):
    responses = [
        ("a", "200 OK", "text/html; charset=koi8-r", "Нора".encode("koi8-r")),
        ("logo", "200 OK", "image/png", b"x"),
        ("b", "404 Not Found", "text/html", HTML),
    ]
    assert list(read_sources(write(tmp_path, {"crawl": warc(responses, compress)}), "N")) == [
        Page("N", "https://example.org/a", "Нора", url="https://example.org/a"),
        Skipped("N", "https://example.org/b", "the server answered HTTP 404"),
    ]


def test_a_warc_cut_short_lists_its_last_page(tmp_path):
    file = write(tmp_path, {"c.warc": warc([("a", "200 OK", "text/html", HTML)])[:-15]})
    assert "ends in the middle" in outcomes(file)["https://example.org/a"]


def test_a_wrong_length_in_a_warc_is_listed_and_prints_nothing_of_the_page(tmp_path, capsys):
    crawl = warc([("a", "200 OK", "text/html", HTML), ("b", "200 OK", "text/html", HTML)])
    found = outcomes(write(tmp_path, {"c.warc": crawl.replace(HTML, HTML + b"born in Duluth", 1)}))
    assert "wrong length" in found["https://example.org/a"]
    assert found["https://example.org/b"] == "html"
    assert capsys.readouterr().err == ""


def test_an_absurd_length_in_a_warc_is_no_crash(tmp_path):
    crawl = b"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://example.org/\r\nContent-Length: "
    crawl += b"9" * 30 + b"\r\n\r\nHTTP/1.1 200 OK\r\n\r\n" + HTML
    with pytest.raises(UserError, match="damaged"):
        outcomes(write(tmp_path, {"c.warc": crawl}))


def test_mhtml(tmp_path):
    saved = (
        b"Content-Type: multipart/related; boundary=b\r\n\r\n--b\r\nContent-Type: text/html; charset=utf-8\r\n"
        b"Content-Transfer-Encoding: quoted-printable\r\nContent-Location: https://example.org/\r\n\r\nIn=C3=A9s\r\n--b--"
    )
    [page] = read_sources(write(tmp_path, {"a.mht": saved}))
    assert (page.content, page.url) == ("Inés", "https://example.org/")


def test_pdf():
    assert as_text(Page("N", "1", pdf("Nora Halvick"), "pdf")) == Page("N", "1", "Nora Halvick", "text")
    assert "OCR" in as_text(Page("N", "1", pdf(""), "pdf")).reason
    assert as_text(Page("N", "1", b"%PDF-junk", "pdf")).reason == "the PDF is damaged"


def test_a_damaged_archive_is_an_error_alone_and_is_listed_in_a_folder(tmp_path):
    archive = write(tmp_path, {"a.html": HTML, "b.zip": zipped(FILES)[:200]})
    assert "damaged" in outcomes(tmp_path)["b.zip"]
    with pytest.raises(UserError, match="damaged"):
        outcomes(archive)


def test_limits_on_page_size_and_nesting(tmp_path):
    nested = HTML
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        nested = zipped({"a": nested})
    write(tmp_path, {"big.html.gz": gzip.compress(b" " * (limits.PAGE_BYTES + 1), 1), "n.zip": nested})
    assert outcomes(tmp_path) == {
        "big.html.gz": "larger than the limit of 20 MB a page",
        "n.zip/a/a/a": "archives are nested deeper than the limit of 3",
    }


@pytest.mark.parametrize("suffix", ["zip", "tgz", "tar.xz"])
@pytest.mark.parametrize("nested", [False, True])
def test_limit_on_expansion(tmp_path, monkeypatch, suffix, nested):
    monkeypatch.setattr(limits, "ARCHIVE_ALLOWANCE", limits.MB)
    bomb = PACKERS[suffix]({"a.txt": b" " * 3 * limits.MB})
    with pytest.raises(UserError, match="expands to over 200 times"):
        outcomes(write(tmp_path, {"bomb": zipped({"inner": bomb}) if nested else bomb}))


SAMPLES = [
    *(pack(FILES) for pack in PACKERS.values()),
    warc([("a", "200 OK", "text/html", HTML)]),
    json.dumps(ROW).encode(),
]


@settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.integers(0, len(SAMPLES) - 1), st.lists(st.tuples(st.integers(0, 20_000), st.integers(0, 255)), max_size=4))
def test_corrupt_files_give_pages_or_a_message(tmp_path, sample, changes):
    content = bytearray(SAMPLES[sample])
    for at, byte in changes:
        content[at % len(content)] = byte
    with suppress(UserError):
        assert all(isinstance(item, Page | Skipped) for item in read_sources(write(tmp_path, {"x": content})))


def test_a_zip_member_without_a_name_is_passed_over(tmp_path):
    archive = zipped({"?.html": HTML, "a.html": HTML}).replace(b"?.html", b"\0.html")
    assert outcomes(write(tmp_path, {"p.zip": archive})) == {"a.html": "html"}


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("a.jsonl", b"\n" * 200_000, "blank lines in a row"),
        ("a.warc", b"WARC/1.0\r\nWARC-Type: " + b"x" * 2 * limits.MB, "headers larger than the limit"),
        ("a.warc.gz", warc([(str(i), "200 OK", "text/html", HTML) for i in range(99)], True)[:-200], "cut short"),
    ],
    ids=range(3),
)
def test_endless_or_unfinished_streams_are_refused(tmp_path, file, content, message):
    with pytest.raises(UserError, match=message):
        outcomes(write(tmp_path, {file: content}))


def test_a_page_is_recognised_wherever_its_first_bytes_end(tmp_path):
    content = b"<html>".ljust(2048 - len("<meta")) + b'<meta name="a"><p>Nora Halvick</p>'
    (tmp_path / "a.html").write_bytes(content)
    assert [page.content for page in read_sources(tmp_path, "Nora Halvick")] == [content]


def test_decomposed_accents_give_the_same_name_and_labels(tmp_path):
    row = '{"name": "Ine\u0301s Roy", "id": "1", "text": "x", "labels": {"birthplace": ["Leo\u0301n"]}}'
    (tmp_path / "a.jsonl").write_text(row, encoding="utf-8")
    for name in (None, "Inés Roy", "Ine\u0301s Roy"):
        [page] = read_sources(tmp_path / "a.jsonl", name)
        assert (page.name, page.labels) == ("Inés Roy", {"birthplace": ("León",)})


def test_a_json_array_is_named_as_the_cause(tmp_path):
    (tmp_path / "a.json").write_text('[\n{"name": "Nora Halvick", "id": "1", "text": "x"}\n]')
    with pytest.raises(UserError, match="JSON array"):
        list(read_sources(tmp_path / "a.json"))


def test_a_name_without_quotes_gets_a_hint():
    with pytest.raises(UserError, match="put the name in quotes"):
        read_sources("Halvick", "Nora")
    with pytest.raises(UserError, match=r"'gone.html'. The corpora"):
        read_sources("gone.html", "Nora Halvick")
