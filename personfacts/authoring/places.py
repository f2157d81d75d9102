"""Token and mention ids, shown by their words: [born] is a token and <London> a mention."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from mln.syntax.tree import Value
from personfacts.analysis import Analysed
from personfacts.authoring.display import plain, quoted

PLACES = ("token", "mention")
# A binding is about one page and its target, so these two say nothing.
UNSPOKEN = {"page": "d", "person": "e"}


class Places:
    """For the ids of a database that was made from these pages, in this order."""

    def __init__(self, pages: Sequence[Analysed]) -> None:
        self._pages = pages
        self._bases = [0, *accumulate(page.places for page in pages)]
        self._words: dict[int, dict[str, dict[int, str]]] = {}

    def show(self, value: Value | None, kind: str) -> str:
        if value is None:
            return "_"
        if kind not in PLACES or not isinstance(value, int):
            return UNSPOKEN.get(kind) or quoted(value)
        number = min(bisect_right(self._bases, value), len(self._pages)) - 1
        if number not in self._words:
            self._words[number] = _words_of(self._pages[number])
        words = plain(self._words[number][kind].get(value - self._bases[number], f"{kind} {value}"))
        return f"[{words}]" if kind == "token" else f"<{words}>"

    def atom(self, predicate: str, values: Iterable[Value | None], kinds: Iterable[str]) -> str:
        return f"{predicate}({', '.join(map(self.show, values, kinds))})"

    def binding(self, binding: Mapping[str, Value], kinds: Mapping[str, str]) -> str:
        spoken = (name for name in binding if kinds[name] not in UNSPOKEN)
        return "  ".join(f"{name}={self.show(binding[name], kinds[name])}" for name in spoken)


def _words_of(page: Analysed) -> dict[str, dict[int, str]]:
    tables = page.tables

    def pairs(predicate: str) -> Iterable[tuple]:
        return zip(*tables.get(predicate, ())[:2], strict=True)

    tokens = dict(pairs("Lemma"))
    # A pronoun has no value.
    pronouns = {mention: tokens[token] for mention, token in pairs("Head") if token in tokens}
    return {"token": tokens, "mention": pronouns | dict(pairs("Value"))}
