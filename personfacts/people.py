"""The second inference step: from a name's pages and facts to the people who bear it."""

from collections import defaultdict
from collections.abc import Sequence

from personfacts.analysis import Analysed
from personfacts.cache import digest
from personfacts.model import Fact, Profile, ProfileValue
from personfacts.rulebook import Step


def infer_profiles(pages: Sequence[Analysed], facts: Sequence[Fact], step: Step) -> list[Profile]:
    """Pages that the input gives one `person` share a profile; every other page has its own."""
    members = defaultdict(list)
    for analysed in pages:
        members[analysed.page.person or digest(analysed.text)[:8]].append(analysed.page.id)
    profiles = []
    for person, ids in members.items():
        attributes = defaultdict(list)
        for fact in sorted((fact for fact in facts if fact.page in ids), key=lambda fact: -fact.probability):
            attributes[fact.attribute].append(ProfileValue(fact.value, fact.probability, (fact.page,)))
        profiles.append(Profile(pages[0].page.name, person, tuple(ids), {a: tuple(v) for a, v in attributes.items()}))
    return profiles
