"""A knowledge base as something that answers SPARQL: an RDF file in memory, or an endpoint."""

import gzip
import json
from collections.abc import Callable
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import IO, cast

from personfacts.errors import UserError

# A query to its rows, each of which maps the variables that are bound to their text.
Select = Callable[[str], list[dict[str, str]]]

PRESETS = {"wikidata": "https://query.wikidata.org/sparql", "dbpedia": "https://dbpedia.org/sparql"}
_SECONDS = 60
_MOST_BYTES = 50_000_000


def open_store(kb: str) -> Select:
    """`kb` is a preset's name, an endpoint's URL or a file's path."""
    address = PRESETS.get(kb.lower(), kb)
    if address.lower().startswith(("http://", "https://")):
        return partial(_ask_endpoint, address)
    path = Path(kb).expanduser()
    if not path.is_file():
        raise UserError(f"--kb {kb}: there is no such file. Give an RDF file, a SPARQL URL, or {' or '.join(PRESETS)}.")
    return _load(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _load(path: Path, _modified: int) -> Select:
    from pyoxigraph import QuerySolutions, RdfFormat, Store

    is_packed = path.suffix.lower() == ".gz"
    extension = (path.with_suffix("") if is_packed else path).suffix.lower().removeprefix(".")
    if (syntax := RdfFormat.from_extension({"owl": "rdf"}.get(extension, extension))) is None:
        raise UserError(f"--kb {path}: the name should end in .ttl, .nt, .nq, .trig, .rdf or .jsonld, or those + .gz.")
    store = Store()
    try:
        with gzip.open(path) if is_packed else path.open("rb") as file:
            # The parsers refuse a byte order mark, which editors on Windows write.
            if file.read(3) != b"\xef\xbb\xbf":
                file.seek(0)
            store.bulk_load(cast(IO[bytes], file), syntax, base_iri=path.resolve().as_uri())
    except (SyntaxError, OSError, EOFError) as error:
        raise UserError(f"--kb {path} cannot be read as {syntax.name} in UTF-8: {error}") from None

    def select(query: str) -> list[dict[str, str]]:
        rows = store.query(query, use_default_graph_as_union=True)
        assert isinstance(rows, QuerySolutions)
        names = [variable.value for variable in rows.variables]
        return [{name: row[name].value for name in names if row[name] is not None} for row in rows]

    return select


def _ask_endpoint(url: str, query: str) -> list[dict[str, str]]:
    import httpx

    headers = {"Accept": "application/sparql-results+json", "User-Agent": f"personfacts/{version('personfacts')}"}
    try:
        with httpx.stream("POST", url, data={"query": query}, headers=headers, timeout=_SECONDS) as response:
            if not response.is_success:
                raise UserError(f"--kb {url} answered {response.status_code} {response.reason_phrase}.")
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > _MOST_BYTES:
                    raise UserError(f"--kb {url} answered with more than the limit of {_MOST_BYTES // 10**6} MB.")
        rows = json.loads(body)["results"]["bindings"]
        return [{name: str(term["value"]) for name, term in row.items()} for row in rows]
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise UserError(f"--kb {url} could not be reached: {error}") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UserError(f"--kb {url} did not answer with SPARQL results in JSON. Is it an endpoint?") from None
