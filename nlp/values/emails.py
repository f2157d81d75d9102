"""Email addresses: plain, spelled out against harvesters, and masked.

The normal form is the plain address in lower case; for a masked one, `*@host`.
"""

import re
from collections.abc import Iterator

from nlp.values.domains import FILE_TYPES, top_level_domains
from nlp.values.span import SPACE, Value

_GAP = f"{SPACE}{{0,2}}"
_OPEN, _CLOSE = r"""[\[({<*"'/]""", r"""[\])}>*"'/]"""
_AT = re.compile(
    r"[@＠&aA](?:(?<=[@＠])|(?<=&)(?:#0*64|#x40|commat);|(?<=[\W_][aA])[tT](?:[ -]?sign)?(?![^\W_]))",
)
_BEFORE_AT = re.compile(rf"{_GAP}(?:(?P<open>{_OPEN}{{1,2}}|[_-]){_GAP})?\Z")
_AFTER_AT = re.compile(rf"{_GAP}(?P<close>{_CLOSE}{{1,2}}|[_-])?{_GAP}")
_SPELLED_DOT = (
    rf"{_GAP}{_OPEN}{_GAP}(?i:dot|d0t|period|\.){_GAP}{_CLOSE}{_GAP}"
    rf"|{SPACE}(?i:dot|d0t|-dot-|_dot_){SPACE}|(?i:_dot_|-dot-)"
)
_DOT = re.compile(rf"{_SPELLED_DOT}|{SPACE}\.{SPACE}?|\.{SPACE}?")
_HAS_SPELLED_DOT = re.compile(_SPELLED_DOT)
_LABEL = re.compile(r"(?:[A-Za-z0-9]|-(?!(?i:dot)-)){1,63}")
_RUN_ON = re.compile(r"(?:com|org|net|edu|gov)(?=[A-Z]|(?:phone|tel|fax|office|web|home|http)(?![\w-]*\.\w))")
_LOCAL = re.compile(
    rf"(?:[{{\[(](?P<group>[\w.+ -]{{1,40}}(?:[,|;][\w.+ -]{{1,40}}){{0,15}})[}}\])]"
    rf"|(?<![\w*…+-])(?P<one>[\w*…][\w*….+%'-]{{0,63}}+(?:(?:{_SPELLED_DOT}| \. )[\w+-]{{1,40}}+){{0,3}}|\.{{3}}))\Z"
)
_EMAIL_LABEL = re.compile(r"\b(?:e-?mail|mail|mailto|contact)\b(?: (?:address|me|is|at|to)\b){0,2}\W{0,4}\Z", re.I)
_PLACEHOLDER = re.compile(
    r"(?:e-?mail|x{3,}|\wx{4,}\w?|_+|user-?(?:name|id)"
    r"|(?:(?:my|your)?[._-]?(?:first|last|sur|given|family)[._ -]?name[._-]?)+"
    r"|first[._]last|(?:my|your)[._-]?(?:name|email)|.*(?:[*…]|\.\.).*)"
)
_FUNCTION_WORDS = (
    "a an the this that me us him her them it is are was were be am and or look work works found available"
)
_NOT_NAMES = frozenset(_FUNCTION_WORDS.split())


def find_emails(text: str) -> Iterator[Value]:
    done = 0
    for at in _AT.finditer(text):
        if at.start() <= done:
            continue
        after = _AFTER_AT.match(text, at.end())
        assert after  # it may be empty
        labels, end = _host(text, after.end())
        if not labels or text.startswith("@", end):
            continue
        before = _BEFORE_AT.search(text, max(done, at.start() - 6), at.start())
        assert before
        is_bracketed = bool(before["open"] and after["close"])
        local_end = at.start() if before["open"] and not is_bracketed else before.start()
        local = _LOCAL.search(text, max(done, local_end - 160), local_end)
        if not local:
            continue
        names = [_DOT.sub(".", name.strip()).lower() for name in re.split("[,|;]", local["group"] or local["one"])]
        start, host = local.start(), ".".join(labels).lower()
        if not is_bracketed and not _is_meant_as_address(text, start, at, end, names[0], labels[0]):
            continue
        done = end
        for name in filter(None, names):
            if _PLACEHOLDER.fullmatch(name):
                yield Value(start, end, "masked-email", f"*@{host}")
            elif " " not in name:
                address = f"{name}@{host}"
                yield Value(start, end, "email" if text[start:end].lower() == address else "spelled-email", address)


def _host(text: str, start: int) -> tuple[list[str], int]:
    """The labels of the host name that starts here and where it ends, or no labels."""
    labels: list[str] = []
    best: tuple[list[str], int] = [], start
    unlisted = best
    is_plain, dot = True, ""
    while len(labels) < 8 and (label := (_RUN_ON.match(text, start) if labels else None) or _LABEL.match(text, start)):
        word = label[0].rstrip("-")
        starts_sentence = best[0] and (dot == ". " or (dot == "." and word.istitle() and labels[-1].islower()))
        if starts_sentence and not (labels[-1] in ("edu", "ac", "co") and word in ("cn", "uk", "jp", "au", "tw", "kr")):
            break
        labels.append(word)
        if len(labels) > 1:
            if word.lower() in FILE_TYPES:
                return [], start
            if word.lower() in top_level_domains() and (dot != ". " or word.islower()):
                best = labels.copy(), start + len(word)
            elif is_plain and word.isalpha() and len(word) > 2:
                unlisted = labels.copy(), start + len(word)
        if not (separator := _DOT.match(text, label.end())):
            break
        dot, start = separator[0], separator.end()
        is_plain &= dot == "."
    return best if best[0] else unlisted


def _is_meant_as_address(text: str, start: int, at: re.Match[str], end: int, name: str, first_label: str) -> bool:
    """Tell "jdoe at example.org" from "teaches at example.org", and "jdoe @example.org" from a handle."""
    is_word = at[0][0] in "aA"
    if is_word and not (text[at.start() - 1].isspace() and text[at.end()].isspace()):
        return False
    if not text[at.start() - 1].isspace():
        return True
    if name in _NOT_NAMES or first_label.lower() in ("www", "the", "a"):
        return False
    if _HAS_SPELLED_DOT.search(text, start, end) or _EMAIL_LABEL.search(text, max(0, start - 30), start):
        return True
    if re.split(r"\W", text[at.end() : end])[-1].lower() not in top_level_domains():
        return False
    if not is_word or name in ("email", "e-mail") or (at[0] == "AT" and not text[start:end].isupper()):
        return True
    return bool(re.search(r"[a-z][._][a-z]{2}|[a-z][0-9]", name))
