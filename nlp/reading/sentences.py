"""Sentence boundaries, from pysbd."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

# pysbd is quadratic in a line's length, so it sees a long block in pieces.
_PIECE = 1200
_POSSIBLE_END = re.compile(r"[.!?]\S{0,12} ")
_SURE_END = re.compile(r"[a-z]{5}[.!?] (?=[A-Z])")
# It hangs on citation brackets, keeps a long quotation whole and uses rare symbols as its own markers.
_MASKED = re.compile(r"\[\d{1,3}\]|[^A-Za-z0-9 .,!?;:'()@/-]")

_ABBREVIATION = re.compile(
    r"[ (](?:[A-Za-z]|Univ|Inst|Dept|Assn|Assoc|Asst|Coll|Geo|Alex|Wm|Thos|Chas|grad|Brig|Ens)\. $"
)


def _segment(text: str) -> list[str]:
    """pysbd spends most of its time on abbreviations that the text lacks, so it is told only of those it has."""
    from pysbd.lang.english import English
    from pysbd.processor import Processor

    lowered = f" {text.lower()}"
    present = tuple(short for short in English.Abbreviation.ABBREVIATIONS if f" {short}." in lowered)
    return Processor(text, _english_with(present)).process()


@lru_cache(maxsize=512)
def _english_with(abbreviations: tuple[str, ...]) -> type:
    from pysbd.lang.english import English

    listed = type("Abbreviation", (English.Abbreviation,), {"ABBREVIATIONS": abbreviations})
    return type("English", (English,), {"Abbreviation": listed})


def pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cuts `text[start:end]` into spans of bounded length, at a sentence's end where there is one."""
    while end - start > _PIECE:
        limit = start + _PIECE
        sure = _SURE_END.search(text, start + _PIECE // 2, limit)
        cut = sure.end() if sure else text.rfind(" ", start + 1, limit) + 1 or limit
        yield start, cut - (text[cut - 1] == " ")
        start = cut
    yield start, end


def split_sentences(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The sentences of one piece. Together they hold all of its text."""
    piece = text[start:end]
    if len(piece) < 60 or not _POSSIBLE_END.search(piece):
        return [(start, end)]
    masked = _MASKED.sub(lambda found: "x" if found[0].isalpha() else " " * len(found[0]), piece)
    starts, position = [0], 0
    for sentence in _segment(masked):
        opening = sentence.strip()
        found = masked.find(opening, position)
        if found < 0:
            continue
        position = found + len(opening)
        word_start = piece.rfind(" ", 0, found) + 1
        if word_start > starts[-1] + 1 and _starts_sentence(piece, word_start):
            starts.append(word_start)
    return [(start + first, start + following - 1) for first, following in pairwise([*starts, len(piece) + 1])]


def _starts_sentence(piece: str, position: int) -> bool:
    """pysbd also cuts after an abbreviation and before a lower-case word, which is nearly always wrong."""
    after_initial = _ABBREVIATION.search(" " + piece[max(position - 8, 0) : position])
    return not after_initial and not piece[position : position + 1].islower()
