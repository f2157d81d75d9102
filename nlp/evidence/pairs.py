"""Relations between two mentions of one sentence."""

from nlp.evidence.document import Mention, Sentence, Tables
from nlp.evidence.phrases import LIST_JOINS


def observe_pairs(sentence: Sentence, tables: Tables) -> None:
    starting: dict[int, list[Mention]] = {}
    mentions = [mention for mention in sentence.mentions.values() if "pronoun" not in mention.shapes]
    for mention in mentions:
        starting.setdefault(mention.first, []).append(mention)
    for mention in mentions:
        end = mention.end
        if sentence.word(end) == "(" and sentence.word(end + 2) == ")":
            bracketed = (other for other in starting.get(end + 1, ()) if other.end == end + 2)
            tables["Abbreviates"].extend((other.id, mention.id) for other in bracketed if other.words[0].isupper())
        following = end
        while sentence.word(following).lower() in LIST_JOINS and following - end < 2:
            following += 1
        if following > end and _is_whole(mention):
            following += sentence.word(following) in ("the", "a", "an")
            tables["Coordinated"].extend(
                (mention.id, other.id) for other in starting.get(following, ()) if _is_whole(other)
            )


def _is_whole(mention: Mention) -> bool:
    phrase = mention.sentence.phrases[mention.sentence.phrase_at[mention.first]]
    return (phrase.first, phrase.end) == (mention.first, mention.end)
