"""Telling a time from a place, and both from phrases that only look like them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.tokens import Token


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TIME_ADVERBS = _words(
    "now then later earlier previously formerly currently presently recently soon already still again always never "
    "often sometimes usually once twice ever yet ago today eventually finally subsequently initially originally "
    "immediately briefly afterwards afterward thereafter before since meanwhile first when frequently early late "
    "shortly long forever daily regularly anymore lately"
)
PLACE_ADVERBS = _words("here there where abroad overseas elsewhere nearby somewhere anywhere everywhere locally")
TIME_LINKS = _words("when while after before until till since once during whenever upon following prior_to")
PLACE_PREPOSITIONS = _words("in at on near inside outside within throughout across around behind among outside_of")
_TIME_NOUNS = _words(
    "time moment minute hour day night morning afternoon evening week weekend month year decade century age era period "
    "today tomorrow yesterday tonight spring summer autumn winter season semester past future childhood youth date "
    "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec christmas easter "
    "monday tuesday wednesday thursday friday saturday sunday"
)
_NOT_PLACES = _words(
    "fact case addition order way general particular part term response turn detail advance person favor favour "
    "behalf basis all least rate cost price risk hand manner opinion regard respect light effort attempt return"
)
_NUMERIC_TIME = re.compile(r"(?:1[0-9]|20)[0-9]{2}(?:s|[-–/.][0-9].*)?|[0-9]{1,2}(?:[-/.][0-9]{1,4}){2}|\d+:\d\d")


def is_time(token: Token) -> bool:
    if token.ent_type_ in ("PERSON", "ORG", "GPE"):
        return False
    return (
        (token.ent_type_ in ("DATE", "TIME") and token.pos_ != "PROPN")  # the model takes odd place names for dates
        or token.lemma_.lower().rstrip(".") in _TIME_NOUNS
        or token.text in ("AD", "BC", "CE", "BCE")
        or bool(_NUMERIC_TIME.fullmatch(token.text))
    )


def is_named_place(token: Token) -> bool:
    return token.ent_type_ in ("GPE", "LOC", "FAC", "ORG")


def may_be_place(token: Token) -> bool:
    return token.lemma_.lower() not in _NOT_PLACES and token.ent_type_ not in ("MONEY", "PERCENT")
