"""How much a shared word says: more the rarer it is in English, and little if web pages use it whatever their topic."""

from collections.abc import Collection
from functools import cache
from math import log

from personfacts.people.sketch import name_words

# Frequencies are on the Zipf scale, the logarithm of occurrences in a billion words. The list ends at 3.
_UNLISTED = 2.6
_COMMONEST = 6.2
_STEM = 6
_FEW_PAGES = 30
_FURNITURE_WORDS = """
    home homepage page pages site website web search contact contacts email mail copyright rights reserved privacy
    policy terms login log sign register click link links help faq index menu navigation print view browse next
    previous back top news info information results online www com org net http https html htm php free download
    wikipedia encyclopedia edit article articles retrieved categories category external references posted comments
    comment blog archive archives rss sitemap advertise advertising profile account cart shop buy price updated
    modified skip content main related list jump disclaimer subscribe newsletter forum forums feedback add share
    biography name january february march april june july august september october november december jan feb mar apr
    jun jul aug sep oct nov dec monday tuesday wednesday thursday friday saturday sunday
"""
_FURNITURE = frozenset(_FURNITURE_WORDS.split())


@cache
def _frequencies() -> dict[str, float]:
    from wordfreq import get_frequency_list

    return {word: 9 - band / 100 for band, words in enumerate(get_frequency_list("en", "small")) for word in words}


def is_rare(word: str) -> bool:
    return word not in _frequencies() and not word.isdigit()


def stem(word: str) -> str:
    return word[:_STEM] if word in _frequencies() else word


def informativeness(word: str, given_names: Collection[str]) -> float:
    """From 0 to 1, for a folded word. Any two lists of people share given names, and any two tables numbers."""
    if word.isdigit():
        return 0.1 if len(word) < 4 else 0.25
    rarity = max(_COMMONEST - _frequencies().get(word, _UNLISTED), 0) / (_COMMONEST - _UNLISTED)
    return rarity * (0.15 if word in _FURNITURE else 0.4 if word in given_names else 1)


def commonness(name: str, pages: int) -> float:
    """From 0 for a name whose words are all rare, to about 1 for "John Smith".

    Many pages make any name common: it may be so in another language, and they offer more matches by chance.
    """
    frequencies = sorted(_frequencies().get(word, _UNLISTED) - _UNLISTED for word in name_words(name))
    return max(sum(frequencies[:2]) / 5, log(pages / _FEW_PAGES) / 4)
