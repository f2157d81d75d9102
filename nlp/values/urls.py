"""URLs, with or without a scheme. The normal form has a scheme and a lower-case host, and no lone final slash."""

import re
from collections.abc import Iterator

from nlp.values.domains import GENERIC_DOMAINS, top_level_domains
from nlp.values.span import Value

_ANCHOR = re.compile(r"[.:](?:(?<=\w\.)[A-Za-z]{2}|//)")
_START = re.compile(r"(?<![\w@/.-])(?:\.+|-+)?([\w-]{1,63}(?:\.[\w-]{1,63}){0,8})\Z|(https?|ftp)\Z", re.I)
_URL = re.compile(
    r"(?:(?P<scheme>https?|ftp)://)?(?P<host>[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,9})(?P<port>:[0-9]{2,5}\b)?"
    r"""(?P<path>(?:/|\?(?=\w+=))(?:[^\s<>"“”‘’«»|\[\]{}()…]|\([^\s()]{1,80}\))*+)?""",
    re.I,
)
# Country codes that are more often a word or a file type, as in "he left.It" and "setup.py".
_DOUBTFUL = "al am as at be by do id im in is it me my no so to us cc md pl pm ps py rs sc sh ms ma st co ph gz ed"
_DOUBTFUL_DOMAINS = frozenset(_DOUBTFUL.split()) | (GENERIC_DOMAINS - {"com", "org", "net", "edu", "gov", "info"})
_SECOND_LEVELS = frozenset(("ac", "co", "edu", "org", "com", "gov", "net"))


def find_urls(text: str) -> Iterator[Value]:
    done = 0
    while anchor := _ANCHOR.search(text, done):
        reach = max(done, anchor.start() - 80)
        reach = max(reach, text.rfind(" ", reach, anchor.start()))
        beginning = _START.search(text, reach, anchor.start())
        url = beginning and _URL.match(text, beginning.start(beginning.lastindex or 0))
        done = anchor.end()
        if not url:
            continue
        done = max(done, url.end())
        if _is_url(url):
            path = (url["path"] or "").rstrip(".,;:!?'*")
            end = url.start("path") + len(path) if path else url.end()
            site = f"{url['scheme'] or 'http'}://{url['host']}{url['port'] or ''}".lower()
            yield Value(url.start(), end, "url", site + ("" if path == "/" else path))


def _is_url(url: re.Match[str]) -> bool:
    labels = url["host"].split(".")
    if url["scheme"] or (labels[0].lower() == "www" and len(labels) > 2):
        return True
    domain = labels[-1].lower()
    if domain not in top_level_domains() or len(labels[-2]) < 2:
        return False
    if not labels[-1].islower():
        return url["host"].isupper() and domain in ("com", "org", "edu", "gov")
    return domain not in _DOUBTFUL_DOMAINS or bool(url["path"]) or labels[-2] in _SECOND_LEVELS
