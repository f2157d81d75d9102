"""A parsed page and a name in, evidence tables out. `rules/schema.mln` declares and describes each table."""

from collections import defaultdict
from collections.abc import Sequence

from nlp.evidence.candidates import find_candidates
from nlp.evidence.coreference import aboutness, resolve_pronouns
from nlp.evidence.document import Document, Mention, Tables
from nlp.evidence.pairs import observe_pairs
from nlp.evidence.people import find_people
from nlp.evidence.phrases import find_phrases
from nlp.evidence.placement import Placement
from nlp.evidence.proximity import Proximity
from nlp.evidence.spans import observe_span
from nlp.evidence.syntax import observe_syntax
from nlp.layout import Layout
from nlp.lexicon import Lexicon
from nlp.names import PersonName
from nlp.reading.parsing import Parse


def annotate(layout: Layout, passages: Sequence[tuple[int, Parse]], name: PersonName, lexicon: Lexicon) -> Document:
    """Finds the people, phrases and candidate values in the passages, each given with its offset."""
    document = Document(layout, passages, name, lexicon)
    find_people(document)
    document.about = aboutness(document)
    resolve_pronouns(document)
    for sentence in document.sentences:
        find_phrases(document, sentence)
        find_candidates(document, sentence)
    return document


def observe(document: Document, page: str, person: str) -> Tables:
    """The tables, with `page` and `person` as the constants for those two. Token and mention ids start at 0."""
    tables: Tables = defaultdict(list)
    if not any(target.how in ("exact", "variant", "inverted", "initial") for target in document.targets()):
        return tables
    tables["Target"].append((page, person))
    tables["About"].append((page, document.about))
    proximity, placement = Proximity(document), Placement(document)
    by_sentence: defaultdict[int, list[Mention]] = defaultdict(list)
    for mention in document.mentions:
        if "pronoun" not in mention.shapes:
            if not proximity.observe(mention, tables):
                del mention.sentence.mentions[mention.first, mention.end]
                continue
            by_sentence[mention.sentence.number].append(mention)
        tables["OnPage"].append((mention.id, page))
        tables["InSentence"].append((mention.id, mention.sentence.first_token))
        if mention.who == "target":
            tables["Refers"].append((mention.id, person, mention.how, mention.confidence))
    for sentence in document.sentences:
        if sentence.parse.heads:
            observe_syntax(sentence, tables)
        if mentions := by_sentence.get(sentence.number):
            placement.observe(sentence, mentions, tables)
            observe_pairs(sentence, tables)
            for mention in mentions:
                observe_span(document, mention, tables)
    return tables
