"""A SearXNG instance as the provider, through its JSON API: GET /search?q=...&format=json&pageno=N."""

import json
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx

from personfacts.cache import Cache, digest
from personfacts.errors import UserError
from personfacts.inputs.limits import Refused
from personfacts.inputs.web import Fetcher
from personfacts.search.queries import Query, Result

ATTEMPTS = 4
MOST_PAGES = 10
LONGEST_WAIT = 120
KEPT_SECONDS = 24 * 60 * 60
_BUSY = (429, 500, 502, 503, 504)


class _TryAgain(Exception):
    def __init__(self, reason: str, wait: float = 0.0) -> None:
        self.reason, self.wait = reason, wait


class _EnginesDown(_TryAgain):
    """The instance answered, but only with the news that its engines did not."""


class Searxng:
    """`delay` is the pause between requests in seconds, and doubles after each failure."""

    def __init__(
        self, address: str, cache: Path | None, delay: float = 1.0, notify: Callable[[str], object] = lambda _: None
    ) -> None:
        self._url = _endpoint(address)
        self._shown = str(self._url.copy_with(userinfo=b""))
        # The user named this host, so it may be a private one. No host that it redirects to may.
        self._fetcher = Fetcher(allow_private={self._url.host}, delay=delay)
        self._cache, self._delay, self._notify = Cache(cache, "searches"), delay, notify

    def search(self, queries: Sequence[Query], limit: int) -> list[Result]:
        """A page that answers several queries is one result, with each of its different snippets."""
        pages: dict[str, tuple[str, dict[str, None]]] = {}
        for query in queries:
            for url, title, snippet in self._results(query_text(query), limit):
                pages.setdefault(url, (title, {}))[1][snippet] = None
        return [Result(url, title, " ... ".join(filter(None, own))) for url, (title, own) in pages.items()]

    def _results(self, text: str, limit: int) -> list[Result]:
        found: dict[str, Result] = {}
        for number in range(1, MOST_PAGES + 1):
            # Engines that cannot page give their first page again.
            new = {result.url: result for result in self._page(text, number) if result.url not in found}
            found |= new
            if not new or len(found) >= limit:
                break
        return list(found.values())[:limit]

    def _page(self, text: str, number: int) -> list[Result]:
        url = self._url.copy_merge_params({"q": text, "format": "json", "pageno": number})
        key = digest(str(url))
        stored = self._cache.get(key)
        if stored and time.time() - stored[0] < KEPT_SECONDS:
            return stored[1]
        try:
            results = self._persist(url)
        except _EnginesDown as failure:
            self._notify(f"A query has no results, as {failure.reason}. It will be asked again on the next run.")
            return []
        except _TryAgain as failure:
            raise UserError(f"{self._shown}: {failure.reason}. Try again later.") from None
        self._cache.put(key, (time.time(), results))
        return results

    def _persist(self, url: httpx.URL) -> list[Result]:
        for attempt in range(1, ATTEMPTS):
            try:
                return self._ask(url)
            except _TryAgain as failure:
                if failure.wait > LONGEST_WAIT:
                    raise
                time.sleep(max(failure.wait, self._delay * 2**attempt))
        return self._ask(url)

    def _ask(self, url: httpx.URL) -> list[Result]:
        try:
            status, headers, body = self._fetcher.call(url)
        except Refused as reason:
            raise _TryAgain(str(reason)) from None
        if status in _BUSY:
            raise _TryAgain(f"the instance answered HTTP {status}", _seconds(headers.get("retry-after", "")))
        if status == 403:
            raise UserError(f"{self._shown} refuses JSON (HTTP 403). Add json to search.formats in its settings.yml.")
        try:
            reply = json.loads(body) if status == 200 else {}
            results = [
                Result(*(str(row.get(key) or "") for key in ("url", "title", "content"))) for row in reply["results"]
            ]
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise UserError(f"{self._shown} gave no SearXNG results (HTTP {status}). Check the address.") from None
        # Past the last page, some engine is nearly always down too.
        if not results and reply.get("unresponsive_engines") and url.params["pageno"] == "1":
            raise _EnginesDown("the instance's engines did not answer")
        return [result for result in results if result.url and (result.title or result.snippet)]


def query_text(query: Query) -> str:
    """Without the marks that SearXNG reads as commands: "!" picks an engine, ":" a language, "<" a time-out."""
    name, affiliation = (" ".join(re.sub(r'[!:<"?]', " ", text).split()) for text in (query.name, query.affiliation))
    return " ".join(filter(None, [f'"{name}"', affiliation, " OR ".join(query.words)]))


def _endpoint(address: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(address)
        if url.scheme in ("http", "https") and url.host:
            return url.copy_with(path=url.path.rstrip("/").removesuffix("/search") + "/search", fragment=None)
    raise UserError("--searxng needs the instance's whole address, such as http://localhost:8888")


def _seconds(retry_after: str) -> float:
    """The header holds a number of seconds or a date."""
    with suppress(ValueError):
        return (
            float(retry_after)
            if retry_after.isdigit()
            else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    return 0.0
