"""Phone and fax numbers. The normal form is E.164 where the number is valid, and otherwise its digits."""

import functools
import re
from collections.abc import Iterator

from nlp.values.span import DASHES, SPACE, Value

_SEPARATOR = rf"(?:{SPACE}|[{DASHES}./·()])"
_RUN = re.compile(
    rf"(?=[0-9(+])(?<![0-9$£€])(?:\+{SPACE}?\(?|\({SPACE}?\+?|\+\+)?[0-9]++(?:{_SEPARATOR}{{1,4}}+[0-9]++)*+"
)
_GROUP = re.compile(r"\(?\+{0,2}\(?[0-9]+")
_NORTH_AMERICAN = re.compile(
    rf"(?<![0-9])(?:(?:\(\+?1\)|(?:\+{SPACE}?|00)?1){_SEPARATOR}{{0,3}}?)?"
    rf"(?:\({SPACE}?[2-9][0-9]{{2}}{SPACE}?\){_SEPARATOR}{{0,3}}|[2-9][0-9]{{2}}{_SEPARATOR}{{1,3}})"
    rf"[2-9][0-9]{{2}}{_SEPARATOR}{{1,3}}[0-9]{{4}}(?![0-9]|[{DASHES}][0-9]\b)"
)
_LOCAL = re.compile(rf"([2-9][0-9]{{2}})[{DASHES}]([0-9]{{4}})")
_INTERNATIONAL = re.compile(rf"\(?{SPACE}?(?:\++|00(?=[ -]?[1-9])|011(?=[ -][1-9][0-9]{{0,2}}[ -]))")
_YEARS = re.compile(r"\(?(?:1[0-9]|20)[0-9]{2}(?:\D+(?:1[0-9]|20)?[0-9]{2})*")
_EXTENSION = re.compile(
    rf",?{SPACE}{{0,2}}(\()?(?:extension|extn?|ex|x)[.:]?{SPACE}?#?([0-9]{{1,6}})(?![0-9])(?(1)\))", re.I
)
_LABEL = re.compile(
    r"(?:\b(?:(?:tele|cell)?phone|t[eé]l|telefon|ph|fon|(?:tele)?fax|facsimile|mobile|mob|cell|voice|call|pager)"
    r"\b(?:\W{0,2}(?:number|no|nr|office|work|home|me|us|at|on|[owh])\b){0,2}|\b[tfpm] ?:|[☎☏📞])\W{0,6}\Z",
    re.I,
)
_OTHER_LABEL = re.compile(
    r"\b(?:is[bs]n(?:-1[03])?|doi|orcid|pp?|pages?|vol|patent|grant|case|id|box|zip)\b\W{0,4}\Z", re.I
)
_MOST_DIGITS = 15


def find_phones(text: str) -> Iterator[Value]:
    done = 0
    for run in _RUN.finditer(text):
        if len(run[0]) < 6 or run.end() <= done:
            continue
        before = text[max(0, run.start() - 30) : run.start()]
        is_labelled = bool(_LABEL.search(before))
        if not is_labelled and (before[-1:].isalpha() or _OTHER_LABEL.search(before)):
            continue
        is_in_brackets = run[0][0] == "(" and run[0].count("(") > run[0].count(")")
        for start, end in _numbers_in(text, max(done, run.start() + is_in_brackets), run.end(), is_labelled):
            extension = _EXTENSION.match(text, end)
            done = extension.end() if extension else end
            yield Value(start, done, "phone", normalize_phone(text[start:done]))


def normalize_phone(text: str) -> str:
    extension = _EXTENSION.search(text)
    number = text[: extension.start()] if extension else text
    digits = _digits(number)
    if not digits:
        return text
    if prefix := _INTERNATIONAL.match(number):
        international = "+" + _digits(number[prefix.end() :].replace("(0)", ""))
        digits = _valid(international) or international
    elif _NORTH_AMERICAN.fullmatch(number):
        digits = _valid("+1" + digits[-10:]) or digits
    return f"{digits} ext. {extension[2]}" if extension else digits


def _numbers_in(text: str, start: int, end: int, is_labelled: bool) -> Iterator[tuple[int, int]]:
    """A run of digit groups may hold several numbers, or a postcode and then a number."""
    while end - start >= 6:
        if length := _leading_number(text[start : min(end, start + 40)], is_labelled):
            yield start, start + length
            start += length
        elif american := _NORTH_AMERICAN.search(text, start, end):
            yield american.span()
            start = american.end()
        else:
            return
        following = _GROUP.search(text, start, end)
        start = following.start() if following else end


def _leading_number(run: str, is_labelled: bool) -> int:
    """The length of the phone number that this run of digit groups starts with, or 0."""
    ends = [group.end() for group in _GROUP.finditer(run)]
    if prefix := _INTERNATIONAL.match(run):
        for end in reversed(ends):
            if _valid("+" + _digits(run[prefix.end() : end])):
                return end
        if "+" in prefix[0] and 8 <= len(_digits(run)) <= _MOST_DIGITS and not re.fullmatch(r"\+\d+\.\d+", run):
            return len(run)
    if american := _NORTH_AMERICAN.match(run):
        return american.end()
    # A spaced slash parts two numbers, unless all that it follows is an area code.
    run = next((run[:end] for end in ends if run.startswith(" / ", end) and len(_digits(run[:end])) > 6), run)
    return len(run) if _is_national_number(run, is_labelled) else 0


def _is_national_number(run: str, is_labelled: bool) -> bool:
    groups = re.findall("[0-9]+", run)
    digits = "".join(groups)
    if not 6 <= len(digits) <= _MOST_DIGITS:
        return False
    if is_labelled:
        return not (_YEARS.fullmatch(run) and all(group[:2] in ("18", "19", "20") for group in groups))
    if local := _LOCAL.fullmatch(run):
        # 980-1037 is a life span or a page range, and 500-1000 an amount.
        return not (0 < int(local[2]) - int(local[1]) < 150 or (local[1].endswith("0") and local[2].endswith("00")))
    lengths = [len(group) for group in groups]
    is_check_digit, is_zip_code, is_decimal = lengths[-1] == 1, lengths == [5, 4], re.search(r"\b0\.[0-9]", run)
    if len(groups) < 2 or is_check_digit or is_zip_code or is_decimal or _YEARS.fullmatch(run):
        return False
    if re.match(r"\(?0[1-9]", run):
        return 9 <= len(digits) <= 12 and (lengths[-1] > 2 or len(groups) >= 4)
    if re.fullmatch(r"\([0-9]{2,3}\) ?[0-9]{4,5}[ -][0-9]{4}", run):
        return True
    # A country code without its plus sign.
    is_dashed = re.fullmatch(r"(?:\([0-9]{1,3}\) ?|[0-9]{1,3}-)[0-9]+(?:-[0-9]+)+", run)
    return bool(is_dashed and len(digits) >= 10 and lengths[-1] >= 4 and _valid("+" + digits))


def _digits(text: str) -> str:
    return re.sub("[^0-9]", "", text)


@functools.lru_cache(4096)
def _valid(international: str) -> str | None:
    import phonenumbers

    try:
        number = phonenumbers.parse(international)
    except phonenumbers.NumberParseException:
        return None
    if not phonenumbers.is_valid_number(number):
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
