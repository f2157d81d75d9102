"""Decides whether a page is about the target, and which of its pronouns mean them."""

from collections import Counter

from nlp.evidence.document import Document, Mention, Sentence
from nlp.words import FIRST_PERSON, PRONOUN_GENDER

_FULL_NAMES = ("exact", "variant", "inverted")
_TITLE_GENDER = {"mr": "male", "sir": "male", "mrs": "female", "ms": "female", "miss": "female", "lady": "female"}
# A person stops being the topic this many characters after they were last mentioned.
_TOPIC_FADES = 1500


def aboutness(document: Document) -> str:
    """How much the page is about the target: "subject", "featured" or "mentioned"."""
    targets = [mention for mention in document.targets() if mention.how != "pronoun"]
    named = [mention for mention in targets if mention.how in _FULL_NAMES]
    headed = [mention for mention in named if document.block_of(mention.sentence).tag in ("title", "h1", "h2")]
    if headed or (named and named[0].start < 40):
        return "subject"
    return "featured" if len(targets) >= 3 or (named and named[0].start < 300) else "mentioned"


def resolve_pronouns(document: Document) -> None:
    """A pronoun means the latest subject of its gender, or else the person the page is about."""
    target_gender, about = _target_gender(document), document.about
    salient: list[Mention] = []
    for sentence in document.sentences:
        subjects = {dependent for _, relation, dependent in sentence.parse.arcs if relation.startswith("nsubj")}
        named = {person.first: person for person in sentence.people}
        quoted = False
        for index, word in enumerate(sentence.lowered):
            quoted ^= word in ('"', "“", "”")
            person = named.get(index)
            if person is None and word in PRONOUN_GENDER:
                person = _third_person(document, sentence, index, salient, target_gender, about)
            elif person is None and word in FIRST_PERSON and _is_speaker(sentence, index) and not quoted:
                speaks = about == "subject" or (salient and salient[-1].who == "target" and about == "featured")
                if speaks:
                    _add_pronoun(document, sentence, index, "first-person", 0.5)
            if person and (person.head in subjects or _opens_line(person) or _outranks(person, salient)):
                salient = [*salient[-5:], person]
        sentence.people.sort(key=lambda person: person.first)


def _is_speaker(sentence: Sentence, index: int) -> bool:
    """Not the "I" of "World War I", nor the abbreviation "ME"."""
    return sentence.words[index] != "ME" and not (index and sentence.capitalised[index - 1])


def _opens_line(person: Mention) -> bool:
    return person.first <= 2 and not person.sentence.parse.heads


def _outranks(person: Mention, salient: list[Mention]) -> bool:
    """The target stays in mind even when named in passing, unless another subject holds the sentence."""
    return person.who == "target" and not (salient and salient[-1].sentence is person.sentence)


def _third_person(
    document: Document, sentence: Sentence, index: int, salient: list[Mention], target_gender: str, about: str
) -> Mention:
    gender = PRONOUN_GENDER[sentence.lowered[index]]
    start = sentence.starts[index]
    if target_gender not in ("", gender):
        return _add_pronoun(document, sentence, index, "pronoun", 0.0)
    fitting = (person for person in reversed(salient) if person.who == "target" or _gender_of(person) in ("", gender))
    latest = next(fitting, None)
    if latest and latest.who == "target" and (start - latest.start < _TOPIC_FADES or about == "subject"):
        return _add_pronoun(document, sentence, index, "pronoun", min(latest.confidence, 0.85))
    # In a biography, a new sentence goes back to its subject more often than not.
    returns = about == "subject" and (latest is None or latest.sentence is not sentence)
    return _add_pronoun(document, sentence, index, "pronoun", 0.5 if returns else 0.0)


def _add_pronoun(document: Document, sentence: Sentence, index: int, how: str, confidence: float) -> Mention:
    mention = document.mention(sentence, index, index + 1, "pronoun")
    mention.who, mention.how, mention.confidence = "target" if confidence else "other", how, confidence
    sentence.people.append(mention)
    return mention


def _gender_of(person: Mention) -> str:
    sentence = person.sentence
    word, title = sentence.lowered[person.first], sentence.word(person.first - 1).lower().rstrip(".")
    genders = [gender for gender in ("male", "female") if f"{gender}-name" in sentence.lists[person.first]]
    return PRONOUN_GENDER.get(word) or _TITLE_GENDER.get(title) or (genders[0] if len(genders) == 1 else "")


def _target_gender(document: Document) -> str:
    """The pronouns that directly follow the name decide, unless they fit somebody named beside it.

    A name list only breaks a near tie.
    """
    votes: Counter[str] = Counter()
    listed = next((gender for mention in document.targets() if (gender := _gender_of(mention))), "")
    latest = None
    for sentence in document.sentences:
        named = {person.first: person for person in sentence.people}
        for index, word in enumerate(sentence.lowered):
            if index in named:
                latest = named[index]
            elif word in PRONOUN_GENDER and latest and latest.who == "target":
                gender = PRONOUN_GENDER[word]
                others = (_gender_of(person) for person in latest.sentence.people if person.who == "other")
                if sentence.number - latest.sentence.number <= 1 and (gender == listed or gender not in others):
                    votes[gender] += 2
                latest = None
    votes[listed] += bool(listed)
    ranked = votes.most_common(2)
    return ranked[0][0] if len(ranked) == 1 or ranked[0][1] > ranked[1][1] else ""
