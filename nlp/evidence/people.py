"""Finds the people a page names: the target, in any spelling, and everybody else."""

import re

from nlp.evidence.document import Document, Mention, Sentence
from nlp.names import PARTICLES, SUFFIXES, fold

GIVEN_LISTS = frozenset({"male-name", "female-name"})
_TITLE_LISTS = frozenset({"occupation", "honorific", "kin", "distant-kin", "month", "degree", "nationality"})
_BODY_LISTS = frozenset({"organization", "department", "school", "award", "facility"})
_INITIALS = re.compile(r"[A-Z]\.?|(?:[A-Z]\.){1,2}[A-Z]\.?")
_QUOTES = frozenset("\"“”'‘’()")
# How often each way of naming means the target, on a page that names them in full somewhere.
_CONFIDENCE = {"exact": 1.0, "variant": 0.95, "inverted": 0.9, "initial": 0.8, "surname": 0.8, "given": 0.7}


def find_people(document: Document) -> None:
    finder = _Finder(document)
    for sentence in document.sentences:
        finder.by_surname(sentence)
    for sentence in document.sentences:
        finder.others(sentence)
        finder.by_given_name(sentence)
        sentence.people.sort(key=lambda person: person.first)


def _is_initial(word: str) -> bool:
    return len(word) < 7 and bool(_INITIALS.fullmatch(word))


def _is_given(sentence: Sentence, index: int) -> bool:
    return (
        0 <= index < len(sentence.words)
        and sentence.capitalised[index]
        and not GIVEN_LISTS.isdisjoint(sentence.lists[index])
        and _TITLE_LISTS.isdisjoint(sentence.listed(index, index + 1))
    )


def _could_be_name(sentence: Sentence, index: int) -> bool:
    if not 0 <= index < len(sentence.words):
        return False
    word = sentence.words[index]
    return _is_initial(word) or (
        sentence.capitalised[index]
        and word.replace("'", "").isalpha()
        and _BODY_LISTS.isdisjoint(sentence.listed(index, index + 1))
        and (_TITLE_LISTS.isdisjoint(sentence.listed(index, index + 1)))
    )


def _is_trade_surname(sentence: Sentence, first: int, index: int) -> bool:
    """King, Cook and Taylor are surnames straight after a given name or its initial."""
    follows_given = index == first + 1 or _is_initial(sentence.words[index - 1])
    last = index + 1 >= len(sentence.words) or not sentence.capitalised[index + 1]
    return (
        follows_given and last and sentence.word(index).istitle() and "occupation" in sentence.listed(index, index + 1)
    )


def _past_suffix(sentence: Sentence, end: int) -> int:
    suffix = end + (sentence.word(end) == ",")
    return suffix + 1 if sentence.word(suffix).lower().rstrip(".") in SUFFIXES else end


def _is_free(sentence: Sentence, first: int, end: int) -> bool:
    return all(person.end <= first or end <= person.first for person in sentence.people)


class _Finder:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._name = name = document.name
        self._given = {*name.given[:1], *(document.lexicon.nicknames(name.given[0]) if name.given else ())}
        self._monograms = {"".join(part[0] for part in (*name.given, name.surname)).upper()}

    def by_surname(self, sentence: Sentence) -> None:
        offset = sentence.starts[0]
        text = self._document.text_of(sentence)
        for found in self._name.surname_pattern.finditer(fold(text)):
            first, end = sentence.tokens_over(offset + found.start(), offset + found.end())
            whole_word = sentence.starts[first] == offset + found.start() and "@" not in sentence.words[first]
            if (
                not whole_word
                or sentence.stops[end - 1] > offset + found.end() + 1
                or not _is_free(sentence, first, end)
            ):
                continue
            if (start := self._given_name_before(sentence, first)) is not None:
                self._add_full_name(sentence, start, first, end)
            elif sentence.capitalised[first] or text.islower():
                self._add_surname(sentence, first, end)

    def by_given_name(self, sentence: Sentence) -> None:
        for index, word in enumerate(sentence.words):
            if not sentence.capitalised[index]:
                continue
            if word.replace(".", "") in self._monograms and len(word) > 1:
                self._add(sentence, index, _past_suffix(sentence, index + 1), "given").shapes.add("monogram")
            elif fold(word) in self._given and not _could_be_name(sentence, index + 1):
                self._add(sentence, index, _past_suffix(sentence, index + 1), "given")

    def others(self, sentence: Sentence) -> None:
        for index, word in enumerate(sentence.words):
            if _is_given(sentence, index) or (word[-1] == "." and _is_initial(word)):
                self._add_other(sentence, index)
        for first, end, label in sentence.parse.entities:
            end -= sentence.lowered[end - 1] in ("'s", "’s")
            is_given_name = end - first == 1 and fold(sentence.words[first]) in self._given
            if label == "PERSON" and first < end and not is_given_name:
                named = all(
                    _could_be_name(sentence, at) or (first < at < end - 1 and sentence.words[at] in PARTICLES)
                    for at in range(first, end)
                )
                if named and end - first > 1 and "city" not in sentence.listed(first, end):
                    self._add(sentence, first, end, "name", "other")

    def _add_other(self, sentence: Sentence, first: int) -> None:
        end = first + 1
        while end - first < 5:
            joined = sentence.word(end) in PARTICLES or (sentence.word(end) == "-" and sentence.touches_next(end))
            if not (_could_be_name(sentence, end + joined) or _is_trade_surname(sentence, first, end)):
                break
            end += 1 + joined
        part_of_body = end < len(sentence.words) and sentence.capitalised[end] and _BODY_LISTS & sentence.lists[end]
        is_place = sentence.listed(first, end) & {"city", "region", "country", "institution"}
        if end - first > 1 and not part_of_body and not is_place and not _is_initial(sentence.words[end - 1]):
            self._add(sentence, first, _past_suffix(sentence, end), "name", "other")

    def _is_their_given(self, word: str) -> bool:
        folded = fold(word).rstrip(".")
        given = self._name.given[0]
        shortened = word.endswith(".") and len(folded) > 1 and given.startswith(folded)
        return folded in self._given or shortened or (_is_initial(word) and folded[0] == given[0])

    def _given_name_before(self, sentence: Sentence, surname: int) -> int | None:
        if not self._name.given:
            return surname
        found = None
        for index in range(surname - 1, max(surname - 7, -1), -1):
            word = sentence.words[index]
            folded = fold(word)
            if self._is_their_given(word) or folded == self._name.given[0].partition("-")[0]:
                if not _is_initial(word):
                    is_nickname = sentence.word(index - 1) in _QUOTES and fold(sentence.word(index - 2)) in self._given
                    return index - 2 * is_nickname
                found = index
            elif not (
                _could_be_name(sentence, index)
                or folded in PARTICLES
                or (word in _QUOTES and found is None)
                or (word in (".", "-") and sentence.touches_next(index - 1) and len(sentence.words[index - 1]) < 5)
                or any(folded in part.split("-") for part in self._name.given)
                or (len(word.rstrip(".")) == 1 and word.islower() and word != "a")
            ):
                break
        # "Robert J. Smith" is no John Smith, though "J. Smith" may be.
        behind = found is not None and (_is_given(sentence, found - 1) or _is_initial(sentence.word(found - 1)))
        return None if behind else found

    def _add_full_name(self, sentence: Sentence, given: int, surname: int, end: int) -> None:
        first = given
        while given - first < 2 and (_is_given(sentence, first - 1) or self._is_lone_initial(sentence, first - 1)):
            first -= 1
        last = _past_suffix(sentence, end)
        text = self._document.layout.text[sentence.starts[first] : sentence.stops[last - 1]]
        exact = fold(text).replace(".", "").split() == [*self._name.given, self._name.surname]
        how = "exact" if exact else "initial" if _is_initial(sentence.words[given]) else "variant"
        if self._add(sentence, first, last, how).how != how:
            return
        parts = [word[0] for word in sentence.words[given:end] if word[0].isupper()]
        self._monograms.update(
            ("".join(parts), "".join(word[0] for word in sentence.words[first:end] if word[0].isupper()))
        )
        if (first, last) != (given, end) and surname - given > 1:
            self._document.mention(sentence, given, end, "name-part")
        if _could_be_name(sentence, first - 1):
            self._document.mention(sentence, first - 1, last, "name-extended")
        if _could_be_name(sentence, last):
            self._document.mention(sentence, first, last + 1, "name-extended")

    def _is_lone_initial(self, sentence: Sentence, index: int) -> bool:
        word = sentence.word(index)
        return len(word) <= 2 and _is_initial(word) and word not in ("A", "I")

    def _add_surname(self, sentence: Sentence, first: int, end: int) -> None:
        given = end + (sentence.word(end) == ",")
        word = sentence.word(given)
        named_before = _is_given(sentence, first - 1) or _is_initial(sentence.word(first - 1))
        if (
            given > end
            and _is_given(sentence, given)
            and self._is_their_given(sentence.word(given + 1) or "-")
            and not _could_be_name(sentence, given + 2)
        ):
            word = sentence.words[given + 1]
        paired_initials = len(word) == 2 and word.isupper() and word[0].lower() == self._name.given[0][0]
        if word and (self._is_their_given(word) or paired_initials) and not named_before:
            last = given + 1
            while last - given < 3 and (_is_initial(sentence.word(last)) or _is_given(sentence, last)):
                last += 1
            self._add(sentence, first, last, "inverted")
            if _could_be_name(sentence, last):
                self._document.mention(sentence, first, last + 1, "name-extended")
        elif _could_be_name(sentence, first - 1) and (named_before or first > 1):
            start = first - 1
            while first - start < 3 and (
                _is_given(sentence, start - 1)
                or _is_initial(sentence.word(start - 1))
                or (_could_be_name(sentence, start - 1) and _is_given(sentence, start - 2))
            ):
                start -= 1
            self._add(sentence, start, _past_suffix(sentence, end), "namesake", "other").shapes.add("same-surname")
        elif given > end and (_is_given(sentence, given) or _is_initial(word)) and first == 0:
            self._add(sentence, first, given + 1, "namesake", "other")
        elif not (end < len(sentence.words) and sentence.capitalised[end]):
            self._add(sentence, first, end, "surname")

    def _add(self, sentence: Sentence, first: int, end: int, how: str, who: str = "target") -> Mention:
        """Names do not overlap: the first to claim a token keeps it."""
        if not _is_free(sentence, first, end):
            return Mention(-1, sentence, first, end, 0, 0)
        mention = self._document.mention(sentence, first, end, "target-name" if who == "target" else "person")
        mention.who, mention.how = who, how
        mention.confidence = _CONFIDENCE[how] if who == "target" else 0.0
        sentence.people.append(mention)
        return mention
