"""Parses written by hand, so that tests load no model."""

from spacy.lang.en import English
from spacy.tokens import Doc

_VOCABULARY = English().vocab
_POS = {"VB": "VERB", "MD": "AUX", "NNP": "PROPN", "NN": "NOUN", "IN": "ADP", "CD": "NUM", "JJ": "ADJ", "PRP": "PRON"}


def parse(text):
    """Each token is `word[=lemma]/TAG/relation/head`, the head being the first word with that spelling."""
    rows = [token.split("/") for token in text.split()]
    words = [row[0].partition("=")[0] for row in rows]
    return Doc(
        _VOCABULARY,
        words,
        lemmas=[row[0].rpartition("=")[2] for row in rows],
        tags=[row[1] for row in rows],
        pos=[next((pos for tag, pos in _POS.items() if row[1].startswith(tag)), "X") for row in rows],
        deps=[row[2] for row in rows],
        heads=[words.index(row[3]) if len(row) > 3 else place for place, row in enumerate(rows)],
    )
