"""From collapsed dependencies to roles: find each predicate's understood subject, undo the passive, name the roles."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from nlp.dependencies import Dependency, collapse, is_verb
from nlp.roles import adjuncts, verbs

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

_NOUNS = verbs.EVENTS | verbs.PASSIVE_EVENTS | verbs.DOERS
# Often tagged as adjectives, or given the wrong lemma.
_PARTICIPLES = {"born": "bear", "married": "marry", "divorced": "divorce", "educated": "educate", "founded": "found"}
_FORMS = _PARTICIPLES | {"cofound": "found", "cofounde": "found", "’s": "be", "s": "be", "m": "be"}
_SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass")
_NEGATIONS = ("not", "n't", "n’t", "nt", "never", "neither", "nor")
_LONGEST_CHAIN = 8


class Role(NamedTuple):
    """`predicate` and `argument` are token indices in the whole `Doc`; the argument is the head of its phrase."""

    predicate: int
    role: str
    argument: int


def find_roles(parsed: Doc | Span, dependencies: Iterable[Dependency] | None = None) -> list[Role]:
    """The roles of every verb and nominalisation in whole sentences. Pass `collapse(parsed)` if it is at hand."""
    graph = _Graph(parsed.doc, collapse(parsed) if dependencies is None else dependencies)
    roles: set[Role] = set()
    for token in parsed:
        if _is_semi_modal(token):
            continue
        if is_verb(token) or token.lower_ in _PARTICIPLES:
            frame = _verb_frame(graph, token)
        elif token.pos_ in ("NOUN", "PROPN") and _stem(token) in _NOUNS and token.dep_ != "compound":
            frame = _noun_frame(graph, token)
        else:
            continue
        roles.update(Role(token.i, role, argument.i) for role, argument in frame if argument != token)
    return sorted(roles)


def predicate_lemma(token: Token) -> str:
    """The verb that a predicate stands for: "bear" for "born" and "birth", "found" for "co-founder"."""
    lemma = _stem(token)
    if is_verb(token) or token.lower_ in _PARTICIPLES:
        return _FORMS.get(token.lower_.removeprefix("co-")) or _FORMS.get(lemma, lemma)
    return _NOUNS.get(lemma, lemma)


def _stem(token: Token) -> str:
    return token.lemma_.lower().removeprefix("co-").replace("re-", "re")


class _Graph:
    def __init__(self, doc: Doc, dependencies: Iterable[Dependency]) -> None:
        self._below: dict[int, list[tuple[str, Token]]] = defaultdict(list)
        self._above: dict[int, list[tuple[str, Token]]] = defaultdict(list)
        for head, relation, dependent in dependencies:
            self._below[head].append((relation, doc[dependent]))
            self._above[dependent].append((relation, doc[head]))

    def below(self, token: Token) -> list[tuple[str, Token]]:
        return self._below[token.i]

    def above(self, token: Token) -> list[tuple[str, Token]]:
        return self._above[token.i]

    def dependents(self, token: Token, *relations: str) -> list[Token]:
        return [dependent for relation, dependent in self._below[token.i] if relation in relations]


def _verb_frame(graph: _Graph, verb: Token) -> Iterator[tuple[str, Token]]:
    verb_class = verbs.VERBS.get(predicate_lemma(verb), verbs.DEFAULT)
    objects = [word for word in graph.dependents(verb, "dobj") if not _is_date(word)]
    is_passive = _is_passive(graph, verb)
    has_clause = bool(graph.dependents(verb, "ccomp", "xcomp"))

    if not is_passive:
        subject_role = verb_class.subject if objects else verb_class.lone_subject or verb_class.subject
    elif verb_class.addressee and (objects or has_clause or graph.dependents(verb, "oprd", "prep_with")):
        subject_role = "recipient"
    elif verb_class.prepositions.get("to") == verb_class.object and graph.dependents(verb, "prep_to", "prep_from"):
        subject_role = verb_class.subject  # "is married to" says what "married" says
    else:
        subject_role = verb_class.object
    for subject in _subjects(graph, verb):
        yield subject_role, subject

    for word in objects:
        if verb_class.addressee and not is_passive and (has_clause or _is_personal_pronoun(word)):
            yield "recipient", word
        elif is_passive and verb_class.clause == verbs.COMPLEMENT:
            yield verbs.COMPLEMENT, word
        else:
            yield verb_class.object, word
        yield from _misattached(graph, word, verb_class)

    for relation, word in graph.below(verb):
        if relation == "attr" and graph.dependents(verb, "expl"):
            yield verb_class.subject, word
        elif relation in ("attr", "acomp", "oprd"):
            yield verb_class.object if subject_role == "recipient" else verbs.COMPLEMENT, word
        elif relation in ("ccomp", "xcomp"):
            yield from _clause(graph, verb, word, verb_class)
        elif relation == "agent":
            yield verb_class.subject, word
        elif relation == "dative":
            yield "recipient", word
        elif role := _oblique(graph, relation, word, verb_class):
            yield role, word
            if relation != "advcl" and not relation.startswith("prepc"):
                yield from _misattached(graph, word, verb_class)
    yield from _negation_and_modality(graph, verb)


def _is_passive(graph: _Graph, verb: Token) -> bool:
    if verb.lower_ == "born" or not is_verb(verb) or graph.dependents(verb, "auxpass", "nsubjpass", "agent"):
        return True
    if verb.tag_ != "VBN" or graph.dependents(verb, "aux", "nsubj"):
        return False
    return verb.dep_ != "conj" or not graph.dependents(verb.head, "aux") or bool(graph.dependents(verb.head, "auxpass"))


def _subjects(graph: _Graph, verb: Token, depth: int = 0) -> list[Token]:
    """The subjects of a verb, written or understood."""
    if written := graph.dependents(verb, *_SUBJECTS):
        return written
    if depth == _LONGEST_CHAIN:
        return []
    if verb.tag_ == "VBN" and verb.i >= 2 and verb.nbor(-1).text == "(" and verb.nbor(-2).pos_ == "PROPN":
        return [verb.nbor(-2)]  # "Jo Marsh (born 1950)", which the parser attaches almost anywhere
    for relation, head in graph.above(verb):
        if relation in ("acl", "amod") or (relation == "appos" and verb.tag_ == "VBN"):
            return [head]
        if relation in ("xcomp", "advcl", "ccomp", "acomp") or relation.startswith("prepc_"):
            controllers = graph.dependents(head, "dobj", "dative")
            if relation == "xcomp" and controllers and head.lemma_ not in verbs.SUBJECT_CONTROL:
                return controllers
            if head.dep_ in ("acomp", "attr"):  # "she was able to go", "she was the first to go"
                head = head.head
            if relation == "advcl" and verb.tag_ in ("VBD", "VBZ", "VBP"):
                continue  # a finite clause has a subject of its own, or the parser lost it
            if is_verb(head) and (relation != "ccomp" or verb.tag_ in ("VBG", "VBN")):
                return _subjects(graph, head, depth + 1)
    if verb.dep_ == "conj" and is_verb(verb.head):
        return _subjects(graph, verb.head, depth + 1)
    return []


def _clause(graph: _Graph, verb: Token, clause: Token, verb_class: verbs.VerbClass) -> Iterator[tuple[str, Token]]:
    holders = graph.dependents(clause, "nsubj")
    if verb_class.clause == verbs.COMPLEMENT and holders and not is_verb(clause):
        # spaCy reads "elected her mayor" as a clause without a verb.
        yield from ((verb_class.object, holder) for holder in holders)
        yield verbs.COMPLEMENT, clause
    elif clause.i > verb.i or verb_class.object == "topic":  # else two sentences run together
        yield verb_class.clause or verb_class.object, clause


def _oblique(graph: _Graph, relation: str, word: Token, verb_class: verbs.VerbClass) -> str | None:
    """The role of a prepositional phrase, adverb or adverbial clause."""
    kind, _, preposition = relation.partition("_")
    if kind in ("prep", "prepc"):
        if preposition in adjuncts.TIME_LINKS or (kind == "prep" and adjuncts.is_time(word)):
            return "AM-TMP"
        is_place = kind == "prep" and preposition in adjuncts.PLACE_PREPOSITIONS
        if is_place and adjuncts.is_named_place(word):
            return "AM-LOC"
        if relation == "prep_as" and word.tag_ in ("JJ", "RB"):  # "as usual"
            return None
        role = verb_class.prepositions.get(preposition) or verbs.PREPOSITIONS.get(preposition)
        return role or ("AM-LOC" if is_place and adjuncts.may_be_place(word) else None)
    if kind in ("advmod", "npadvmod", "dobj", "nummod"):
        if word.lower_ in adjuncts.TIME_ADVERBS or adjuncts.is_time(word):
            return "AM-TMP" if kind != "dobj" or _is_date(word) else None
        if word.lower_ in adjuncts.PLACE_ADVERBS or (kind == "npadvmod" and adjuncts.is_named_place(word)):
            return "AM-LOC"
    if kind == "advcl" and any(link.lower_ in adjuncts.TIME_LINKS for link in graph.dependents(word, "mark", "advmod")):
        return "AM-TMP"
    return None


def _misattached(
    graph: _Graph, noun: Token, verb_class: verbs.VerbClass, depth: int = 0
) -> Iterator[tuple[str, Token]]:
    """Phrases that the parser hangs on a noun but that are the verb's: "born in 1950 in Paris", "a PhD from MIT"."""
    for relation, word in graph.below(noun):
        if relation in ("appos", "conj") or relation.startswith("prep_"):
            role = _oblique(graph, relation, word, verb_class) if relation != "prep_of" else None
            if role == "AM-LOC":
                is_the_verbs = _is_date(noun) or (adjuncts.is_named_place(word) and not adjuncts.is_named_place(noun))
            elif role == "AM-TMP":
                is_the_verbs = not adjuncts.is_time(noun)
            else:
                is_the_verbs = role == "source" or _is_date(noun) or (role == "agent" and adjuncts.is_named_place(noun))
            if role and is_the_verbs:
                yield role, word
            if depth < 2:
                yield from _misattached(graph, word, verb_class, depth + 1)


def _negation_and_modality(graph: _Graph, verb: Token) -> Iterator[tuple[str, Token]]:
    sharing = [verb]
    # "could not read or write": one auxiliary serves both verbs.
    is_bare = verb.tag_ in ("VB", "VBN") and not any(child.dep_ in (*_SUBJECTS, "aux") for child in verb.lefts)
    if verb.dep_ == "conj" and is_bare and not any(word.lower_ == "but" for word in verb.head.rights):
        sharing.append(verb.head)
    if verb.dep_ == "xcomp" and _is_semi_modal(verb.head):
        sharing.append(verb.head)
        if verb.head.lower_ != "used":
            yield "AM-MOD", verb.head
    for holder in sharing:
        for word in holder.children:
            if word.lower_ in _NEGATIONS and word.dep_ in ("neg", "advmod", "preconj"):
                is_not_only = word.i + 1 < len(word.doc) and word.nbor().lower_ == "only"
                if not is_not_only:
                    yield "AM-NEG", word
            elif word.dep_ == "aux" and word.tag_ == "MD":
                yield "AM-MOD", word


def _noun_frame(graph: _Graph, noun: Token) -> Iterator[tuple[str, Token]]:
    lemma = _stem(noun)
    verb = _NOUNS[lemma]
    verb_class = verbs.VERBS.get(verb, verbs.DEFAULT)
    if lemma in verbs.DOERS:
        yield from ((verb_class.subject, word) for word in _described_by(graph, noun))
        possessor = of = "source" if verb == "graduate" else verb_class.object
        yield from ((of, word) for word in graph.dependents(noun, "compound") if word.ent_type_)
    else:
        possessor = verb_class.object if lemma in verbs.PASSIVE_EVENTS else verb_class.subject
        of = verb_class.subject if verb in ("die", "marry", "retire", "resign", "arrive", "work") else verb_class.object
    for relation, word in graph.below(noun):
        direct = {"poss": possessor, "prep_of": of, "prep_by": verb_class.subject}
        if role := direct.get(relation) or _oblique(graph, relation, word, verb_class):
            yield "AM-TMP" if _is_date(word) else role, word


def _described_by(graph: _Graph, noun: Token) -> Iterator[Token]:
    yield from graph.dependents(noun, "appos")
    for relation, head in graph.above(noun):
        if relation == "appos":
            yield head
        elif relation in ("attr", "oprd", "prep_as") and is_verb(head) and not graph.dependents(head, "neg"):
            yield from _subjects(graph, head)


def _is_semi_modal(word: Token) -> bool:
    """Whether this is the first word of "going to", "has to" or "used to", which only qualify the verb after them."""
    if word.lower_ not in ("going", "have", "has", "had", "used") or any(c.dep_ == "auxpass" for c in word.lefts):
        return False
    return any(child.dep_ == "xcomp" and child.left_edge.i == word.i + 1 for child in word.rights)


def _is_date(word: Token) -> bool:
    """A calendar date, which is never a true object, however the parser reads "born 3 May 1950"."""
    return word.pos_ in ("PROPN", "NUM") and adjuncts.is_time(word)


def _is_personal_pronoun(word: Token) -> bool:
    return word.lower_ in ("me", "you", "him", "her", "us", "them")
