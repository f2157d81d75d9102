"""Every host name here resolves, through a stub, to the test's own loopback server."""

import gzip
import time

import pytest

from personfacts.inputs import limits, web
from personfacts.inputs.sources import read_sources
from personfacts.inputs.web import Fetcher, is_public
from personfacts.model import Page


@pytest.fixture
def fetch(site):
    def run(*paths, allow_private=("a.example.org",), **options):
        fetcher = Fetcher(allow_private, resolver=lambda host, port: ["127.0.0.1"], **{"delay": 0} | options)
        return [fetcher.fetch(f"http://a.example.org:{site.server_port}{path}") for path in paths][-1]

    return run


def test_a_page_is_fetched_through_a_redirect(site, fetch):
    site.routes["/old"] = (301, {"Location": "/new"}, b"")
    site.routes["/new"] = (200, {"Content-Type": "text/plain; charset=cp1252"}, b"In\xe9s")
    base = f"http://a.example.org:{site.server_port}"
    assert fetch("/old") == Page("", f"{base}/old", "Inés", "text", f"{base}/new")
    assert site.requests == ["/robots.txt", "/old", "/new"]


def test_loopback_is_refused_by_default(site):
    [skipped] = read_sources(f"{site.url}/")
    assert "private or loopback" in skipped.reason
    assert not site.requests


def test_a_redirect_to_a_private_host_is_refused(site, fetch):
    site.routes["/"] = (302, {"Location": f"http://b.example.org:{site.server_port}/inside"}, b"")
    assert "b.example.org has a private" in fetch("/").reason
    assert site.requests == ["/robots.txt", "/"]


@pytest.mark.parametrize("address", ["10.0.0.1", "100.64.0.1", "::1", "::ffff:127.0.0.1", "64:ff9b::a00:1", "fd00::1"])
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_robots_rules_hold_after_a_redirect_and_are_read_once(site, fetch):
    site.routes["/robots.txt"] = b"User-agent: *\nDisallow: /*/private"
    site.routes["/"] = (302, {"Location": "/staff/private"}, b"")
    assert fetch("/a/private", "/").reason == "the site's robots.txt forbids it"
    assert site.requests == ["/robots.txt", "/"]


def test_unreachable_robots_rules_forbid_everything(site, fetch):
    site.routes["/robots.txt"] = (503, {}, b"")
    assert "robots.txt could not be read" in fetch("/").reason


def test_requests_to_a_host_are_spaced(site, fetch, monkeypatch):
    pauses = []
    monkeypatch.setattr(web.time, "sleep", pauses.append)
    site.routes["/robots.txt"] = b"User-agent: *\nCrawl-delay: 50"
    fetch("/a", "/b", delay=1)
    assert len(pauses) == 2
    assert min(pauses) > 30


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ((404, {}, b""), "HTTP 404"),
        ((302, {"Location": "/"}, b""), "more than 5 redirects"),
        ((302, {"Location": "file:///page.html"}, b""), "only http and https"),
        ((200, {"Content-Type": "image/png"}, b"x"), "but image/png"),
        (b" " * 2000, "larger than the limit"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 2000)), "larger than the limit"),
        ((200, {"Content-Encoding": "gzip, gzip"}, b""), "compression"),
    ],
    ids=range(7),
)
def test_refusals(site, fetch, monkeypatch, reply, reason):
    monkeypatch.setattr(limits, "PAGE_BYTES", 1000)
    site.routes["/"] = reply
    assert reason in fetch("/").reason


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n<p>"])
def test_a_dripping_server_is_cut_off(site, fetch, start):
    def drip(request):
        request.wfile.write(start)
        for _ in range(400):
            request.wfile.write(b"x")
            time.sleep(0.05)

    site.routes["/"] = drip
    assert "no complete answer within 0.5 s" in fetch("/", timeout=0.5).reason


def test_a_proxy_is_asked_for_the_host_by_name(site, fetch, monkeypatch):
    monkeypatch.setattr(web, "proxy_bypass", lambda host: False)
    monkeypatch.setattr(web, "getproxies", lambda: {"http": site.url.removeprefix("http://")})
    site.routes[f"http://a.example.org:{site.server_port}/"] = b"<p>through the proxy"
    assert fetch("/").content == b"<p>through the proxy"
