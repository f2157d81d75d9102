"""Fetching pages politely and safely: robots.txt, a rate per host, time and size limits, public addresses only."""

import ipaddress
import socket
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx
from protego import Protego

from personfacts.inputs import limits
from personfacts.inputs.formats import from_response
from personfacts.inputs.limits import Refused
from personfacts.model import Page, Skipped

AGENT = "personfacts"
REDIRECTS = 5
LONGEST_CRAWL_DELAY = 60
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def resolve(host: str, port: int) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if ip in _NAT64:
            return is_public(str(ipaddress.IPv4Address(ip.packed[-4:])))
        if embedded := ip.ipv4_mapped or ip.sixtofour:
            return is_public(str(embedded))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


class _Reply(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes


@dataclass
class Fetcher:
    """`allow_private` is True, or the host names that may have a private address. Times are in seconds."""

    allow_private: bool | Collection[str] = False
    delay: float = 1.0
    timeout: float = 30.0
    resolver: Callable[[str, int], list[str]] = resolve
    _robots: dict[str, Protego | str] = field(default_factory=dict)
    _last_request: dict[str, float] = field(default_factory=dict)
    _delays: dict[str, float] = field(default_factory=dict)
    _tls: Any = field(default_factory=httpx.create_ssl_context)

    def fetch(self, url: str, name: str = "") -> Page | Skipped:
        page = url
        try:
            address = httpx.URL(url)
            page = str(address.copy_with(userinfo=b""))
            final, reply = self._follow(address, obey_robots=True)
            if reply.status != 200:
                raise Refused(f"the server answered HTTP {reply.status}")
            found = Page(name, page, url=str(final.copy_with(userinfo=b"")), name_is_assumed=bool(name))
            return from_response(found, reply.headers.get("content-type", ""), reply.body)
        except (httpx.InvalidURL, UnicodeError):
            return Skipped(name, page, "not a valid address")
        except Refused as reason:
            return Skipped(name, page, str(reason))

    def call(self, url: httpx.URL) -> _Reply:
        """A request to an API, which robots.txt does not govern. Raises `Refused` if there is no answer."""
        return self._follow(url, obey_robots=False)[1]

    def _follow(self, url: httpx.URL, *, obey_robots: bool) -> tuple[httpx.URL, _Reply]:
        for _ in range(REDIRECTS + 1):
            addresses = self._addresses(url)
            if obey_robots:
                self._check_robots(url)
            reply = self._get(url, addresses)
            if reply.status not in (301, 302, 303, 307, 308) or "location" not in reply.headers:
                return url, reply
            url = url.join(reply.headers["location"])
        raise Refused(f"more than {REDIRECTS} redirects")

    def _addresses(self, url: httpx.URL) -> list[str]:
        if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 80) < 65536:
            raise Refused("only http and https addresses are fetched")
        try:
            addresses = self.resolver(url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80))
        except OSError:
            raise Refused(f"the host {url.host} was not found") from None
        allowed = self.allow_private if isinstance(self.allow_private, bool) else url.host in self.allow_private
        if not allowed and not all(map(is_public, addresses)):
            raise Refused(f"{url.host} has a private or loopback address: pass --allow-private to fetch it")
        return addresses

    def _check_robots(self, url: httpx.URL) -> None:
        location = url.join("/robots.txt")
        if str(location) not in self._robots:
            self._robots[str(location)] = self._read_robots(location)
        robots = self._robots[str(location)]
        if isinstance(robots, str):
            raise Refused(robots)
        if not robots.can_fetch(str(url), AGENT):
            raise Refused("the site's robots.txt forbids it")
        self._delays[url.host] = delay = robots.crawl_delay(AGENT) or 0
        if delay > LONGEST_CRAWL_DELAY:
            raise Refused(f"the site's robots.txt asks for {delay:g} s between requests")

    def _read_robots(self, location: httpx.URL) -> Protego | str:
        """The rules, or why nothing may be fetched. RFC 9309: a missing file allows all, an unreachable one nothing."""
        try:
            _, reply = self._follow(location, obey_robots=False)
        except Refused as reason:
            return f"robots.txt could not be read: {reason}"
        if reply.status >= 500 or reply.status == 429:
            return f"robots.txt could not be read: the server answered HTTP {reply.status}"
        return Protego.parse(reply.body[: limits.MB // 2].decode("utf-8-sig", "replace"))

    def _get(self, url: httpx.URL, addresses: list[str]) -> _Reply:
        pause = min(max(self.delay, self._delays.get(url.host, 0)), max(self.delay, LONGEST_CRAWL_DELAY))
        if url.host in self._last_request:
            time.sleep(max(0, self._last_request[url.host] + pause - time.monotonic()))
        proxy = None if proxy_bypass(url.host) else getproxies().get(url.scheme)
        if proxy and "://" not in proxy:
            proxy = f"http://{proxy}"
        # Connecting to the address that was checked leaves no second look-up to answer differently.
        targets = [url] if proxy else [url.copy_with(host=address) for address in addresses]
        try:
            for target in targets[:-1][:3]:
                with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                    return self._request(url, target, proxy)
            return self._request(url, targets[-1], proxy)
        except httpx.TimeoutException:
            raise Refused(f"no complete answer within {self.timeout:g} s") from None
        except httpx.HTTPError as error:
            raise Refused(f"the request failed: {error}") from None
        finally:
            self._last_request[url.host] = time.monotonic()

    def _request(self, url: httpx.URL, target: httpx.URL, proxy: str | None) -> _Reply:
        headers = {"Host": url.netloc.decode(), "User-Agent": AGENT, "Accept-Encoding": "gzip"}
        with (
            _deadline(self.timeout) as watch,
            httpx.Client(verify=self._tls, proxy=proxy, trust_env=False, timeout=self.timeout) as client,
            client.stream(
                "GET", target, headers=headers, extensions={"sni_hostname": url.raw_host.decode(), "trace": watch}
            ) as response,
        ):
            return _Reply(response.status_code, response.headers, _body(response) if response.is_success else b"")


def _body(response: httpx.Response) -> bytes:
    # Stacked or stronger encodings could expand one chunk past any limit.
    if response.headers.get("content-encoding", "").lower() not in ("", "identity", "gzip", "deflate"):
        raise Refused("the server used a compression that was not asked for")
    if int(response.headers.get("content-length", 0)) > limits.PAGE_BYTES:
        raise limits.too_large()
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > limits.PAGE_BYTES:
            raise limits.too_large()
    return bytes(body)


@contextmanager
def _deadline(seconds: float) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """Bounds a whole exchange. httpx's time-outs restart with every byte, so a server could drip for ever."""
    connections: list[socket.socket] = []
    expired = threading.Event()

    def cut() -> None:
        expired.set()
        for connection in connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def watch(event: str, details: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            connections.append(cleanup.enter_context(details["return_value"].get_extra_info("socket").dup()))

    timer = threading.Timer(seconds, cut)
    with ExitStack() as cleanup:
        cleanup.callback(timer.cancel)
        timer.start()
        try:
            yield watch
        except httpx.HTTPError:
            if not expired.is_set() or not connections:
                raise
        if expired.is_set():
            raise httpx.ReadTimeout("")
