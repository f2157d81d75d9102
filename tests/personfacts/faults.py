"""Functions that misbehave on request, in a module that worker processes can import."""

import os
import signal
import time
from pathlib import Path

from personfacts import analysis
from personfacts.errors import UserError


def obey(order):
    if order == "raise":
        raise KeyError("a private value")
    if order == "refuse":
        raise UserError("put this right")
    if order == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if order == "spin":
        sum(range(10**13))  # Never returns to the interpreter.
    if order == "sleep":
        time.sleep(600)
    if isinstance(order, Path) and not order.exists():
        order.touch()
        obey("die")
    return order


def obey_all(orders):
    return [obey(order) for order in orders]


def analyse(pages, settings):
    obey_all(page.id for page in pages)
    return analysis.analyse(pages, settings)


def analyse_killing_the_parent_once(pages, settings):
    """The parent of a task's process is its Dask worker."""
    marker = settings.cache / "killed"
    if not marker.exists():
        marker.touch()
        os.kill(os.getppid(), signal.SIGKILL)
    return analysis.analyse(pages, settings)
