"""Which name, and which id under it, a page goes by."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from nlp.names import PersonName
from personfacts.analysis import NOT_MENTIONED, Analysed
from personfacts.errors import UserError
from personfacts.model import Page, Skipped


def key_of(item: Page | Analysed | Skipped) -> tuple[str, str]:
    page = item.page if isinstance(item, Analysed) else item
    return page.name, page.id if isinstance(page, Page) else page.page


def listed_only(items: Iterable[Page | Skipped], names: Sequence[str]) -> Iterator[Page | Skipped]:
    """With a list, an item that has a name of its own stays if that is on it, and takes the list's spelling."""
    spellings: dict[tuple[str, ...], list[str]] = {}
    for name in dict.fromkeys(names):
        spellings.setdefault(_words(name), []).append(name)
    for item in items:
        if names and item.name:
            yield from (replace(item, name=name) for name in spellings.get(_words(item.name), ()))
        else:
            yield item


def without_clashes(items: Iterable[Analysed | Skipped]) -> Iterator[Analysed | Skipped]:
    """Lists a page whose id was already taken under the name that it turned out to have. Rules would merge the two."""
    for (name, page), same in groupby(items, key_of):
        for number, item in enumerate(same):
            yield Skipped(name, page, "another page of this name has the same id: rename one") if number else item


def mentioned_somewhere(items: Iterable[Analysed | Skipped]) -> Iterator[Analysed | Skipped]:
    """The same items, and then an error if no page has the name asked for, so that a typo replaces no results."""
    absent, is_found = "", False
    for item in items:
        if isinstance(item, Analysed):
            is_found = True
        elif item.reason == NOT_MENTIONED:
            absent = item.name
        yield item
    if absent and not is_found:
        raise UserError(f"No page that could be read mentions {absent!r}, so nothing was written. Check the spelling.")


def _words(name: str) -> tuple[str, ...]:
    parsed = PersonName.parse(name)
    return *parsed.given, parsed.surname
