"""Dates and years. The normal forms are ISO 8601: 1950-02-01, 1950-02, --02-01 and 1950."""

import datetime
import re
from collections.abc import Iterator

from nlp.values.span import DASHES, SPACE, Value

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_UNITS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
_TEENS = ["tenth", "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth"]
_DAY_WORDS = [*_UNITS, *_TEENS, "eighteenth", "nineteenth", "twentieth"]
_DAY_WORDS += [*(f"twenty-{unit}" for unit in _UNITS), "thirtieth", "thirty-first"]

_MONTH_NAME = (
    r"(?:january|february|march|april|may|june|july|august|september|october|november|december"
    r"|(?:jan|feb|febr|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec)(?![a-z])\.?)(?![a-z])"
)
_DAY = rf"(?:[0-3]?[0-9](?:{SPACE}?(?:st|nd|rd|th)|d)?(?![0-9])|(?:{'|'.join(_DAY_WORDS).replace('-', '[- ]')})\b)"
_YEAR = r"(?:1[0-9]{3}|20[0-9]{2})"
_GAP = rf"{SPACE}{{0,2}}[,./-]?{SPACE}{{0,2}}"
_END = r"(?![0-9a-z%]|[.,:][0-9]{1,3}\b)"

# The month is the anchor, and the day and year are looked for on either side of it.
_MONTH = re.compile(rf"(?=[JFMASONDjfmasond][AEPUCOaepuco])(?<![A-Za-z])(?ai:{_MONTH_NAME})")
_DAY_BEFORE = re.compile(rf"(?<![\w:/$])(?<![0-9][.,])({_DAY})(?:(?: day)? of |\.?{SPACE}{{0,2}}|[/-])\Z", re.I)
_YEAR_BEFORE = re.compile(rf"(?<![\w.])({_YEAR})(?:,?{SPACE}|[/-])\Z")
_YEAR_AFTER = re.compile(rf"(?:{_GAP}|,? (?:of|in) )({_YEAR}|['’][0-9]{{2}}){_END}", re.I)
_SHORT_YEAR_AFTER = re.compile(rf"[/-]([0-9]{{2}}){_END}", re.I)
_DAY_AFTER = re.compile(rf"(?:{SPACE}{{0,2}}|[/-]| the )({_DAY})(?![a-z%]|[.:][0-9]|,[0-9]{{3}}\b)", re.I)
_NUMERIC = re.compile(
    r"([0-9](?<![\w/.+-].)[0-9]{0,3}) ?([/.-]) ?([0-9]{1,2}) ?\2 ?([0-9]{1,4})(?![0-9]|\2[0-9]{1,4}\b(?![/.]))"
    r"|(?:0(?<![\w/.+-].)[1-9]|1(?<![\w/.+-].)[0-2])/(?:19|20)[0-9]{2}(?![\w/])"
)
_RANGE_END = re.compile(r"-([0-9]{1,4})([/.])([0-9]{1,2})\2([0-9]{1,4})(?![0-9])")
_LONE_YEAR = re.compile(
    rf"[12](?<![\w$£€#+].)(?<![0-9][.,:].)(?:(?<=1)[0-9]|0)[0-9]{{2}}(?![\w%]|[.,:][0-9]{{1,3}}\b)"
    rf"|['’‘](?<![\w'’‘].)[0-9]{{2}}(?![\w'’{DASHES}])"
)
_LEAP_YEAR = 2000


def find_dates(text: str) -> Iterator[Value]:
    """Dates in order. One whose day, month or century cannot be told keeps its spelling as its normal form."""
    done = 0
    for date in sorted([*_dates_with_month_names(text), *_numeric_dates(text)]):
        if date.start >= done:
            done = date.end
            yield date


def find_years(text: str) -> Iterator[Value]:
    for year in _LONE_YEAR.finditer(text):
        yield Value(*year.span(), "year", year[0] if len(year[0]) == 4 else "'" + year[0][1:])


def _dates_with_month_names(text: str) -> Iterator[Value]:
    done = 0
    for name in _MONTH.finditer(text):
        start, end = name.span()
        reach = max(done, start - 24)
        day, year = _DAY_BEFORE.search(text, reach, start), _YEAR_AFTER.match(text, end)
        day_after = None if year else _DAY_AFTER.match(text, end)
        year_after_day = day_after and _YEAR_AFTER.match(text, day_after.end())
        if year_after_day:
            day, year = day_after, year_after_day
        elif day:
            year = year or _SHORT_YEAR_AFTER.match(text, end) or _YEAR_BEFORE.search(text, reach, day.start())
        elif day_after:
            day, year = day_after, _YEAR_BEFORE.search(text, reach, start)
        parts = [part for part in (day, year) if part]
        is_verb = name[0] in ("may", "march", "mar") and len(parts) < 2
        if not parts or is_verb or (day and not year and day[1].isalpha() and " of " not in day[0]):
            continue
        start, end = min(start, *(part.start(1) for part in parts)), max(end, *(part.end(1) for part in parts))
        month = _MONTHS.index(name[0][:3].lower()) + 1
        day_number = _day_number(day[1]) if day else None
        if year and len(year[1]) != 4:
            normalized = _iso(None, month, day_number) and text[start:end]
        else:
            normalized = _iso(int(year[1]) if year else None, month, day_number)
        if normalized:
            done = end
            yield Value(start, end, "date", normalized)


def _numeric_dates(text: str) -> Iterator[Value]:
    for match in _NUMERIC.finditer(text):
        if not match[1]:
            yield Value(*match.span(), "date", f"{match[0][3:]}-{match[0][:2]}")
            continue
        for date in filter(None, (match, _RANGE_END.match(text, match.end()))):
            start, end = date.start(1), date.end()
            if readings := _readings(*date.groups()):
                is_sure = len(readings) == 1 and 4 in (len(date[1]), len(date[4]))
                yield Value(start, end, "date", readings.pop() if is_sure else text[start:end])


def _readings(first: str, separator: str, second: str, third: str) -> set[str]:
    """Each real date that three numbers can stand for."""
    if re.fullmatch(_YEAR, first) and len(third) <= 2:
        orders = [(int(first), int(second), int(third))]
    elif len(first) <= 2 and (re.fullmatch(_YEAR, third) or len(third) == 2):
        if len(third) == 2 and separator == "." and len(first + second) < 4:
            return set()  # a version or section number
        year = int(third) if len(third) == 4 else _LEAP_YEAR
        orders = [(year, int(first), int(second)), (year, int(second), int(first))]
    else:
        return set()
    return {iso for order in orders if (iso := _iso(*order))}


def _day_number(day: str) -> int:
    if digits := re.match("[0-9]+", day):
        return int(digits[0])
    word = day.casefold().replace(" ", "-")
    return _DAY_WORDS.index(word) + 1 if word in _DAY_WORDS else 0


def _iso(year: int | None, month: int, day: int | None) -> str | None:
    try:
        iso = datetime.date(year or _LEAP_YEAR, month, 1 if day is None else day).isoformat()
    except ValueError:
        return None
    if day is None:
        return iso[:7]
    return iso if year else "-" + iso[4:]
