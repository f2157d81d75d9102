"""Measures who "he" and "she" mean on the GUM biographies, where the target is each article's subject."""

import re
from collections import Counter
from html import escape
from pathlib import Path

import harness

from nlp.evidence import annotate
from nlp.layout import read_layout
from nlp.lexicon import Lexicon
from nlp.models import DEFAULT_PARSER, load_parser
from nlp.names import PersonName
from nlp.reading.parsing import parse_passages
from nlp.words import PRONOUN_GENDER
from personfacts import locations
from personfacts.scoring.attributes import Counts


def read_biography(path: Path) -> tuple[str, list[str], list[bool]]:
    """Its subject's name, its sentences, and for each gendered pronoun whether it means the commonest referent."""
    text = path.read_text(encoding="utf-8")
    name = re.sub(r" \(.*", "", re.findall(r"^# meta::title = (.*)", text, re.MULTILINE)[0])
    tokens = [line.split("\t") for line in text.splitlines() if re.match(r"\d+\t", line)]
    referents = [re.findall(r"\((\d+)-person", token[9])[-1:] for token in tokens if token[1].lower() in PRONOUN_GENDER]
    subject = Counter(re.findall(r"\((\d+)-person", text)).most_common(1)[0][0]
    return name, re.findall(r"^# text = (.*)", text, re.MULTILINE), [found == [subject] for found in referents]


def counts_of(answers: list[bool], gold: list[bool]) -> Counts:
    pairs = Counter(zip(answers, gold, strict=True))
    return Counts(pairs[True, True], pairs[True, False], pairs[False, True])


def main() -> None:
    data = harness.data_folder(harness.options(__doc__).parse_args().data, "linguistics", "gum_bio")
    parser, lexicon = load_parser(DEFAULT_PARSER, locations.cache_folder()), Lexicon.load(locations.GAZETTEERS)
    totals = dict.fromkeys(("every pronoun", "ours, all links", "ours, sure links"), Counts())
    for path in sorted((data / "gum_bio" / "dep").glob("*.conllu")):
        name, sentences, gold = read_biography(path)
        layout = read_layout(f"<title>{escape(name)}</title>" + "".join(f"<p>{escape(s)}" for s in sentences), True)
        parses = parse_passages(((layout.text_of(block), True) for block in layout.blocks), parser)
        passages = [(block.start, parses[layout.text_of(block), True]) for block in layout.blocks]
        document = annotate(layout, passages, PersonName.parse(name), lexicon)
        sure = {(person.sentence.number, person.first): person.confidence for person in document.targets()}
        confidences = [
            sure.get((sentence.number, index), 0.0)
            for sentence in document.sentences
            for index, word in enumerate(sentence.lowered)
            if word in PRONOUN_GENDER
        ]
        for label, least in zip(totals, (-1.0, 0.0, 0.5), strict=True):
            totals[label] += counts_of([confidence > least for confidence in confidences], gold)
    for label, counts in totals.items():
        print(f"{label:17} P {counts.precision:.1%}  R {counts.recall:.1%}  F {counts.f:.1%}  of {counts.expected}")


if __name__ == "__main__":
    main()
