"""Tells a page that is plainly not in English, by its script and its function words."""

import re

# Only words that English pages hardly use in lower case, and that are seldom part of a name.
_FOREIGN = """
    und nicht ist mit für auf eine einer wurde sich auch aus bei nach über zum zur sind wird dem das im als sie hat ein
    les des est une dans pour qui sur avec sont été cette aux elle il et au en un à né née ses sa
    que una por para como sus fue más está los las el y es se su nació con
    che nel sono alla dei anche è gli nella nato nata ha presso
    não uma foi com em ao os pela pelo são é
    het een niet zijn voor werd ook naar aan bij hij zij geboren
    och att är för på som med og til av af har ikke inte från er
    się jest że oraz przez na w z jako byl je ve
    és az egy hogy ja oli että ei și în este bir için ile yang dan dengan untuk và của là
"""
_ENGLISH = "the and of is was with that for this are from by his her he she has have at it you not be were which"
_FOREIGN_WORDS, _ENGLISH_WORDS = frozenset(_FOREIGN.split()), frozenset(_ENGLISH.split())
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u1f00-\u1fff\u3040-\ud7af]+")
_LATIN = re.compile(r"[A-Za-z]+")
_SAMPLE = 200_000
_LEAST_DISTINCT = 3
_LEAST_SHARE = 0.03
_OUTNUMBERS = 6


def is_foreign(text: str) -> bool:
    """Errs towards English: lists and tables have no function words, and a bilingual page is still worth reading."""
    words = text[:_SAMPLE].split()
    english = sum(map(_ENGLISH_WORDS.__contains__, words))
    foreign = list(filter(_FOREIGN_WORDS.__contains__, words))
    if len(set(foreign)) >= _LEAST_DISTINCT and len(foreign) > max(_OUTNUMBERS * english, _LEAST_SHARE * len(words)):
        return True
    if text.isascii():
        return False
    other, latin = (sum(map(len, script.findall(text, 0, _SAMPLE))) for script in (_OTHER_SCRIPT, _LATIN))
    # English has one of its listed words in about 25 letters.
    return other > max(latin / 2, _OUTNUMBERS * 25 * english, 12)
