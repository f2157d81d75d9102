"""`learn --suggest`: mined rules, each tried by the engine on names that its weight never saw."""

import re
import tempfile
import textwrap
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import fmean

import numpy as np

import mln
from personfacts.authoring.bench import factors_of
from personfacts.authoring.display import counted
from personfacts.authoring.mining import Miner, Pattern, formula_of, minable
from personfacts.authoring.session import Session, Version
from personfacts.errors import UserError
from personfacts.evaluation.judging import HeldOut
from personfacts.pipeline import Progress
from personfacts.rulebook import Step
from personfacts.scoring.bootstrap import LEVEL, paired_interval
from personfacts.settings import Settings
from personfacts.training.privacy import LEAST_NAMES

_MOST_SUGGESTIONS = 10
_WIDTH = 117


def suggestions(session: Session, settings: Settings, progress: Progress = lambda *_: None) -> Iterator[str]:
    """The lines of a rule file, with the best rule first."""
    base = session.judge(settings)
    if not base.gold:
        raise UserError("None of the pages has labels, so there is nothing to mine. docs/formats.md has the format.")
    bench, program = session.bench, base.step.program
    with bench.open_database(base.step) as database:
        features = database.ground(["Fact"], [rule.name for rule in program.rules if minable(rule)])
    miner = Miner(features, base.held_out, bench.labels(base.held_out.candidates), bench.privacy.allows)
    mined = miner.mine(sorted(bench.labelled), _MOST_SUGGESTIONS)
    if not mined:
        yield f"// No pattern stands out among the missed candidates of {LEAST_NAMES} or more names."
        return
    groups = [group for group in base.held_out.groups if bench.labelled.intersection(group.names)]
    blind = {g.names[0]: miner.mine(sorted(bench.labelled.difference(g.names)), _MOST_SUGGESTIONS) for g in groups}
    names = _names_for([*mined, *(pattern for own in blind.values() for pattern in own)], program)
    step = _with_rules(base.step, settings, {names[pattern]: formula_of(pattern, program) for pattern in names})

    def trial(chosen: Mapping[str, Collection[Pattern]]) -> HeldOut:
        """Each group gets only the suggestions listed under its first name."""
        unused = {first: set(names.values()) - {names[p] for p in own} for first, own in chosen.items()}
        return bench.judge(step, unfitted=lambda group: unused.get(group.names[0], names.values()))

    tried = []
    for done, pattern in enumerate(mined):
        progress("Trying rules", done, len(mined))
        held_out = trial(dict.fromkeys(blind, (pattern,)))
        gain = session.score(held_out, base.gold).overall.f - base.scores.overall.f
        tried.append((gain, list(_entry(session, base, held_out, names[pattern], formula_of(pattern, program)))))
    yield from _comment(
        f"Rules mined from the missed values of {counted(len(bench.labelled), 'name')}. Keep those that make sense, "
        "and give them names. Each gain in F is cross-validated for the rule's weight, but the rule itself was found "
        "on all names. Mining again without each fold, and adding all that is found, changes F on the folds left out "
        f"by {_gain(session, base, trial(blind))}."
    )
    yield "default @once"
    gaining = [lines for gain, lines in sorted(tried, key=lambda pair: -pair[0]) if gain > 0]
    for lines in gaining or [["// None of the rules that were found gains anything on names its weight never saw."]]:
        yield from ("", *lines)


def _entry(session: Session, base: Version, held_out: HeldOut, name: str, formula: str) -> Iterator[str]:
    grounding, labels = session.bench.candidates.grounding, session.bench.labels(held_out.candidates)
    fired = np.unique(grounding.network.select(factors_of(grounding.network, grounding.slots, {name})).literals >> 1)
    labelled, right = fired[labels[fired] >= 0], fired[labels[fired] == 1]
    owners = {held_out.candidates.atoms[atom][0].name for atom in right.tolist()}
    weight = fmean(group.weights.values[name, ()] for group in held_out.groups if (name, ()) in group.weights.values)
    yield from _comment(
        f"{name}: support {len(right):,} right values under {counted(len(owners), 'name')}, "
        f"{np.count_nonzero(~base.held_out.reported[right]):,} of them missed now; "
        f"precision {len(right) / (len(labelled) or 1):.0%}; gain {_gain(session, base, held_out)}."
    )
    yield f"{weight:.2f} {formula}"


def _gain(session: Session, base: Version, held_out: HeldOut) -> str:
    gain, low, high = paired_interval(base.scores.by_name, session.score(held_out, base.gold).by_name)
    return f"{100 * gain:+.2f} ({LEVEL:.0%} interval {100 * low:+.2f} to {100 * high:+.2f})"


def _comment(text: str) -> list[str]:
    return [f"// {line}" for line in textwrap.wrap(text, _WIDTH, break_on_hyphens=False)]


def _names_for(patterns: list[Pattern], program: "mln.Program") -> dict[Pattern, str]:
    names: dict[Pattern, str] = {}
    for pattern in dict.fromkeys(patterns):
        stem = "-".join([re.sub(r"[^a-z0-9]", "", pattern.attribute.lower()), *(rule for rule, _ in pattern.slots)])
        free = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        names[pattern] = next(n for n in free if n not in program.rules_by_name and n not in names.values())
    return names


def _with_rules(step: Step, settings: Settings, formulas: Mapping[str, str]) -> Step:
    """The rule folder with one more file, read as the author's own would be."""
    with tempfile.TemporaryDirectory() as folder:
        added = Path(folder, "suggested.mln")
        added.write_text("".join(f"// {name}: mined\n@once {text}\n" for name, text in formulas.items()), "utf-8")
        files = sorted(path for path in settings.rules.glob("[!.]*") if path.suffix.lower() == ".mln")
        program = mln.load([*files, added])
    return replace(step, program=program.only([*step.program.rules_by_name, *formulas]))
