"""Runs spaCy over passages and keeps what it finds as plain data, so later stages never load it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_BATCH = 64


class Parse(NamedTuple):
    """One passage. Offsets are within it; the fields after them are empty if it was only split into words.

    `arcs` are collapsed dependencies (head, relation, dependent), `frames` are (predicate, role, argument),
    `predicates` are (token, the verb it stands for) and `entities` are (first, end, label), all in token numbers.
    """

    words: tuple[str, ...]
    offsets: tuple[int, ...]
    lemmas: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    heads: tuple[int, ...] = ()
    arcs: tuple[tuple[int, str, int], ...] = ()
    frames: tuple[tuple[int, str, int], ...] = ()
    predicates: tuple[tuple[int, str], ...] = ()
    entities: tuple[tuple[int, int, str], ...] = ()
    # Of the tokens' senses in WordNet.
    synonyms: tuple[tuple[int, str], ...] = ()
    classes: tuple[tuple[int, str], ...] = ()


def parse_passages(requests: Iterable[tuple[str, bool]], parser: Language) -> dict[tuple[str, bool], Parse]:
    """Answers each distinct (text, whether to parse it) once."""
    distinct = sorted(set(requests))
    parses = {(text, False): _words_of(parser.tokenizer(text)) for text, parse in distinct if not parse}
    texts = [text for text, parse in distinct if parse]
    for text, doc in zip(texts, parser.pipe(texts, batch_size=_BATCH), strict=True):
        parses[text, True] = parse_of(doc)
    return parses


def _words_of(doc: Doc) -> Parse:
    return Parse(tuple(token.text for token in doc), tuple(token.idx for token in doc))


def parse_of(doc: Doc) -> Parse:
    from nlp.dependencies import collapse
    from nlp.roles import find_roles, predicate_lemma

    arcs = collapse(doc)
    frames = find_roles(doc, arcs)
    return _words_of(doc)._replace(
        lemmas=tuple(token.lemma_.lower() for token in doc),
        tags=tuple(token.tag_ for token in doc),
        heads=tuple(token.head.i for token in doc),
        arcs=tuple(arc[:] for arc in arcs),
        frames=tuple(frame[:] for frame in frames),
        predicates=tuple((index, predicate_lemma(doc[index])) for index in sorted({frame[0] for frame in frames})),
        entities=tuple((entity.start, entity.end, entity.label_) for entity in doc.ents),
    )
