import numpy as np
import pytest

from nlp.embeddings import embed
from personfacts.locations import cache_folder

TEXTS = ["She teaches chemistry at a university.", "He is a professor of chemistry.", "The striker scored twice.", ""]


def test_like_sentences_lie_close():
    vectors = embed(TEXTS, cache_folder())
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3


def test_a_vector_does_not_depend_on_its_batch():
    assert np.array_equal(embed([*TEXTS, "word " * 5000], cache_folder())[1], embed(TEXTS[1:2], cache_folder())[0])


def test_no_texts():
    assert len(embed([], cache_folder())) == 0


def test_the_default_agrees_with_sentence_transformers():
    pytest.importorskip("sentence_transformers")
    reference = embed(TEXTS[:3], cache_folder(), "sentence-transformers/all-MiniLM-L6-v2")
    assert (embed(TEXTS[:3], cache_folder()) * reference).sum(axis=1).min() > 0.98
