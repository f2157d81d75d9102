"""Collapsed dependencies: spaCy's tree with the function words folded away, so that one arc links two content words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

_DROPPED = frozenset(("ROOT", "", "punct", "cc", "preconj", "case", "pobj", "pcomp"))
_SUBJECTS = ("nsubj", "nsubjpass")
_RELATIVE_PRONOUNS = frozenset(("who", "whom", "which", "that", "whose"))
_RELATIVE_ADVERBS = {"where": "prep_in", "when": "prep_in"}
# Sharing multiplies arcs (subjects by verbs), so it stops at this length of list.
_MOST_CONJUNCTS = 30


class Dependency(NamedTuple):
    """`head` and `dependent` are token indices in the whole `Doc`."""

    head: int
    relation: str
    dependent: int


def collapse(parsed: Doc | Span) -> list[Dependency]:
    """The arcs of whole sentences, in order.

    - A preposition becomes the relation: `prep_in`, `prep_out_of`, `prepc_after` before a clause, `agent` for "by".
    - Each conjunct has the relation of the first, and keeps its `conj` arc.
    - Coordinated verbs share a subject, and neighbouring ones ("born and raised in") what follows them.
    - A relative pronoun, written or left out, gives way to the noun it stands for.
    """
    arcs: set[Dependency] = set()
    for token in parsed:
        for head, relation, dependent in _arcs_to(token):
            fillers = [dependent] if relation == "conj" else [dependent, *_conjuncts(dependent)]
            arcs.update(Dependency(head.i, relation, filler.i) for filler in fillers if filler != head)
    return sorted(arcs)


def _conjuncts(token: Token) -> list[Token]:
    """The words coordinated with this one further on."""
    found = [token]
    for word in found:
        found += (child for child in word.rights if child.dep_ == "conj" and not _is_preposition(child))
        if len(found) > _MOST_CONJUNCTS:
            break
    return found[1 : _MOST_CONJUNCTS + 1]


def is_verb(token: Token) -> bool:
    return token.pos_ in ("VERB", "AUX") and token.dep_ not in ("aux", "auxpass", "prep")


def _arcs_to(token: Token) -> Iterator[tuple[Token, str, Token]]:
    if token.is_space:
        return
    if token.dep_ in ("pobj", "pcomp") and not _is_preposition(token):
        head, relation = _through_preposition(token)
    elif token.dep_ in _DROPPED or _is_preposition(token):
        head, relation = token, ""
    else:
        head, relation = token.head, token.dep_
    if relation:
        filler = _antecedent(token)
        if filler != token:
            relation = _RELATIVE_ADVERBS.get(token.lower_, relation)
        yield head, relation, filler
        if token.i > head.i and relation.startswith(("prep", "dobj", "agent", "npadvmod")) and _is_twin_verb(head):
            yield head.head, relation, filler
    if is_verb(token):
        if token.dep_ == "conj":
            yield from _shared_subjects(token)
        elif token.dep_ == "relcl":
            yield from _gap(token)


def _is_preposition(token: Token) -> bool:
    if token.dep_ in ("prep", "agent"):
        return True
    return token.pos_ == "ADP" and token.dep_ in ("conj", "dative", "pcomp")


def _through_preposition(token: Token) -> tuple[Token, str]:
    """The word that governs this object of a preposition, and the relation between the two."""
    link = token.head
    words = [link.lower_]
    is_agent = link.dep_ == "agent"
    for _ in range(_MOST_CONJUNCTS):
        if not (_is_preposition(link.head) and _is_preposition(link)):
            break
        if link.dep_ != "conj" and link.head.i == link.i - 1:
            words.insert(0, link.head.lower_)
        link = link.head
    if is_agent:
        return link.head, "agent"
    return link.head, ("prepc_" if token.dep_ == "pcomp" else "prep_") + "_".join(words)


def _antecedent(token: Token) -> Token:
    """The noun that a relative pronoun stands for; any other word stands for itself."""
    if token.tag_.startswith("W") and (token.lower_ in _RELATIVE_PRONOUNS or token.lower_ in _RELATIVE_ADVERBS):
        clause = token.head
        for _ in range(4):
            if clause.dep_ == "relcl" and clause.head.i < token.i < clause.i:
                return clause.head
            clause = clause.head
    return token


def _is_twin_verb(verb: Token) -> bool:
    """Whether this is the second of "born and raised"."""
    first = verb.head
    return verb.dep_ == "conj" and verb.i == first.i + 2 and is_verb(first) and first.tag_ == verb.tag_


def _shared_subjects(verb: Token) -> Iterator[tuple[Token, str, Token]]:
    own = {child.dep_ for child in verb.children}
    if own.intersection(_SUBJECTS):
        return
    earlier = verb
    for _ in range(_MOST_CONJUNCTS):
        if earlier.dep_ != "conj":
            return
        earlier = earlier.head
        for subject in earlier.children:
            if subject.dep_ in _SUBJECTS:
                shares_auxiliary = subject.dep_ == "nsubjpass" and verb.tag_ == "VBN" and not own & {"aux", "dobj"}
                yield verb, "nsubjpass" if "auxpass" in own or shares_auxiliary else "nsubj", _antecedent(subject)
                return


def _gap(verb: Token) -> Iterator[tuple[Token, str, Token]]:
    """The place of the noun in a relative clause without a pronoun: "the prize she won", "the town he lives in"."""
    relations = {child.dep_ for child in verb.children}
    opening = verb.doc[verb.left_edge.i : min(verb.i, verb.left_edge.i + 5)]
    if any(word.tag_.startswith("W") for word in opening):
        return
    stranded = next((child for child in verb.rights if child.dep_ == "prep" and not child.n_rights), None)
    if stranded is not None:
        yield verb, f"prep_{stranded.lower_}", verb.head
    elif not relations.intersection(_SUBJECTS):
        yield verb, "nsubjpass" if "auxpass" in relations else "nsubj", verb.head
    elif "nsubj" in relations and not relations & {"dobj", "attr", "acomp", "ccomp", "xcomp"}:
        yield verb, "dobj", verb.head
