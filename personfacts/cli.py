"""The `personfacts` command."""

import gc
import os
import sys
from importlib.abc import MetaPathFinder
from typing import Annotated

from typer import Exit, Option, Typer

from mln.errors import MlnError
from nlp.downloads import ResourceError
from personfacts.commands.check import check
from personfacts.commands.clear_cache import clear_cache
from personfacts.commands.diff import diff
from personfacts.commands.evaluate import evaluate
from personfacts.commands.explain import explain
from personfacts.commands.extract import extract
from personfacts.commands.init import init
from personfacts.commands.learn import learn
from personfacts.commands.predicates import predicates
from personfacts.commands.search import search
from personfacts.commands.terminal import note
from personfacts.commands.watch import watch
from personfacts.commands.why_not import why_not
from personfacts.errors import UserError

app = Typer(
    help="Profiles of people from web pages, by Markov logic rules you can read and edit.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback with local variables would print people's details.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (extract, search, evaluate, learn, init, check, explain, why_not, diff, watch, predicates, clear_cache):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"personfacts {version('personfacts')}")
        raise Exit


@app.callback()
def _before_any_command(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    pass


class _WithoutPandas(MetaPathFinder):
    """Arrow and DuckDB import pandas if they can, only to see whether a list is one of its types."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def main() -> None:
    if sys.argv[1:2] in (["explain"], ["why-not"]):
        # Somebody is waiting for these, and most of their time is start-up.
        sys.meta_path.insert(0, _WithoutPandas())
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except (UserError, MlnError, ResourceError) as error:
        note(error)
        sys.exit(1)
    finally:
        gc.freeze()  # Spares the sweep for cycles at exit.
