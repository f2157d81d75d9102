import json

import pytest
from typer.testing import CliRunner

from personfacts.cli import app
from personfacts.errors import UserError
from personfacts.model import Page
from personfacts.search import index as index_module
from personfacts.search.index import PageIndex
from personfacts.search.queries import Query

NAME = "Inés Varnack"
FILLER = "<p>The glaciers of the northern coast move slowly towards the sea.</p>" * 30
PAGES = {
    "home": f"<title>Home</title><h1>Ines K. Varnack</h1>She received her degree.{FILLER}ivarnack@example.org{FILLER}",
    "staff": "<p>Varnack, Inés. Larkmoor College. Ask the porter.",
    "other": f"<p>Robert Varnack sold his farm. Email: rv@example.org{FILLER}Inés Quill",
}


def pages(**changes):
    return [Page("", key, html) for key, html in (PAGES | changes).items() if html is not None]


def search(*queries, limit=10):
    with PageIndex(None) as index:
        index.update(pages())
        return {result.url: result for result in index.search(queries, limit)}


def test_pages_match_by_the_whole_name_in_any_order_or_spelling():
    assert set(search(Query(NAME))) == {"home", "staff"}


def test_one_snippet_has_the_passages_of_all_queries():
    home = search(Query(NAME, ("her", "his")), Query(NAME, ("email", "mail")))["home"]
    assert home.title == "Home"
    assert "She received her degree." in home.snippet
    assert " ivarnack@example.org " in home.snippet
    assert len(home.snippet) < 800


def test_the_affiliation_ranks_pages_and_shuts_none_out():
    query = Query(NAME, affiliation="Larkmoor College")
    assert list(search(query, limit=1)) == ["staff"]
    assert len(search(query)) == 2


@pytest.mark.parametrize("name", ['Ines" OR "Robert', "NEAR(* ^a:", "- '", "明"])
def test_a_name_is_never_query_syntax(name):
    assert not search(Query(name, ('"', "a*"), 'x") OR ('))


def test_a_kept_index_reads_only_changes_and_forgets_what_is_gone(tmp_path, monkeypatch):
    with PageIndex(tmp_path / "index") as index:
        assert [item.page for item in index.update(pages(empty=""))] == ["empty"]
    read, layout_of = [], index_module.layout_of
    monkeypatch.setattr(index_module, "layout_of", lambda page: read.append(page.id) or layout_of(page))
    with PageIndex(tmp_path / "index") as index:
        index.update(pages(staff=None, other="Inés Varnack bought it."))
        assert {result.url for result in index.search([Query(NAME)], 10)} == {"home", "other"}
    assert read == ["other"]


def run(*arguments):
    return CliRunner().invoke(app, ["search", *map(str, arguments)], catch_exceptions=False)


def test_the_command_profiles_the_snippets(tmp_path):
    (tmp_path / "pages").mkdir()
    for key, html in PAGES.items():
        (tmp_path / "pages" / f"{key}.html").write_text(html, encoding="utf-8")
    options = [tmp_path / "pages", "--out", tmp_path / "out", "--no-cache", "--jobs", 1]
    run(NAME, *options)
    facts = map(json.loads, (tmp_path / "out" / "facts.jsonl").read_text(encoding="utf-8").splitlines())
    assert {("email", "ivarnack@example.org"), ("gender", "female")} <= {(f["attribute"], f["value"]) for f in facts}
    assert run("Zed Morlock", *options).exit_code == 0
    assert not (tmp_path / "out" / "facts.jsonl").read_text()


def test_the_command_needs_somewhere_to_search():
    with pytest.raises(UserError, match="--searxng"):
        run(NAME)
