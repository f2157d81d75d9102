"""`run.json`: what a run was asked, so that its results can be explained and its corrections are not forgotten."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from personfacts.errors import UserError
from personfacts.outputs.folder import OutputFolder, filesystem_of, written_files

FORMAT = 1
RUN_FILE = "run.json"
# An address may carry a password or a token, and results get passed around.
_SECRETS = re.compile(r"(?<=://)[^/]*@|[?#].*")


@dataclass(frozen=True)
class Run:
    """Paths are absolute. With no `rules`, they were the shipped ones."""

    sources: Sequence[str] = ()
    name: str | None = None
    data: str | None = None
    rules: str | None = None
    model: str | None = None
    threshold: float | None = None
    corrections: str | None = None
    suppress: str | None = None
    attributes: Sequence[str] | None = None
    gender: bool = True
    # By which `diff` tells the rules that were edited between two runs.
    rule_digests: Mapping[str, str] = field(default_factory=dict)


def shown_source(source: str) -> str:
    return _SECRETS.sub("", source) if "://" in source else source


def write_run_file(folder: OutputFolder, run: Run) -> None:
    with folder.open(RUN_FILE) as file:
        json.dump({"format": FORMAT, **asdict(run)}, file, indent=1)
        file.write("\n")


def earlier_run(out: Path | str) -> Run | None:
    filesystem, root = filesystem_of(out)
    try:
        stored = json.loads(filesystem.cat_file(f"{root}/{RUN_FILE}"))
        if stored["format"] > FORMAT:
            raise UserError(f"{out} was written by a later release of personfacts. Upgrade, or use another folder.")
        return Run(**{own.name: stored[own.name] for own in fields(Run) if own.name in stored})
    except (OSError, ValueError, LookupError, TypeError):
        if RUN_FILE in written_files(filesystem, root) and filesystem.exists(f"{root}/{RUN_FILE}"):
            raise UserError(
                f"{out}/{RUN_FILE} cannot be read, so the last run's corrections and suppression list are unknown. "
                "Repair it, or remove it and give --corrections, --suppress, --attributes and --no-gender again."
            ) from None
        return None


def read_run(out: Path | str) -> Run:
    if run := earlier_run(out):
        return run
    raise UserError(f"{out} holds no {RUN_FILE}. Run `personfacts extract` with --out {out} first.")
