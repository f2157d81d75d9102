"""`personfacts init`."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

from typer import Argument

from personfacts import locations
from personfacts.errors import UserError


def init(folder: Annotated[Path, Argument(metavar="DIR", help="A new folder for your rules.")]) -> None:
    """Copy the shipped rules, their weights and the word lists into a folder, to edit."""
    copies = {
        target / path.relative_to(origin): path
        for origin, target in ((locations.RULES, folder), (locations.GAZETTEERS, folder / "gazetteers"))
        for path in sorted(origin.rglob("[!.]*"))
        if path.is_file()
    }
    if present := next((path for path in copies if path.exists()), None):
        raise UserError(f"{present} is already there, and nothing was copied. Choose a new folder.")
    try:
        for target, path in copies.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            # The content alone: an installed file may be read-only.
            shutil.copyfile(path, target)
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}.") from None
    rules, lists = (sum(path.suffix == suffix for path in copies) for suffix in (".mln", ".txt"))
    own = f"--rules {shlex.quote(str(folder))}"
    print(f"{folder} has {rules} rule files, their weights, and {lists} word lists in gazetteers/. Next:")
    print(f"  personfacts why-not demo {own}    what these rules miss")
    print(f"  personfacts watch demo {own}      what each save gains and loses")
    print(f"  personfacts check {own}           mistakes, and the rules' examples")
