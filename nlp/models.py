"""Loading the spaCy pipeline, which is fetched on first use."""

from __future__ import annotations

import functools
import re
from pathlib import Path
from typing import TYPE_CHECKING

from nlp.downloads import ResourceError, cached

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT_PARSER = "en_core_web_sm"
_FETCHABLE = re.compile(r"en_core_web_(sm|md|lg|trf)")
# Split at the hyphen, each of these is parsed as three verbs or nouns.
_UNSPLIT = ("co-founded", "co-founder", "co-authored", "co-author", "co-wrote", "co-edited", "re-elected")


@functools.cache
def load_parser(model: str, cache: Path) -> Language:
    """Load an installed model, a model's folder, or an `en_core_web_*` model kept in `cache`; once a process."""
    import spacy

    from nlp.token_rules import remember_matches

    if spacy.util.is_package(model) or Path(model, "config.cfg").is_file():
        source: str | Path = model
    elif _FETCHABLE.fullmatch(model):
        version = spacy.util.get_minor_version(spacy.about.__version__)
        source = cached(cache / "models" / f"{model}-{version}", functools.partial(_fetch, model, version))
    else:
        raise ResourceError(
            f"There is no spaCy model {model!r}. Give an installed model, a model's folder, "
            "or one of en_core_web_sm, en_core_web_md, en_core_web_lg and en_core_web_trf."
        )
    try:
        parser = spacy.load(source)
    except (OSError, ValueError) as error:
        raise ResourceError(f"The spaCy model {model!r} cannot be loaded: {error}") from error
    _multiply_with_numpy(parser)
    if parser.has_pipe("attribute_ruler"):
        remember_matches(parser.get_pipe("attribute_ruler"))
    for word in _UNSPLIT:
        for spelling in (word, word.capitalize(), word.title()):
            parser.tokenizer.add_special_case(spelling, [{"ORTH": spelling}])  # type: ignore[union-attr]
    return parser


def _fetch(model: str, version: str | None, scratch: Path) -> Path:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    try:
        # In a thread of its own, because a notebook already runs an event loop in this one.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _unpack_conda_package(f"spacy-model-{model} {version}.*", scratch)).result()
        return next((scratch / "package").rglob("config.cfg")).parent
    except Exception as error:  # rattler's errors have no common base
        raise ResourceError(
            f"The spaCy model {model!r} could not be fetched from conda-forge ({error}). "
            f"Check the connection, or install it with `python -m spacy download {model}`."
        ) from error


async def _unpack_conda_package(spec: str, scratch: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    found = await Gateway(cache_dir=scratch / "index").query(["conda-forge"], ["noarch"], [spec], recursive=False)
    newest = max((record for records in found for record in records), key=lambda r: (r.version, r.build_number))
    await download_and_extract(Client(), newest.url, scratch / "package", newest.sha256)


def _multiply_with_numpy(parser: Language) -> None:
    """NumPy's BLAS beats thinc's own on these small matrices. One thread, since pages run in parallel."""
    from thinc.api import Model, NumpyOps
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, user_api="blas")
    ops = NumpyOps(use_blis=False)
    for _, component in parser.pipeline:
        network = getattr(component, "model", None)
        if isinstance(network, Model):
            for node in network.walk():
                node.ops = ops
