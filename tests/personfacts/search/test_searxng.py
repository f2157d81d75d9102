import json
from urllib.parse import parse_qs, urlsplit

import pytest

from personfacts.errors import UserError
from personfacts.search import searxng
from personfacts.search.queries import Query, Result
from personfacts.search.searxng import ATTEMPTS, KEPT_SECONDS, Searxng, query_text

QUERY = Query("Ysolde Varnack", ("email", "mail"))


def reply(*numbers, **more):
    results = [{"url": f"https://example.org/{n}", "title": f"T{n}", "content": f"C{n}"} for n in numbers]
    return json.dumps({"results": results, **more}).encode()


class Replies:
    """Routes that answer every request with the next reply, and the last one from then on."""

    def __init__(self, *replies):
        self._replies = list(replies)

    def get(self, path, default):
        return self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(searxng.time, "sleep", taken.append)
    return taken


def search(site, *replies, limit=2, cache=None, delay=0, queries=(QUERY,), notify=print):
    site.routes = Replies(*replies)
    return Searxng(f"{site.url}/searx/", cache, delay, notify).search(queries, limit)


def test_it_pages_until_it_has_enough(site):
    found = search(site, reply(1, 2), reply(2, 3), reply(4, 5), limit=4)
    assert [result.title for result in found] == ["T1", "T2", "T3", "T4"]
    assert {urlsplit(path).path for path in site.requests} == {"/searx/search"}
    assert [parse_qs(urlsplit(path).query) for path in site.requests] == [
        {"q": ['"Ysolde Varnack" email OR mail'], "format": ["json"], "pageno": [number]} for number in "123"
    ]


@pytest.mark.parametrize(("last", "requests"), [(reply(), 2), (reply(1), 2), (reply(unresponsive_engines=[["a"]]), 2)])
def test_paging_ends_at_a_page_with_nothing_new(site, last, requests):
    assert len(search(site, reply(1), last, limit=50)) == 1
    assert len(site.requests) == requests


def test_a_page_found_twice_has_both_snippets(site):
    again = json.dumps({"results": [{"url": "https://example.org/1", "content": "more"}, {"title": "no url"}]})
    found = search(site, reply(1), again.encode(), limit=1, queries=[QUERY, Query("Ysolde Varnack")])
    assert found == [Result("https://example.org/1", "T1", "C1 ... more")]


def test_requests_keep_their_distance(site, pauses):
    search(site, reply(1), reply(2), delay=30)
    assert [round(pause, -1) for pause in pauses] == [30]


def test_it_waits_as_long_as_it_is_told_and_tries_again(site, pauses):
    assert len(search(site, (429, {"Retry-After": "7"}, b""), (503, {}, b""), reply(1, 2))) == 2
    assert max(pauses) == 7


@pytest.mark.parametrize(
    ("answer", "message", "requests"),
    [
        ((502, {}, b""), "HTTP 502", ATTEMPTS),
        ((429, {"Retry-After": "86400"}, b""), "HTTP 429", 1),
        ((403, {}, b""), "search.formats", 1),
        ((404, {}, b""), "Check the address", 1),
        (b"<html>", "Check the address", 1),
        (b'{"results": [1]}', "Check the address", 1),
    ],
)
def test_failures_name_their_cause(site, pauses, answer, message, requests):
    with pytest.raises(UserError, match=message):
        search(site, answer)
    assert len(site.requests) == requests


def test_replies_are_kept_for_a_day(site, tmp_path, monkeypatch):
    first = search(site, reply(1, 2), cache=tmp_path)
    assert search(site, reply(3, 4), cache=tmp_path) == first
    tomorrow = searxng.time.time() + KEPT_SECONDS
    monkeypatch.setattr(searxng.time, "time", lambda: tomorrow)
    assert search(site, reply(3, 4), cache=tmp_path) != first


def test_a_reply_that_is_empty_because_engines_are_down_is_not_kept(site, tmp_path, pauses):
    notes = []
    assert not search(site, reply(unresponsive_engines=[["a", "timeout"]]), cache=tmp_path, notify=notes.append)
    assert "did not answer" in notes[0]
    assert search(site, reply(1, 2), cache=tmp_path)


def test_a_name_is_never_a_command():
    assert query_text(Query('!!g Ysolde" :fr', (), "<3 Larkmoor")) == '"g Ysolde fr" 3 Larkmoor'


def test_the_address_must_be_whole():
    with pytest.raises(UserError, match="whole address"):
        Searxng("localhost:8888", None)
