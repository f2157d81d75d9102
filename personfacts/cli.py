"""The `personfacts` command."""

import sys

from typer import Typer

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


def main() -> None:
    try:
        app()
    except (UserError, MlnError, ResourceError) as error:
        note(error)
        sys.exit(1)
