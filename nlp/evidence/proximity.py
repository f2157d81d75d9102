"""Where a mention stands in relation to the target, on the surface of the page."""

from bisect import bisect_right

from nlp.evidence.document import Document, Mention, Tables
from nlp.evidence.phrases import list_start

_LONGEST_PATTERN = 5
_WEAK_LINKS = frozenset({"section", "line-before", "near-others", "before-others", "far", "above"})
_VAGUE_SHAPES = frozenset(
    {"proper", "proper-part", "proper-chain", "common-body", "quoted", "job-prefix", "job-plural"}
)
_SKIPPED = frozenset({"the", "a", "an", "also", "TITLE"})


class Proximity:
    def __init__(self, document: Document) -> None:
        self._document = document
        people = [person for sentence in document.sentences for person in sentence.people]
        self._targets = [person for person in people if person.who == "target"]
        self._target_starts = [person.start for person in self._targets]
        self._other_starts = [person.start for person in people if person.who == "other" and person.how != "pronoun"]

    def observe(self, mention: Mention, tables: Tables) -> bool:
        """False, with nothing observed, for a mention that is too vague and too far from the target to be a value."""
        if mention.who == "target":
            tables["Link"].append((mention.id, "self"))
            return True
        index = bisect_right(self._target_starts, mention.start)
        previous = self._targets[index - 1] if index else None
        following = self._targets[index] if index < len(self._targets) else None
        link, anchor = self._link(mention, previous, following)
        if link in _WEAK_LINKS and _is_vague(mention) and not self._is_field(mention):
            return False
        tables["Link"].append((mention.id, link))
        if anchor:
            tables["Anchor"].append((mention.id, anchor.id))
        for target in (previous, following):
            if target and (pattern := self._pattern(mention, target)):
                tables["Between"].append((mention.id, pattern))
        return True

    def _is_field(self, mention: Mention) -> bool:
        """It opens the cell after a label, in an infobox on their own page."""
        block = self._document.block_of(mention.sentence)
        is_cell = block.tag == "dd" or block.column == 1
        return self._document.about == "subject" and is_cell and mention.start == block.start

    def _link(
        self, mention: Mention, previous: Mention | None, following: Mention | None
    ) -> tuple[str, Mention | None]:
        """The closest tie there is. One with other people named on the way is weaker."""
        sentence = mention.sentence
        behind = self._others_between(previous.stop, mention.start) if previous else 0
        ahead = self._others_between(mention.stop, following.start) if following else 0
        if following and following.sentence is sentence and following.how != "pronoun" and not ahead:
            gap = sentence.phrase_at[following.first] - sentence.phrase_at[mention.end - 1]
            if gap == 1 or (gap == 2 and sentence.phrases[sentence.phrase_at[mention.end]].kind in ("JOB", "TITLE")):
                return "prefix", following
        if previous and previous.sentence is sentence and not behind:
            gap = sentence.phrase_at[mention.first] - sentence.phrase_at[previous.end - 1]
            return "after" if gap <= 8 else "long-after", previous
        if following and following.sentence is sentence and not ahead:
            return "before", following
        if previous and previous.sentence is sentence:
            return "after-others", previous
        if following and following.sentence is sentence:
            return "before-others", following
        if previous and not behind:
            lines = sentence.number - previous.sentence.number
            if lines <= 4 and mention.start - previous.stop < 600:
                return "next-line" if lines == 1 else "near-line", previous
            return "section", previous
        if following and not ahead and following.sentence.number - sentence.number == 1:
            return "line-before", following
        if previous and behind <= 2 and mention.start - previous.stop < 600:
            return "near-others", previous
        return "far" if previous else "above", None

    def _others_between(self, start: int, stop: int) -> int:
        return max(bisect_right(self._other_starts, stop - 1) - bisect_right(self._other_starts, start - 1), 0)

    def _pattern(self, mention: Mention, target: Mention) -> str:
        """The phrases from one to the other, if they are few: "TARGET , JOB at _". A line break is "¶"."""
        left, right = (target, mention) if target.start < mention.start else (mention, target)
        if right.start < left.stop or right.start - left.stop > 160:
            return ""
        kinds: list[str] = []
        for sentence in self._document.sentences[left.sentence.number : right.sentence.number + 1]:
            first = sentence.phrase_at[left.end - 1] + 1 if sentence is left.sentence else 0
            end = list_start(sentence, sentence.phrase_at[right.first]) if sentence is right.sentence else None
            kinds.extend(phrase.kind for phrase in sentence.phrases[first:end] if phrase.kind not in _SKIPPED)
            if sentence is not right.sentence:
                kinds.append("¶")
            if len(kinds) > _LONGEST_PATTERN:
                return ""
        pattern = " ".join(["TARGET", *kinds, "_"] if left is target else ["_", *kinds, "TARGET"])
        return pattern.replace("JOB JOB", "JOB")  # "Principal Engineer" is two listed words and one role.


def _is_vague(mention: Mention) -> bool:
    """Capitalised words of no known kind, on a line with no label."""
    sentence = mention.sentence
    kind = sentence.phrases[sentence.phrase_at[mention.first]].kind
    return mention.shapes <= _VAGUE_SHAPES and kind != "GIVEN" and ":" not in sentence.words[: mention.first][-3:]
