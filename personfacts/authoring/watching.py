"""`watch`: the difference that each save makes."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from mln.errors import MlnError, Problem
from nlp.downloads import ResourceError
from personfacts.authoring.changes import between_versions
from personfacts.authoring.checking import problem_lines
from personfacts.authoring.comparing import difference_lines, gain_text, score_line
from personfacts.authoring.display import bold, counted, dim, short_path, signed
from personfacts.authoring.examples import read_examples
from personfacts.authoring.lints import static_problems
from personfacts.authoring.session import Session, Version
from personfacts.authoring.trial import failures
from personfacts.errors import UserError
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings

_POLL_SECONDS = 0.1
_WATCHED = (".mln", ".tsv", ".txt")
Stamps = dict[Path, tuple[int, int]]


def stamps_of(settings: Settings) -> Stamps:
    found = {}
    for path in (*settings.rules.glob("[!.]*"), *settings.gazetteers.rglob("[!.]*")):
        # An editor may be in the middle of replacing the file.
        with suppress(OSError):
            if path.suffix.lower() in _WATCHED:
                status = path.stat()
                found[path] = (status.st_mtime_ns, status.st_size)
    return found


def saves(settings: Settings, seen: Stamps) -> Iterator[list[Path]]:
    """The files that differ, each time the folders have changed and then stayed as they are for a moment."""
    last = seen
    while True:
        time.sleep(_POLL_SECONDS)
        now = stamps_of(settings)
        if now == last != seen:
            yield sorted(path for path in {*now, *seen} if now.get(path) != seen.get(path))
            seen = now
        last = now


class Watch:
    """A save is compared with the last one that could be judged."""

    def __init__(self, session: Session, settings: Settings, show: Callable[[Iterable[str]], object]) -> None:
        self._session, self._settings, self._show = session, settings, show
        self._first = self._last = session.judge(settings)
        self._warned = {problem.message for problem in self._warnings()}
        found = counted(len(self._first.held_out.bare_facts), "fact")
        show([score_line(self._first.scores) if self._first.gold else f"{found}, and no labels to score them against."])

    def on_save(self, paths: Iterable[Path], everything: bool = False) -> None:
        started = time.monotonic()
        self._show(["", bold(f"── {time.strftime('%H:%M:%S')}  {', '.join(map(short_path, paths))}")])
        try:
            version = self._session.judge(self._settings)
            lines = list(
                difference_lines(between_versions(self._last, version, self._session.material.measure), everything)
            )
            if version.gold and self._last is not self._first:
                lines += ["", f"Since the start: {gain_text(self._first.scores, version.scores)}"]
            self._show([*lines, *_fitted_weights(version), dim(f"{time.monotonic() - started:.1f} s")])
            before, self._last = self._last, version
            self._check(before, version)
        except MlnError as error:
            self._show(line for problem in error.problems for line in problem_lines(problem))
        except (UserError, ResourceError, OSError) as error:
            self._show([str(error)])

    def _check(self, before: Version, after: Version) -> None:
        """New warnings, and the examples of the rules that were edited."""
        warnings = self._warnings()
        found = [(problem, list[str]()) for problem in warnings if problem.message not in self._warned]
        self._warned = {problem.message for problem in warnings}
        old = {(rule.text, rule.comment) for rule in before.step.program.rules}
        examples = [e for e in read_examples(after.step.program)[0] if (e.rule.text, e.rule.comment) not in old]
        for problem, reasons in (*found, *failures(examples, after.step, self._settings)):
            self._show(problem_lines(problem, reasons))

    def _warnings(self) -> list[Problem]:
        return static_problems(load_rulebook(self._settings.rules), self._settings, need_weights=False)


def _fitted_weights(version: Version) -> Iterator[str]:
    """Of the rules that have neither a written nor a stored weight."""
    for name in sorted(version.step.texts.keys() - version.step.weights.texts.keys()):
        found = [group.weights.values.get((name, ())) for group in version.held_out.groups]
        weights = [weight for weight in found if weight is not None]
        advice = (
            f"at {signed(fmean(weights))} on average. Write that before it, or" if weights else "here. To keep that,"
        )
        yield f"{name} is fitted {advice} run `learn`: `extract` needs a weight."
