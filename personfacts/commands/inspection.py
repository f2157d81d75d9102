"""What the commands that look into a source or a run share."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from mln.terminal import Reporter
from personfacts.commands.options import settings_from
from personfacts.commands.terminal import note
from personfacts.settings import Settings

if TYPE_CHECKING:
    from personfacts.authoring.material import Material

Pages = Annotated[str, Argument(metavar="SOURCE", help="The --out folder of a run, or a corpus, file or folder.")]
PageId = Annotated[str | None, Option("--page", metavar="ID", help="Only this page.")]
Attribute = Annotated[str | None, Option(help="Only this attribute.")]
OneName = Annotated[
    str | None, Option("--name", help="Only this name's pages; also the name for pages that have none.")
]
Everything = Annotated[bool, Option("--all", help="Leave nothing out for the sake of brevity.")]


def opened(
    source: str, data: Path | None, name: str | None, no_cache: bool, **given: Any
) -> tuple["Material", Settings]:
    """Options that are not given are those of the run, if the source is one."""
    from personfacts.authoring.material import open_material

    # Pages and candidates are millions of small tuples with no cycles, and looking for some takes a third of the time.
    gc.set_threshold(200_000, 50, 50)
    material = open_material(source, data, name, note, _Progress())
    chosen = material.defaults | {key: value for key, value in given.items() if value is not None}
    return material, settings_from(no_cache, **chosen)


class _Progress:
    """A line on standard error once a stage has taken a while. Most answers come sooner than a bar could be drawn."""

    def __init__(self) -> None:
        self._reporter: Reporter | None = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        self._reporter = self._reporter or Reporter(quiet=False)
        self._reporter.progress(done / (total or 1), stage)
        if done >= total:
            self._reporter.clear()
            self._reporter = None
