"""From options as users give them, to the command or in Python, to the settings of a run and its people."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from personfacts import locations
from personfacts.corpora import is_corpus
from personfacts.errors import UserError
from personfacts.inputs.corrections import read_corrections
from personfacts.inputs.json_lines import attribute_name
from personfacts.inputs.names import ListedPerson, read_names
from personfacts.inputs.suppression import Suppression
from personfacts.outputs.run import Run, earlier_run, shown_source
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings
from personfacts.weights import short_digest

File = str | PathLike[str]
People = File | Iterable[str | ListedPerson]


@dataclass(frozen=True)
class Request:
    settings: Settings
    run: Run
    listed: Sequence[ListedPerson] = ()


def prepare(
    settings: Settings,
    sources: Iterable[File] = (),
    *,
    name: str | None = None,
    data: File | None = None,
    names: People | None = None,
    attributes: Iterable[str] | None = None,
    gender: bool | None = None,
    corrections: File | None = None,
    suppress: File | None = None,
    out: File | None = None,
    notify: Callable[[str], object] = lambda note: None,
) -> Request:
    """The corrections, suppression list, attributes and gender of the last run into `out` apply unless given anew."""
    if name and names is not None:
        raise UserError("Give --name or --names, not both.")
    earlier = (earlier_run(str(out)) if out else None) or Run()
    corrections = _remembered("--corrections", corrections, earlier.corrections, notify)
    suppress = _remembered("--suppress", suppress, earlier.suppress, notify)
    suppression = Suppression.read(suppress) if suppress else Suppression()
    listed = [] if names is None else _listed(names)
    if attributes is None and earlier.attributes:
        attributes = earlier.attributes
        _tell_remembered(f"--attributes {','.join(attributes)}", "--attributes all", notify)
    if gender is None and not earlier.gender:
        gender = False
        _tell_remembered("--no-gender", "--gender", notify)
    gender = settings.gender and gender is not False
    chosen = None if attributes is None else _attributes(attributes)
    settings = replace(
        settings,
        rules=settings.rules.absolute(),
        names=tuple(dict.fromkeys(person.name for person in listed)),
        attributes=chosen,
        gender=gender and (chosen is None or "gender" in chosen),
        corrections=read_corrections(corrections) if corrections else None,
        suppression=suppression or None,
    )
    rules = load_rulebook(settings.rules).program.rules
    run = Run(
        sources=[place for place in map(_placed, sources) if not suppression.covers(place)],
        name=None if suppression.covers(name or "") else name,
        data=_absolute(data),
        rules=None if settings.rules == locations.RULES.absolute() else str(settings.rules),
        model=settings.model,
        threshold=settings.threshold,
        corrections=corrections,
        suppress=suppress,
        attributes=chosen,
        gender=gender,
        rule_digests={rule.name: short_digest(f"{rule.weight} {rule.text}") for rule in rules},
    )
    return Request(settings, run, [person for person in listed if not suppression.covers(person.name)])


def _remembered(option: str, given: File | None, earlier: str | None, notify: Callable[[str], object]) -> str | None:
    if given is not None or not earlier:
        return _absolute(given)
    if not Path(earlier).is_file():
        raise UserError(
            f"The last run into this folder had {option} {earlier}, which is gone. "
            f'Give its new place, or {option} "" to go on without it.'
        )
    _tell_remembered(f"{option} {earlier}", f'{option} ""', notify)
    return earlier


def _tell_remembered(option: str, opposite: str, notify: Callable[[str], object]) -> None:
    notify(f"Using {option}, as the last run into this folder did. {opposite} lifts it.")


def _listed(names: People) -> list[ListedPerson]:
    if isinstance(names, str | PathLike):
        return read_names(Path(names).expanduser())
    people = [ListedPerson(" ".join(row.split())) if isinstance(row, str) else row for row in names]
    if not people or not all(any(map(str.isalpha, person.name)) for person in people):
        raise UserError("The list of names is empty, or holds an empty name.")
    return list(dict.fromkeys(people))


def _attributes(given: Iterable[str]) -> tuple[str, ...] | None:
    """Each entry may itself be a list with commas. `all` gives None."""
    joined = given if isinstance(given, str) else ",".join(given)
    if chosen := tuple(dict.fromkeys(filter(None, map(attribute_name, joined.split(","))))):
        return None if chosen == ("all",) else chosen
    raise UserError("--attributes names no attribute. Write, for example, --attributes email,affiliation")


def _placed(source: File) -> str:
    as_given = isinstance(source, str) and (source == "-" or "://" in source or is_corpus(source))
    return shown_source(str(source)) if as_given else _absolute(source) or ""


def _absolute(path: File | None) -> str | None:
    return str(Path(path).expanduser().absolute()) if path else None
