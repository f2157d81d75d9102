import pytest

from nlp.dependencies import collapse
from tests.nlp.hand_parsed import parse


def arcs(text):
    doc = parse(text)
    return {f"{relation}({doc[head]}, {doc[dependent]})" for head, relation, dependent in collapse(doc)}


def test_prepositions_become_relations_and_conjuncts_share_them():
    assert arcs(
        "Jo/NNP/nsubj/lived lived/VBD/ROOT in/IN/prep/lived Rome/NNP/pobj/in and/CC/cc/Rome Oslo/NNP/conj/Rome "
        "././punct/lived"
    ) == {"nsubj(lived, Jo)", "prep_in(lived, Rome)", "prep_in(lived, Oslo)", "conj(Rome, Oslo)"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("taught/VBN/ROOT by/IN/agent/taught Jo/NNP/pobj/by", "agent(taught, Jo)"),
        ("moved/VBD/ROOT out/IN/prep/moved of/IN/prep/out Rome/NNP/pobj/of", "prep_out_of(moved, Rome)"),
        ("left/VBD/ROOT after/IN/prep/left winning/VBG/pcomp/after", "prepc_after(left, winning)"),
        ("ran/VBD/ROOT from/IN/prep/ran 1950/CD/pobj/from to/IN/prep/from 1960/CD/pobj/to", "prep_to(ran, 1960)"),
        (
            "taught/VBD/ROOT in/IN/prep/taught Rome/NNP/pobj/in and/CC/cc/in at/IN/conj/in Yale/NNP/pobj/at",
            "prep_at(taught, Yale)",
        ),
        ("Jo/NNP/ROOT who/WP/nsubj/won won/VBD/relcl/Jo", "nsubj(won, Jo)"),
        ("Jo/NNP/ROOT whose/WP$/poss/son son/NN/nsubj/won won/VBD/relcl/Jo", "poss(son, Jo)"),
        ("Rome/NNP/ROOT where/WRB/advmod/lives Jo/NNP/nsubj/lives lives/VBZ/relcl/Rome", "prep_in(lives, Rome)"),
        ("prize/NN/ROOT Jo/NNP/nsubj/won won/VBD/relcl/prize", "dobj(won, prize)"),
        ("town/NN/ROOT Jo/NNP/nsubj/lives lives/VBZ/relcl/town in/IN/prep/lives", "prep_in(lives, town)"),
    ],
)
def test_constructions(text, expected):
    assert expected in arcs(text)


def test_coordinated_verbs_share_their_subject_in_the_right_voice():
    assert arcs(
        "Jo/NNP/nsubjpass/born was/VBD/auxpass/born born/VBN/ROOT and/CC/cc/born raised/VBN/conj/born "
        "in/IN/prep/raised Rome/NNP/pobj/in but/CC/cc/raised left/VBD/conj/raised"
    ) >= {"nsubjpass(raised, Jo)", "nsubj(left, Jo)", "prep_in(born, Rome)"}


def test_a_span_keeps_the_indices_of_its_document():
    doc = parse("Hello/UH/ROOT Jo/NNP/nsubj/won won/VBD/ROOT")
    assert collapse(doc[1:]) == [(2, "nsubj", 1)]


def test_a_very_long_list_gives_arcs_in_proportion():
    doc = parse("w0/VBD/ROOT " + " ".join(f"w{n}/VBD/conj/w{n - 1}" for n in range(1, 600)))
    assert len(collapse(doc)) == 599
