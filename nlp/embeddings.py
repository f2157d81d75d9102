"""Sentence embeddings: a quantized MiniLM on ONNX Runtime, or any other model through sentence-transformers."""

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nlp.downloads import ResourceError, cached

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
_NETWORK, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_DIMENSIONS = 384
_MOST_TOKENS = 256
_MOST_CHARACTERS = 8000  # well past what any of these models reads

Vectors = NDArray[np.float32]


def embed(texts: Sequence[str], cache: Path, model: str = DEFAULT_EMBEDDER) -> Vectors:
    """A row of unit length for each text. The default model reads the first 256 word pieces."""
    if not texts:
        return np.empty((0, _DIMENSIONS), np.float32)
    encode = _onnx_encoder(cache) if model == DEFAULT_EMBEDDER else _sentence_transformer(model, cache)
    vectors = encode([text[:_MOST_CHARACTERS] for text in texts])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@functools.cache
def _onnx_encoder(cache: Path) -> Callable[[list[str]], Vectors]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
    import onnxruntime
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    folder = cached(cache / "models" / "all-MiniLM-L6-v2-quantized", _fetch)
    tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / _NETWORK, options, providers=["CPUExecutionProvider"])

    # One text a call: the quantization's range is set by the whole input, so in a batch texts would affect each other.
    def encode_one(text: str) -> Vectors:
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, inputs)[0][0].mean(axis=0)

    return lambda texts: np.stack([encode_one(text) for text in texts])


def _fetch(scratch: Path) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    try:
        for name in (_NETWORK, _TOKENIZER):
            hf_hub_download(DEFAULT_EMBEDDER, name, local_dir=scratch / "model", token=False)
    except Exception as error:  # the hub's errors and those of its HTTP client have no common base
        raise ResourceError(
            f"The embedding model {DEFAULT_EMBEDDER} could not be fetched from Hugging Face ({error}). "
            "Check the connection; it is needed only once."
        ) from error
    return scratch / "model"


@functools.cache
def _sentence_transformer(model: str, cache: Path) -> Callable[[list[str]], Vectors]:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise ResourceError(
            f"The embedding model {model!r} needs sentence-transformers. Install personfacts' `embeddings` extra."
        ) from error
    try:
        network = SentenceTransformer(model, cache_folder=str(cache / "models"))
    except (OSError, ValueError) as error:
        raise ResourceError(f"The embedding model {model!r} cannot be loaded: {error}") from error
    return lambda texts: np.asarray(network.encode(texts, show_progress_bar=False), np.float32)
