"""The weights of cross-validation folds, kept on disk."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import mln
from personfacts.analysis import Analysed, page_constant
from personfacts.cache import Cache, digest, source_digest
from personfacts.evaluation.judging import UNSEEN, Group
from personfacts.gazetteers import load_gazetteers
from personfacts.rulebook import Step
from personfacts.settings import Settings
from personfacts.signatures import Signatures


class FoldCache:
    """Folds as fitted to exactly these rules, this evidence and these labels."""

    def __init__(self, pages: Sequence[Analysed], step: Step, settings: Settings) -> None:
        self._cache = Cache(settings.cache, "folds")
        seeds = repr(load_gazetteers(settings.gazetteers).seeds)
        parts = (digest(page_constant(a.page), repr(a.page.labels), a.packed) for a in pages)
        self._key = digest(_learner_version(), Signatures(step.program).whole, seeds, *sorted(parts))

    def get(self, *request: object) -> list[Group] | None:
        """`request` is whatever else the fit depends on."""
        return self._cache.get(digest(self._key, repr(request)))

    def put(self, groups: Sequence[Group], *request: object) -> None:
        self._cache.put(digest(self._key, repr(request)), list(groups))


def remember(groups: Sequence[Group], step: Step, settings: Settings) -> None:
    """Notes the folds that last judged these names under this rule folder, for commands that must not stop to fit."""
    folds = [group for group in groups if group.label != UNSEEN]
    if folds:
        Cache(settings.cache, "folds").put(_folder_key(step, settings), folds)


def remembered(names: Collection[str], step: Step, settings: Settings) -> list[Group]:
    """The folds last noted, cut down to those of these names that the stored weights were learned from."""
    wanted = {name for name in names if step.weights.learned_from(name)}
    folds = Cache(settings.cache, "folds").get(_folder_key(step, settings)) if wanted else None
    cut = (replace(fold, names=[name for name in fold.names if name in wanted]) for fold in folds or ())
    return [fold for fold in cut if fold.names]


def _folder_key(step: Step, settings: Settings) -> str:
    stored = step.weights_path.read_bytes() if step.weights_path.exists() else b""
    return digest(_learner_version(), str(settings.rules.resolve()), settings.model, stored)


@cache
def _learner_version() -> str:
    package, engine = Path(__file__).parents[1], Path(mln.__file__).parent
    modules = ("attributes", "fitting", "labels", "privacy", "seed_use", "seeds")
    training = (package / "training" / f"{name}.py" for name in modules)
    return source_digest([*training, package / "evaluation" / "judging.py", *engine.glob("learning/*.py")])
