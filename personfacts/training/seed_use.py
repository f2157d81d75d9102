"""Keeps seeds that were learned from a name away from the weights that judge that name."""

from collections.abc import Callable, Collection

import mln
from mln.syntax.program import Rule
from mln.syntax.tree import Atom, Constant, Variable, atoms_in
from personfacts.gazetteers import LISTED, Gazetteers
from personfacts.rulebook import Step
from personfacts.weights import Slot

_ADVICE = (
    "cross-validation cannot keep the held-out names' seeds from this. Read Seed(+list, ...) in a rule with no written "
    f'weight, or Seed("{LISTED}", "ATTRIBUTE", w) for an attribute whose seeds are all written by hand'
)


def usable_slots(step: Step, without: Collection[str], foreign_seeds: set[str]) -> Callable[[Slot], bool]:
    """All but those of the rules in `without`, and those for another training set's seeds."""
    places = {
        rule.name: [at for atom in rule.atoms if (at := _list_place(rule, atom)) is not None]
        for rule in step.program.rules
    }
    return lambda slot: slot[0] not in without and not any(slot[1][at] in foreign_seeds for at in places[slot[0]])


def check_seed_use(step: Step, gazetteers: Gazetteers) -> None:
    """Refuses what reads learned seeds other than through weights that `usable_slots` can keep apart."""
    unguarded = [
        *(
            (rule.statement, atom)
            for rule in step.program.rules
            for atom in rule.atoms
            if rule.weight is not None or _list_place(rule, atom) is None
        ),
        *((rule.statement, atom) for rule in step.program.all_derivations for atom in atoms_in(rule.body)),
    ]
    leaking = (statement for statement, atom in unguarded if _reads_learned_seeds(atom, gazetteers))
    if statement := next(leaking, None):
        raise mln.MlnError([statement.problem(_ADVICE)])


def _list_place(rule: Rule, atom: Atom) -> int | None:
    """Which of the rule's template constants says what set of seeds this atom reads."""
    if (
        atom.predicate == "Seed"
        and isinstance(seeds := atom.parts[0], Variable)
        and seeds.name in rule.template_variables
    ):
        return rule.template_variables.index(seeds.name)
    return None


def _reads_learned_seeds(atom: Atom, gazetteers: Gazetteers) -> bool:
    if atom.predicate != "Seed":
        return False
    seeds, attribute = atom.parts[:2]
    if seeds != Constant(LISTED):
        return True
    read = [str(attribute.value)] if isinstance(attribute, Constant) else gazetteers.seeds
    return any(gazetteers.seeds.get(name) != gazetteers.written_seeds.get(name) for name in read)
