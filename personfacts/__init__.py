"""Profiles of people from web pages. Names are imported when first used, so that the command starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from personfacts.api import Results, extract
    from personfacts.errors import UserError
    from personfacts.inputs.names import ListedPerson
    from personfacts.model import CleanPage, Fact, Match, Merge, Page, Profile, ProfileValue, Skipped

__all__ = [
    "CleanPage",
    "Fact",
    "ListedPerson",
    "Match",
    "Merge",
    "Page",
    "Profile",
    "ProfileValue",
    "Results",
    "Skipped",
    "UserError",
    "extract",
]

_HOMES = {"extract": "api", "Results": "api", "UserError": "errors", "ListedPerson": "inputs.names"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'personfacts' has no attribute {name!r}")
    return getattr(import_module(f"personfacts.{_HOMES.get(name, 'model')}"), name)
