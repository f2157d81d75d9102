"""Keeps people's names and contact details out of what is learned, since weights and seeds get shared."""

import re
from collections.abc import Iterable, Sequence

from nlp.lexicon import Lexicon
from nlp.names import fold
from nlp.words import FUNCTION_WORDS
from personfacts.analysis import Analysed

# A word is general once it has been seen under this many different names.
LEAST_NAMES = 3
_NAME_LISTS = {"male-name", "female-name"}
_CONTACT = re.compile(r"\w@|\d{3}|\w\w\.\w\w|://")


class Privacy:
    def __init__(self, pages: Sequence[Analysed], lexicon: Lexicon) -> None:
        targets = {word for analysed in pages for word in _words([analysed.page.name])}
        named = set(_words(entry for name in _NAME_LISTS for entry in lexicon.lists.get(name, ())))
        for analysed in pages:
            tables = analysed.tables
            people = {mention for mention, shape in zip(*tables.get("Shape", ()), strict=True) if shape == "person"}
            values = zip(*tables.get("Value", ()), strict=True)
            named.update(_words(value for mention, value in values if mention in people))
        # "Award", "born" and "Smith" all turn up in what looks like a name. Only the last is never in lower case.
        cased = (analysed.text for analysed in pages if not analysed.text.islower())
        common = {word for text in cased for word in re.findall(r"(?<= )[a-z]+(?= )", text)}
        given = {word for word in named if lexicon.lists_of(word.title()) & _NAME_LISTS}
        self._private = (targets | given | (named - common)) - FUNCTION_WORDS

    def allows(self, constants: Iterable[object]) -> bool:
        words = [word for constant in constants for word in str(constant).split()]
        return not any(word in self._private or _CONTACT.search(word) for word in words)


def _words(texts: Iterable[str]) -> Iterable[str]:
    return (word for text in texts for word in re.findall(r"[^\W\d_]{3,}", fold(text)))
