"""What is shipped from training holds no person's name or contact details."""

import re

from nlp.lexicon import Lexicon
from nlp.words import FUNCTION_WORDS
from personfacts.corpora import open_corpus
from personfacts.gazetteers import load_gazetteers
from personfacts.locations import GAZETTEERS, RULES
from personfacts.weights import read_weights


def learned_constants():
    slots = [slot for path in RULES.glob("*.weights.tsv") for slot in read_weights(path).values]
    seeds = [word for words in load_gazetteers(GAZETTEERS).seeds.values() for word in words]
    assert len(slots) > 1000
    assert seeds
    return {constant for _, constants in slots for constant in constants} | set(seeds)


def learned_words():
    return {word for constant in learned_constants() for word in constant.split()} - FUNCTION_WORDS


def test_no_contact_details():
    assert [text for text in learned_constants() if re.search(r"\w@|\d{4}|://|www\.", text)] == []


def test_no_given_names():
    lists = Lexicon.load(GAZETTEERS).lists
    given = {name.lower() for name in lists["male-name"] + lists["female-name"] if len(name) > 2}
    assert learned_words() & given == set()


def test_no_training_names(shared_data):
    names = open_corpus("weps2:train", shared_data("weps").parent).names
    assert learned_words() & {part.lower() for name in names for part in name.split()} == set()
