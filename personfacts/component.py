"""A spaCy pipeline component: `nlp.add_pipe("personfacts")` fills `doc._.person_facts` and `doc.spans`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from unicodedata import combining, normalize

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from personfacts.model import Fact, Page
from personfacts.settings import Settings

SPANS = "personfacts"
_SPAN_FIELDS = ("name", "attribute", "value", "normalized", "probability", "kind", "start", "end", "rules")

Doc.set_extension("person_name", default=None, force=True)
Doc.set_extension("person_facts", default=None, force=True)


@Language.factory(
    "personfacts",
    default_config={"person": None, "rules": None, "threshold": None, "model": Settings.model},
    assigns=["doc.spans", "doc._.person_facts"],
)
def make_component(
    nlp: Language, name: str, person: str | None, rules: str | None, threshold: float | None, model: str
) -> "PersonFacts":
    settings = Settings(threshold=threshold, model=model, cache=None)
    return PersonFacts(person, replace(settings, rules=Path(rules)) if rules else settings)


class PersonFacts:
    """Reads each `Doc` for `doc._.person_name`, or else `person`, or else the person that it is about.

    It parses the text with the model that the weights were learned with, so it needs no other component.
    """

    def __init__(self, person: str | None, settings: Settings) -> None:
        self._person, self._settings = person, settings

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        for batch in minibatch(docs, min(batch_size, 128)):
            self._annotate(batch)
            yield from batch

    def _annotate(self, docs: Sequence[Doc]) -> None:
        from personfacts.analysis import analyse
        from personfacts.steps import facts_of_groups, readable

        # As the one page of a person of its own, a text gives the same facts whatever is batched with it.
        pages = [
            Page(doc._.person_name or self._person or "", str(number), doc.text, "text", person=str(number))
            for number, doc in enumerate(docs)
        ]
        analysed = readable(analyse(pages, self._settings))
        facts = facts_of_groups([analysed], self._settings) if analysed else []
        cleaned = {page.page.id: page.text for page in analysed}
        for page, doc in zip(pages, docs, strict=True):
            _attach(doc, [fact for fact in facts if fact.page == page.id], cleaned.get(page.id, ""))


def _attach(doc: Doc, facts: Sequence[Fact], cleaned: str) -> None:
    """Facts are plain dictionaries, which spaCy can save and send between processes."""
    text = doc.text
    places = _places(cleaned, text) if facts else []
    doc._.person_facts, spans = [], []
    for fact in sorted(facts, key=lambda fact: (fact.start or 0, fact.attribute, fact.value)):
        if fact.start is not None and fact.end is not None:
            start, end = places[fact.start][0], places[fact.end - 1][1]
            fact = replace(fact, start=start, end=end, value=text[start:end])
            spans.append(doc.char_span(start, end, fact.attribute, alignment_mode="expand"))
        doc._.person_facts.append({key: value for key, value in asdict(fact).items() if key in _SPAN_FIELDS})
    doc.spans[SPANS] = [span for span in spans if span is not None]


def _places(cleaned: str, text: str) -> list[tuple[int, int]]:
    """Each cleaned character's span in the text. Cleaning drops characters, and changes white space and accents."""
    places, start, end = [], 0, 0
    for character in cleaned:
        if not (character.isspace() or combining(_base(character))):
            start = next(at for at in range(end, len(text)) if _base(text[at]) == _base(character))
            end = next((at for at in range(start + 1, len(text)) if not combining(text[at])), len(text))
        places.append((start, end))
    return places


def _base(character: str) -> str:
    return normalize("NFD", character)[0]
