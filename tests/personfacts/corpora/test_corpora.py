import io
import json
import tarfile
import zipfile

import pytest

from nlp.layout import read_layout
from personfacts import locations
from personfacts.corpora import open_corpus
from personfacts.corpora.weps_files import ATTRIBUTES
from personfacts.errors import UserError
from personfacts.scoring.attributes import score_attributes

pytestmark = pytest.mark.usefixtures("empty_cache")

TRAINING_PAGES = {f"Nora_Halvick/raw/00{rank}/index.html": f"<p>page {rank}</p>" for rank in range(3)}
WEPS = {
    "weps-1/training/description_files/Nora_Halvick.xml": (
        '<corpus><doc rank="0" title="a snippet" url="https://example.org/"><snippet>a title</snippet></doc></corpus>'
    ),
    "weps-1/training/truth_files/Nora_Halvick.clust.xml": (
        '<clustering><entity><doc rank="0"/><doc rank="001"/></entity>'
        '<discarded><doc rank="2"/></discarded></clustering>'
    ),
    "weps-2/attribute_extraction/training/Nora_Halvick.txt": "000\tDate of birth\t1974\t \r\n0\tWork\tIce\r\n",
    "weps-2/attribute_extraction/training/excluded fileID/Nora_Halvick.txt": "1\tno value\r\n2\tNo Name\tx\r\n",
    "weps-2/clustering/test/metadata/KWAME_OSTERLEY.xml": (
        '<corpus><doc rank="1" title="t"><snippet>s</snippet></doc><doc rank="2" inWepsCorpus="no"/></corpus>'
    ),
}


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())


def tar_of(files, top):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for path, text in files.items():
            info = tarfile.TarInfo(f"{top}/{path}")
            info.size = len(text.encode())
            tar.addfile(info, io.BytesIO(text.encode()))
    return buffer.getvalue()


@pytest.fixture
def files():
    return WEPS | {f"weps-1/training/web_pages/{path}": text for path, text in TRAINING_PAGES.items()}


@pytest.fixture
def local_manifests(tmp_path, monkeypatch, site):
    """The shipped manifests, pointed at the loopback server."""
    texts = {file.name: file.read_text() for file in locations.CORPORA.glob("*.toml")}
    write(tmp_path / "manifests", {name: text.replace("https://", f"{site.url}/") for name, text in texts.items()})
    monkeypatch.setattr(locations, "CORPORA", tmp_path / "manifests")
    return [line.split('"')[1][7:] for line in texts["weps1.toml"].splitlines() if line.startswith("url")]


def test_weps_pages_labels_and_clusters(tmp_path, files):
    write(tmp_path / "weps", files)
    corpus = open_corpus("weps2", tmp_path)
    first, no_value, excluded = corpus.pages()
    assert (first.name, first.id, first.title, first.snippet) == ("Nora Halvick", "0", "a title", "a snippet")
    assert first.labels == dict.fromkeys(ATTRIBUTES, ()) | {"dateofbirth": ("1974",)}
    assert no_value.labels == dict.fromkeys(ATTRIBUTES, ())
    assert (excluded.labels, first.person) == (None, None)
    assert corpus.clusters()["Nora Halvick"].pages == {"0", "1"}
    assert "weps2:test is left out" in corpus.notes[1]


def test_a_split_without_pages_runs_on_snippets_and_says_so(tmp_path, files):
    write(tmp_path, files)
    corpus = open_corpus("weps2:test", tmp_path)
    assert [(page.name, page.content, page.snippet) for page in corpus.pages()] == [("Kwame Osterley", None, "s")]
    assert "snippets only" in corpus.notes[0]


@pytest.mark.parametrize("top", ["", "web_pages/", "a/b/"])
def test_test_pages_are_read_from_their_zip(tmp_path, files, top):
    write(tmp_path, files)
    with zipfile.ZipFile(tmp_path / "weps-2/clustering/test/web_pages.zip", "w") as archive:
        archive.writestr(f"{top}KWAME_OSTERLEY/001.txt", "words")
    corpus = open_corpus("weps2", tmp_path)
    assert list(corpus.splits) == ["train", "test"]
    assert [(page.id, page.content, page.format) for page in corpus.pages("Kwame Osterley")] == [
        ("1", b"words", "text")
    ]


def test_an_archive_is_unpacked_once(tmp_path, files, empty_cache):
    (tmp_path / "weps.tar.gz").write_bytes(tar_of(files, "weps"))
    assert open_corpus("weps2", tmp_path).names == open_corpus("weps1", tmp_path).names == ["Nora Halvick"]
    assert len(list((empty_cache / "corpora").iterdir())) == 1


def test_an_archive_cannot_write_outside_its_folder(tmp_path, empty_cache):
    (tmp_path / "weps.tar.gz").write_bytes(tar_of({"escaped": "x"}, "../../.."))
    with pytest.raises(UserError, match="outside its folder"):
        open_corpus("weps2", tmp_path)
    assert not list(tmp_path.rglob("escaped"))


def test_download_joins_the_sources_and_is_cached(site, local_manifests):
    site.routes[local_manifests[0]] = (302, {"Location": "/moved"}, b"")
    site.routes["/moved"] = tar_of(WEPS, "weps-abc")
    site.routes[local_manifests[1]] = tar_of(TRAINING_PAGES, "process-abc/web_pages")
    assert len(list(open_corpus("weps2").pages())) == 3
    site.requests.clear()
    assert open_corpus("weps1").names == ["Nora Halvick"]
    assert not site.requests


@pytest.mark.parametrize("reply", [(404, {}, b""), b"<p>Sign in to use this network</p>", lambda request: None])
def test_a_failed_download_says_what_to_do_and_leaves_nothing(site, local_manifests, empty_cache, reply):
    site.routes[local_manifests[0]] = reply
    with pytest.raises(UserError, match=r"(?s)Download .*DIR/weps/weps-1/training/web_pages/.*--data DIR"):
        open_corpus("weps2")
    assert not list((empty_cache / "corpora").iterdir())


@pytest.mark.parametrize(
    ("source", "message"),
    [("weps9", "The corpora are demo"), ("weps2:dev", "It has train, test"), ("weps2", "holds neither")],
)
def test_mistakes_are_explained(tmp_path, source, message):
    with pytest.raises(UserError, match=message):
        open_corpus(source, tmp_path)


def test_wikipedia_labels_never_reach_the_page(tmp_path):
    paragraph = (
        'In <a href="/Y">1931</a> he was born, in <a href="/Y" title="t" relation="birth_year">1931</a>, and '
        '<i relation="opus">built</i> in <a relation="visited">York</a>.'
    )
    write(tmp_path, {"wikipedia.train": f"url=http://example.org/wiki/Tobias_Wrenfield_(architect)\n{paragraph}\n"})
    corpus = open_corpus("wikipedia", tmp_path)
    [page] = corpus.pages()
    assert (page.name, page.labels["dateofbirth"], page.labels["award"]) == ("Tobias Wrenfield", ("1931",), ())
    assert "relation" not in page.content
    assert [link[2:] for link in corpus.links()] == [("1931", 0, None), ("1931", 1, "dateofbirth"), ("York", 0, None)]


def test_scholars(tmp_path):
    snippets = ["mail n@example.org or office@example.org.", "she studies ice"]
    rows = [
        {"id": "a", "name": "N H", "snippets": snippets, "gender": "female", "email": ["N@example.org "]},
        {"id": "b", "name": "N H", "snippets": ["cello"], "gender": None},
    ]
    write(tmp_path, {"dev.jsonl": "\n".join(map(json.dumps, rows))})
    assert [(page.person, page.labels) for page in open_corpus("scholars", tmp_path).pages()] == [
        ("a", {"gender": ("female",), "email": ("n@example.org",)}),
        ("a", {"gender": ("female",)}),
        ("b", None),
    ]


def test_demo_labels_are_on_their_pages_and_cover_every_attribute():
    corpus = open_corpus("demo")
    for page in corpus.pages():
        text = " ".join(read_layout(page.content, True).text.split())
        assert [value for values in page.labels.values() for value in values if value not in text] == []
        assert page.id in corpus.clusters()[page.name].pages
    expected = score_attributes(corpus.gold(), []).by_attribute
    assert {attribute for attribute, counts in expected.items() if counts.missed} == set(ATTRIBUTES)


def test_the_real_weps_data(shared_data):
    corpus = open_corpus("weps2", shared_data("weps"))
    assert sum(1 for _ in corpus.pages()) >= 1188
    assert "George Clinton" in set(corpus.names) - set(corpus.clusters())
