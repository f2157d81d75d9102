"""The parts of a long page that the report keeps: its beginning, and the surroundings of each value."""

from collections.abc import Iterable, Sequence

CHARACTERS_IN_ALL = 5_000_000
_CONTEXT = 500


def allowance(lengths: Sequence[int], total: int = CHARACTERS_IN_ALL) -> int:
    """The most characters from the start of each page that fit in `total`. Short pages leave room for long ones."""
    for done, length in enumerate(sorted(lengths)):
        share = total // (len(lengths) - done)
        if length > share:
            return share
        total -= length
    return max(lengths, default=0)


def excerpts(text: str, spans: Iterable[tuple[int, int]], beginning: int) -> list[tuple[int, str]]:
    """Each part's offset and text, in order and apart."""
    windows = [[0, beginning]]
    for start, end in sorted(spans):
        if start - _CONTEXT > windows[-1][1]:
            windows.append([start - _CONTEXT, end])
        windows[-1][1] = max(windows[-1][1], end + _CONTEXT)
    return [(start, text[start:end]) for start, end in windows]
