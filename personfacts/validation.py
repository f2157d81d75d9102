"""Finds what is wrong with a run's options before any page is read."""

from mln.errors import did_you_mean
from personfacts.errors import UserError
from personfacts.people import METHODS
from personfacts.population.rows import load_categories
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings


def known_attributes(settings: Settings) -> list[str]:
    categories = load_categories(settings).values
    return list(dict.fromkeys([*load_rulebook(settings.rules).attributes, *categories, "gender"]))


def check_settings(settings: Settings) -> None:
    load_rulebook(settings.rules).require_weights()
    if settings.method not in METHODS:
        raise UserError(f"There is no method called {settings.method!r}. The methods are {', '.join(METHODS)}.")
    if settings.kb:
        from personfacts.linking import check_kb

        check_kb(settings.kb)
    if settings.evidence and settings.attributes is not None:
        raise UserError("Evidence holds every attribute, so it cannot be written with --attributes. Leave one out.")
    if settings.corrections:
        settings.corrections.check_attributes(known_attributes(settings))
    for attribute in settings.attributes or ():
        if attribute not in (known := known_attributes(settings)):
            hint = did_you_mean(attribute, known) or "."
            raise UserError(f"There is no attribute {attribute!r}{hint} The attributes are {', '.join(known)}.")
