"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from personfacts.settings import Settings

Sources = Annotated[
    list[str], Argument(metavar="SOURCE...", help="A corpus name, file, folder, archive or URL; - is standard input.")
]
Source = Annotated[str, Argument(help="A corpus name, or a JSON Lines file with labels.")]
Out = Annotated[str, Option(metavar="DIR", help="The folder for the results.")]
Name = Annotated[str | None, Option(help="The person's name, for pages that do not come with one.")]
Rules = Annotated[Path | None, Option(metavar="DIR", help="A folder of .mln files. Default: the shipped rules.")]
Data = Annotated[Path | None, Option(metavar="DIR", help="A folder that holds the corpus or its archive.")]
Threshold = Annotated[
    float | None, Option(min=0, max=1, metavar="P", help="Report facts at least this probable. Default: as learned.")
]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Processes to use. Default: one for each core.")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor keep parsed pages on disk.")]
Model = Annotated[str | None, Option(metavar="NAME", help="A spaCy model. Default: en_core_web_sm.")]
Formats = Annotated[
    list[str] | None, Option("--format", metavar="A,B", help="Also write csv, parquet, jsonld, vcard or db (evidence).")
]
Attributes = Annotated[list[str] | None, Option(metavar="A,B", help="Report and store only these attributes, or all.")]
Gender = Annotated[
    bool | None, Option("--gender/--no-gender", help="Infer gender. Default: as the last run into --out, or else yes.")
]
Corrections = Annotated[
    str | None, Option(metavar="FILE", help="Facts that are wrong or right; pages that are or are not one person.")
]
Suppress = Annotated[str | None, Option(metavar="FILE", help="People to leave out of every output, a name a line.")]
AllowPrivate = Annotated[bool, Option("--allow-private", help="Fetch from private and loopback addresses too.")]


def settings_from(no_cache: bool = False, **given: Any) -> Settings:
    """Options left at None keep their defaults."""
    chosen = {key: value for key, value in given.items() if value is not None}
    return Settings(**chosen, cache=None) if no_cache else Settings(**chosen)
