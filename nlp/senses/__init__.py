"""Word senses from WordNet: synonyms and classes, the sense meant in a sentence, and links for values."""

from nlp.senses.choice import Use, choose_senses
from nlp.senses.inventory import Sense, WordNet
from nlp.senses.links import link

__all__ = ["Sense", "Use", "WordNet", "choose_senses", "link"]
