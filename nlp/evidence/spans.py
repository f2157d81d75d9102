"""What a mention is, and the words around it."""

import re

from nlp.evidence.document import Document, Mention, Sentence, Tables
from nlp.evidence.phrases import list_start
from nlp.names import fold
from nlp.words import FUNCTION_WORDS

_CUE_REACH = 12
_FAR_REACHING = frozenset({"KIN", "born"})
_ARTICLES = frozenset({"the", "a", "an"})
_LEADING_ARTICLE = re.compile(r"^[Tt]he ")


def observe_span(document: Document, mention: Mention, tables: Tables) -> None:
    sentence, first, end, number = mention.sentence, mention.first, mention.end, mention.id
    text = _LEADING_ARTICLE.sub("", document.text_of(mention))
    tables["Value"].append((number, text))
    tables["Extent"].append((number, mention.stop - len(text), mention.stop))
    tables["Normal"].append((number, mention.normalized or " ".join(re.findall(r"\w+", fold(text).replace(".", "")))))
    tables["Shape"].extend((number, shape) for shape in mention.shapes)
    tables["Indicator"].extend((number, name) for name in sentence.listed(first, end))
    tables["Holds"].extend((number, name) for name in frozenset().union(*sentence.lists[first:end]))
    tables["Length"].append((number, min(end - first, 8)))
    tables["Form"].append((number, _form(mention)))
    if mention.normalized is None and not mention.who:
        words = sentence.lowered[first:end]
        tables["LastWord"].append((number, words[-1]))
        tables["Word"].extend((number, word) for word in set(words) if word.isalpha() and word not in FUNCTION_WORDS)
    if mention.shapes & {"email", "spelled-email", "url"}:
        tables["NamePart"].extend((number, part) for part in _name_parts(document, mention.normalized or text))
    before, after = _kinds_before(sentence, first), _kinds_after(sentence, end)
    tables["Before"].append((number, before[0], " ".join(before[::-1])))
    tables["After"].append((number, after[0], " ".join(after)))
    opening = sentence.phrases[list_start(sentence, sentence.phrase_at[first])].first
    if opening < sentence.phrases[sentence.phrase_at[first]].first:
        before = _kinds_before(sentence, opening)
        tables["Before"].append((number, before[0], " ".join(before[::-1])))
    tables["Cue"].extend((number, cue) for cue in _cues(sentence, first))


def _form(mention: Mention) -> str:
    """The classes of its phrases: "DEPT of MAJOR". A phrase it holds only part of is marked with a tilde."""
    sentence = mention.sentence
    phrases = sentence.phrases[sentence.phrase_at[mention.first] : sentence.phrase_at[mention.end - 1] + 1]
    kinds = [kind if kind.isupper() or kind in FUNCTION_WORDS or len(kind) == 1 else "word" for _, _, kind in phrases]
    return "~" * (phrases[0].first < mention.first) + " ".join(kinds) + "~" * (phrases[-1].end > mention.end)


def _kinds_before(sentence: Sentence, first: int) -> list[str]:
    """The two phrases before, nearest first, without articles. "^" is the start of the sentence."""
    number = sentence.phrase_at[first]
    cut = ["~" + sentence.phrases[number].kind] if sentence.phrases[number].first < first else []
    kinds = (phrase.kind for phrase in reversed(sentence.phrases[max(number - 4, 0) : number]))
    return [*cut, *(kind for kind in kinds if kind not in _ARTICLES), "^"][:2]


def _kinds_after(sentence: Sentence, end: int) -> list[str]:
    number = sentence.phrase_at[end - 1]
    cut = [sentence.phrases[number].kind + "~"] if sentence.phrases[number].end > end else []
    kinds = (phrase.kind for phrase in sentence.phrases[number + 1 : number + 5])
    return [*cut, *(kind for kind in kinds if kind not in _ARTICLES), "$"][:2]


def _cues(sentence: Sentence, first: int) -> set[str]:
    """Content words and phrase classes shortly before."""
    number = sentence.phrase_at[first]
    lemmas = sentence.parse.lemmas
    far = {kind for _, _, kind in sentence.phrases[:number] if kind in _FAR_REACHING}
    near = sentence.phrases[max(number - _CUE_REACH, 0) : number]
    jobs = {sentence.lowered[end - 1] for _, end, kind in near if kind == "JOB"}
    return (
        far
        | jobs
        | {
            kind if kind.isupper() or not lemmas or kind == "born" else lemmas[start]
            for start, _, kind in near
            if kind[0].isalpha() and (kind not in FUNCTION_WORDS or kind == "under")
        }
    )


def _name_parts(document: Document, address: str) -> list[str]:
    """Which parts of the target's name an email's prefix, or a URL, holds."""
    name = document.name
    letters = re.sub("[^a-z]", "", fold(address).partition("@")[0])
    host = re.sub("[^a-z]", "", fold(address).partition("@")[2])
    surname = re.sub("[^a-z]", "", name.surname)
    given = re.sub("[^a-z]", "", name.given[0]) if name.given else ""
    found = {
        "surname": surname[:6] in letters
        if len(surname) > 2
        else letters.endswith(surname) or letters.startswith(surname),
        "given": len(given) > 2 and given in letters,
        "initials": bool(given) and 2 <= len(letters) <= 4 and letters[0] == given[0] and surname[:1] in letters[1:],
        "host": len(surname) > 2 and surname in host,
    }
    return [part for part, holds in found.items() if holds] or ["none"]
