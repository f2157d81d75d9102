"""The working view of one page while it is observed: sentences, and the mentions found in them."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nlp.layout import Block, Layout, Mark
from nlp.lexicon import Lexicon
from nlp.names import PersonName
from nlp.reading.fragments import is_prose
from nlp.reading.parsing import Parse
from nlp.words import FUNCTION_WORDS

Tables = defaultdict[str, list[tuple[object, ...]]]
_NOTHING: frozenset[str] = frozenset()
_LONGEST_MARK = 300


class Phrase(NamedTuple):
    """Tokens `first:end`, read as one item. `kind` is a class in capitals, or else the word in lower case."""

    first: int
    end: int
    kind: str


@dataclass(slots=True, eq=False)
class Mention:
    """Tokens `first:end` of a sentence, and characters `start:stop` of the page."""

    id: int
    sentence: Sentence
    first: int
    end: int
    start: int
    stop: int
    shapes: set[str] = field(default_factory=set)
    normalized: str | None = None
    # For a mention of somebody: "target" or "other", how they are named, and how sure it is that they are the target.
    who: str = ""
    how: str = ""
    confidence: float = 0.0

    @property
    def words(self) -> Sequence[str]:
        return self.sentence.words[self.first : self.end]

    @property
    def head(self) -> int:
        """The last token that depends on nothing else inside the mention."""
        heads = self.sentence.parse.heads
        for index in range(self.end - 1, self.first, -1) if heads else ():
            outside = heads[index] == index or not self.first <= heads[index] < self.end
            if outside and self.sentence.words[index][0].isalnum():
                return index
        return self.first if heads else self.end - 1


class Sentence:
    """A passage with its gazetteer matches. `first_token` numbers its tokens within the page."""

    def __init__(self, number: int, first_token: int, start: int, block: int, parse: Parse, lexicon: Lexicon) -> None:
        self.number = number
        self.first_token = first_token
        self.block = block
        self.parse = parse
        self.words = parse.words
        self.lowered = [word.lower() for word in parse.words]
        self.starts = [start + offset for offset in parse.offsets]
        self.stops = [start + len(word) for start, word in zip(self.starts, self.words, strict=True)]
        self.capitalised = [
            word[0].isupper() and (low not in FUNCTION_WORDS or word in ("US", "IT", "IS"))
            for word, low in zip(self.words, self.lowered, strict=True)
        ]
        self.matches: dict[tuple[int, int], set[str]] = {}
        self.lists: list[frozenset[str]] = [_NOTHING] * len(self.words)
        for first, end, name in lexicon.match(self.words):
            self.matches.setdefault((first, end), set()).add(name)
            for index in range(first, end):
                self.lists[index] |= {name}
        self.is_prose = False
        self.mentions: dict[tuple[int, int], Mention] = {}
        self.people: list[Mention] = []
        self.phrases: list[Phrase] = []
        self.phrase_at: list[int] = []

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def listed(self, first: int, end: int) -> set[str] | frozenset[str]:
        """The gazetteers that hold exactly these tokens."""
        return self.matches.get((first, end), _NOTHING)

    def tokens_over(self, start: int, stop: int) -> tuple[int, int]:
        return bisect_right(self.stops, start), bisect_left(self.starts, stop)

    def touches_next(self, index: int) -> bool:
        return 0 <= index < len(self.words) - 1 and self.stops[index] == self.starts[index + 1]


class Document:
    def __init__(
        self, layout: Layout, passages: Sequence[tuple[int, Parse]], name: PersonName, lexicon: Lexicon
    ) -> None:
        self.layout = layout
        self.name = name
        self.lexicon = lexicon
        self.about = "mentioned"
        self.sentences: list[Sentence] = []
        self.mentions: list[Mention] = []
        tokens = 0
        for start, parse in passages:
            if parse.words:
                block = layout.block_at(start)
                self.sentences.append(Sentence(len(self.sentences), tokens, start, block, parse, lexicon))
                tokens += len(parse.words)
        for sentence in self.sentences:
            sentence.is_prose = bool(sentence.parse.heads) or is_prose(self.text_of(sentence))

    @property
    def places(self) -> int:
        """More than any token or mention id."""
        return max(len(self.mentions), sum(len(sentence.words) for sentence in self.sentences))

    def mention(self, sentence: Sentence, first: int, end: int, shape: str) -> Mention:
        """The mention of these tokens, which from now on also has this shape."""
        found = sentence.mentions.get((first, end))
        if found is None:
            found = Mention(len(self.mentions), sentence, first, end, sentence.starts[first], sentence.stops[end - 1])
            sentence.mentions[first, end] = found
            self.mentions.append(found)
        found.shapes.add(shape)
        return found

    def value_mention(self, sentence: Sentence, first: int, end: int, start: int, stop: int, shape: str) -> Mention:
        """A mention found by a pattern, whose edges need not be those of tokens."""
        mention = Mention(len(self.mentions), sentence, first, end, start, stop, {shape})
        sentence.mentions.setdefault((first, end), mention)
        self.mentions.append(mention)
        return mention

    def text_of(self, mention: Mention | Sentence) -> str:
        if isinstance(mention, Sentence):
            return self.layout.text[mention.starts[0] : mention.stops[-1]]
        return self.layout.text[mention.start : mention.stop]

    def block_of(self, sentence: Sentence) -> Block:
        return self.layout.blocks[sentence.block]

    def marks_over(self, sentence: Sentence) -> list[Mark]:
        marks, start = self.layout.marks, sentence.starts[0]
        near = marks[bisect_left(marks, (start - _LONGEST_MARK,)) : bisect_left(marks, (sentence.stops[-1],))]
        return [mark for mark in near if mark.end > start]

    def targets(self) -> Iterator[Mention]:
        return (person for sentence in self.sentences for person in sentence.people if person.who == "target")
