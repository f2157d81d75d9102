"""Why two pages are in one profile."""

from collections import defaultdict, deque
from collections.abc import Iterable

from personfacts.model import Merge


def explain_merge(merges: Iterable[Merge], page: str, other: str) -> list[Merge]:
    """The chain of one name's merges that leads from `page` to `other`. Empty if no profile has both."""
    touching = defaultdict(list)
    for merge in merges:
        touching[merge.person, merge.page].append((merge.other, merge))
        touching[merge.person, merge.other].append((merge.page, merge))
    # Staying within one person keeps a chain from passing through a list of namesakes.
    pending = deque(start for start in touching if start[1] == page)
    steps: dict[tuple[str, str], tuple[str, Merge] | None] = dict.fromkeys(pending)
    while pending:
        person, reached = pending.popleft()
        if reached == other:
            chain = []
            while step := steps[person, reached]:
                reached, merge = step
                chain.append(merge)
            return chain[::-1]
        for following, merge in touching[person, reached]:
            if (person, following) not in steps:
                steps[person, following] = reached, merge
                pending.append((person, following))
    return []
