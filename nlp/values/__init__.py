"""Dates, years, phone numbers, email addresses and URLs in text, with their normal forms.

Every pattern is bounded or possessive, so time grows linearly with the text.
"""

from nlp.values.dates import find_dates, find_years
from nlp.values.emails import find_emails
from nlp.values.phones import find_phones, normalize_phone
from nlp.values.span import Value
from nlp.values.urls import find_urls

__all__ = ["KINDS", "Value", "find_values", "normalize"]

KINDS = ("date", "year", "phone", "email", "spelled-email", "masked-email", "url")
_FAMILIES = ({"date", "year"}, {"email", "spelled-email", "masked-email"}, {"url"})


def find_values(text: str) -> list[Value]:
    """All values in order. They never overlap, except that the addresses of `{a,b}@host` share one span."""
    values: list[Value] = []
    for find in (find_emails, find_urls, find_dates, find_phones, find_years):
        found = list(find(text))
        values += found
        text = _blank_out(text, found)
    return sorted(values)


def normalize(kind: str, text: str) -> str:
    """The normal form of `text` as one value of this kind; failing that, `text` with its white space collapsed."""
    text = " ".join(text.split())
    if kind == "phone":
        return normalize_phone(text)
    for family in _FAMILIES:
        if kind in family:
            # The label tells the finder what the caller already knows.
            found = find_values(f"email: {text}" if "email" in family else text)
            if len(found) == 1 and found[0].kind in family:
                return found[0].normalized
    return text


def _blank_out(text: str, values: list[Value]) -> str:
    """Hide these values from later finders, keeping all offsets."""
    pieces, done = [], 0
    for start, end, _, _ in values:
        start = max(start, done)
        pieces += [text[done:start], "\n" * (end - start)]
        done = end
    return "".join(pieces) + text[done:]
