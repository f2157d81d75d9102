"""A folder of `.mln` files as one program, divided into the pipeline's steps, with each step's learned weights."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import mln
from mln.syntax.tree import Constant, atoms_in
from personfacts.errors import UserError
from personfacts.weights import Slot, Weights, read_weights, short_digest

# A rule belongs to the step whose query predicates it names, whichever file it is in.
STEP_QUERIES = {"attributes": ("Fact",), "people": ("SamePerson", "Implied"), "population": ("Category",)}
_NUMBERS = {"int": int, "float": float}


@dataclass(frozen=True)
class Step:
    """`program` holds only this step's rules."""

    name: str
    program: "mln.Program"
    weights: Weights
    weights_path: Path

    @property
    def texts(self) -> dict[str, str]:
        """The digest of each rule whose weight is to be learned."""
        return {rule.name: short_digest(rule.text) for rule in self.program.rules if rule.weight is None}

    @property
    def types(self) -> dict[str, tuple[str, ...]]:
        """The argument types of the predicates that evidence can supply."""
        return {name: tuple(p.types) for name, p in self.program.predicates.items() if not p.derived}


@dataclass(frozen=True)
class Rulebook:
    folder: Path
    program: "mln.Program"
    steps: Mapping[str, Step]

    @cached_property
    def attributes(self) -> list[str]:
        """The attributes that `define` lines name, in their order."""
        named = (d.arguments[2] for d in self.program.definitions.values() if d.predicate == "Fact")
        return [str(attribute.value) for attribute in named if isinstance(attribute, Constant)]

    def require_weights(self) -> None:
        unweighted = [
            rule.statement.problem(
                f"the rule {rule.name} has no weight. Write a number before it, such as 2.0, or learn one with "
                f"`personfacts learn SOURCE --rules {self.folder}`"
            )
            for step in self.steps.values()
            for rule in step.program.rules
            if rule.weight is None and rule.name not in step.weights.texts
        ]
        if unweighted:
            raise mln.MlnError(unweighted)

    def notices(self) -> Iterator[str]:
        for step in self.steps.values():
            for rule, text in step.texts.items():
                if step.weights.texts.get(rule, text) != text:
                    yield f"The rule {rule} was edited. It keeps its learned weights until `personfacts learn` runs."


def load_rulebook(folder: Path) -> Rulebook:
    """Read again whenever a file in the folder has changed."""
    files = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in (".mln", ".tsv"))
    if not any(path.suffix.lower() == ".mln" for path in files):
        raise UserError(f"{folder} holds no .mln files. `personfacts init {folder}` copies the shipped rules there.")
    return _load(folder, tuple((path, path.read_bytes()) for path in files))


@lru_cache(maxsize=2)
def _load(folder: Path, files: tuple[tuple[Path, bytes], ...]) -> Rulebook:
    program = mln.load([path for path, _ in files if path.suffix.lower() == ".mln"])
    steps, taken = {}, set[str]()
    for name, queries in reversed(STEP_QUERIES.items()):
        # A later step may read an earlier one's results, so it has first pick.
        own = {rule.name for rule in program.rules if any(atom.predicate in queries for atom in atoms_in(rule.formula))}
        path = folder / f"{name}.weights.tsv"
        steps[name] = Step(name, program.only(own - taken), _typed(read_weights(path), program), path)
        taken |= own
    return Rulebook(folder, program, dict(reversed(steps.items())))


def _typed(weights: Weights, program: "mln.Program") -> Weights:
    """The file holds text, but a template's constants may be numbers."""
    numeric = {
        rule.name: [_NUMBERS.get(rule.types[variable], str) for variable in rule.template_variables]
        for rule in program.rules
    }
    values: dict[Slot, float] = {}
    for (rule, constants), value in weights.values.items():
        # Weights of a rule that is gone, or whose template has changed shape, have nothing to apply to.
        with suppress(KeyError, ValueError):
            values[rule, tuple(read(text) for read, text in zip(numeric[rule], constants, strict=True))] = value
    return replace(weights, values=values)
