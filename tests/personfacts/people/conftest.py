import pytest

from personfacts import locations
from personfacts.analysis import analyse
from personfacts.model import Fact, Page
from personfacts.people import PeopleOptions, find_people, sketch_pages
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings

TEXTS = {
    "ice-1": "Mira Tolland is a glaciologist at Larkmoor University. With Hugo Brandreth she drilled ice cores on "
    "the Vesterhavn Glacier, to measure firn and meltwater.",
    "ice-2": "Meltwater is hollowing the Vesterhavn Glacier, says Mira Tolland of Larkmoor University. The "
    "glaciologist and Hugo Brandreth found it in ice cores.",
    "ice-3": "A seminar on firn, meltwater and ice cores, by glaciologist Mira Tolland, of Larkmoor University.",
    "cello-1": "Mira Tolland is a cellist with the Tidewater Quartet. She recorded the sonatas of Brahms with the "
    "pianist Osric Venn.",
    "cello-2": "At the recital, cellist Mira Tolland left the Tidewater Quartet to play Brahms sonatas with pianist "
    "Osric Venn.",
    "bread": "Our bakery thanks Mira Tolland, whose sourdough loaves and rye buns won at the county fair.",
}


class Namesakes:
    """Runs the people step on texts, with facts that the test gives, so that no attribute rule has a say."""

    texts = TEXTS
    step = load_rulebook(locations.RULES).steps["people"]

    def sketches(self, texts=TEXTS, facts=(), name="Mira Tolland", persons=None):
        """A fact is a page, an attribute, a value, and optionally a probability and a normal form."""
        pages = [
            Page(name, page, text.replace("Mira Tolland", name), "text", person=(persons or {}).get(page))
            for page, text in texts.items()
        ]
        analysed = analyse(pages, Settings(jobs=1))
        clean = {item.page.id: item.text for item in analysed}
        return sketch_pages(analysed, [self._fact(name, clean[fact[0]], *fact) for fact in facts])

    def find(self, texts=TEXTS, facts=(), persons=None, **options):
        (people,) = find_people(self.sketches(texts, facts, persons=persons), self.step, PeopleOptions(**options))
        return people

    def clusters(self, people):
        return sorted(sorted(profile.pages) for profile in people.profiles)

    def profile(self, *facts, **options):
        """Of one given person, with a page for each fact: an attribute, a value, and so on."""
        texts = {str(n): f"Note {n} on Mira Tolland: {fact[1]}" for n, fact in enumerate(facts)}
        own = [(str(n), *fact) for n, fact in enumerate(facts)]
        return self.find(texts, own, dict.fromkeys(texts, "one"), **options).profiles[0]

    def _fact(self, name, text, page, attribute, value, probability=0.9, normalized=None):
        start = text.index(value)
        normalized = normalized or value.lower().replace(".", "").replace(",", "")
        return Fact(name, page, attribute, value, normalized, probability, "stated", start, start + len(value), ())


@pytest.fixture(scope="session")
def namesakes():
    return Namesakes()
