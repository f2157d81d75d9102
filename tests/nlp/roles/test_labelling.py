import pytest

from nlp.roles import find_roles, predicate_lemma
from tests.nlp.hand_parsed import parse

CASES = {
    "passive, with time and place": (
        "Jo/NNP/nsubjpass/born was/VBD/auxpass/born born/VBN/ROOT in/IN/prep/born 1950/CD/pobj/in "
        "at/IN/prep/1950 Leeds/NNP/pobj/at",
        "bear",
        "patient Jo, AM-TMP 1950, AM-LOC Leeds",
    ),
    "somebody else's birth": (
        "Jo/NNP/poss/son son/NN/nsubjpass/born was/VBD/auxpass/born born/VBN/ROOT",
        "bear",
        "patient son",
    ),
    "negation and modality": (
        "Jo/NNP/nsubj/win may/MD/aux/win not/RB/neg/win win/VB/ROOT it/PRP/dobj/win",
        "win",
        "agent Jo, AM-MOD may, AM-NEG not, theme it",
    ),
    "negation over two verbs": (
        "Jo/NNP/nsubj/study did/VBD/aux/study not/RB/neg/study study/VB/ROOT or/CC/cc/study teach/VB/conj/study",
        "teach",
        "agent Jo, AM-NEG not",
    ),
    "not only": ("Jo/NNP/nsubj/won not/RB/preconj/won only/RB/advmod/not won=win/VBD/ROOT", "win", "agent Jo"),
    "opening participle": (
        "Born/VBN/advcl/left in/IN/prep/Born Leeds/NNP/pobj/in she/PRP/nsubj/left left/VBD/ROOT",
        "bear",
        "patient she, AM-LOC Leeds",
    ),
    "participle in brackets": (
        "Jo/NNP/nsubj/sings (/-LRB-/punct/Jo born/VBN/parataxis/sings 1950/CD/dobj/born sings/VBZ/ROOT",
        "bear",
        "patient Jo, AM-TMP 1950",
    ),
    "subject control": (
        "Jo/NNP/nsubj/began began/VBD/ROOT to/TO/aux/serve serve/VB/xcomp/began as/IN/prep/serve dean/NN/pobj/as",
        "serve",
        "agent Jo, attribute dean",
    ),
    "object control": (
        "Al/NNP/nsubj/asked asked/VBD/ROOT Jo/NNP/dobj/asked to/TO/aux/teach teach/VB/xcomp/asked",
        "teach",
        "agent Jo",
    ),
    "copula with a list": (
        "Jo/NNP/nsubj/is is=be/VBZ/ROOT poet/NN/attr/is and/CC/cc/poet judge/NN/conj/poet",
        "be",
        "theme Jo, attribute poet, attribute judge",
    ),
    "passive of giving": (
        "Jo/NNP/nsubjpass/awarded was/VBD/auxpass/awarded awarded=award/VBN/ROOT gold/NN/dobj/awarded "
        "by/IN/agent/awarded Yale/NNP/pobj/by",
        "award",
        "recipient Jo, theme gold, agent Yale",
    ),
    "verbless clause": (
        "They/PRP/nsubj/elected elected=elect/VBD/ROOT Jo/NNP/nsubj/mayor mayor/NN/ccomp/elected",
        "elect",
        "agent They, theme Jo, attribute mayor",
    ),
    "participle tagged as an adjective": (
        "Jo/NNP/nsubj/is is=be/VBZ/ROOT married/JJ/acomp/is to/IN/prep/married Al/NNP/pobj/to",
        "marry",
        "agent Jo, patient Al",
    ),
    "phrase hung on the object": (
        "Jo/NNP/nsubj/earned earned=earn/VBD/ROOT BA/NNP/dobj/earned from/IN/prep/BA Yale/NNP/pobj/from",
        "earn",
        "agent Jo, theme BA, source Yale",
    ),
    "noun for an event": (
        "her/PRP$/poss/election election/NN/ROOT as/IN/prep/election mayor/NN/pobj/as",
        "elect",
        "theme her, attribute mayor",
    ),
    "noun for a doer": (
        "Jo/NNP/ROOT co-founder/NN/appos/Jo of/IN/prep/co-founder Acme/NNP/pobj/of",
        "found",
        "agent Jo, theme Acme",
    ),
}


@pytest.mark.parametrize(("text", "verb", "expected"), CASES.values(), ids=CASES)
def test_frames(text, verb, expected):
    doc = parse(text)
    frame = {f"{role} {doc[word]}" for at, role, word in find_roles(doc) if predicate_lemma(doc[at]) == verb}
    assert frame == set(expected.split(", "))
