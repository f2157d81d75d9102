"""The tasks of the engine benchmark. Both sides read the same files, in the peer's dialect."""

import re
from dataclasses import dataclass
from pathlib import Path

# Alchemy's default priors: a standard deviation of 100 for generative learning and of 2 for discriminative.
L2 = {"pl": 100.0**-2, "newton": 2.0**-2}


@dataclass(frozen=True)
class Task:
    name: str
    data: str
    kind: str  # map, marginals, pl or newton
    query: str
    peer: str
    peer_options: str
    mln_options: str = ""

    @property
    def stem(self) -> str:
        return re.sub(r"\W+", "-", self.name.lower())

    @property
    def learns(self) -> bool:
        return self.kind in L2

    def program(self, root: Path) -> Path:
        return root / self.data / self.peer / ("learn.mln" if self.learns else "prog.mln")

    def evidence(self, root: Path) -> Path:
        return root / self.data / self.peer / ("train.db" if self.learns else "evidence.db")

    def mln_arguments(self, root: Path, evidence: Path | None = None) -> list[str]:
        files = [str(self.program(root)), "-e", str(evidence or self.evidence(root)), "--dialect", self.peer]
        options = ["-q", self.query] * bool(self.query) + self.mln_options.split()
        if self.learns:
            prior = ["--l2", str(L2[self.kind])] + ["--per-predicate"] * (self.kind == "pl")
            return ["learn", *files, "--method", self.kind, *prior, *options]
        return ["infer", *files, *options] + ["--map"] * (self.kind == "map")

    def peer_arguments(self, root: Path, output: Path) -> list[str]:
        program, evidence = str(self.program(root)), str(self.evidence(root))
        if self.learns:
            options = ["-ne", self.query] * bool(self.query) + self.peer_options.split()
            return ["learnwts", "-i", program, "-t", evidence, "-o", str(output), "-noAddUnitClauses", *options]
        files = ["-i", program, "-e", evidence, "-q", self.query, "-r", str(output)]
        return ["infer"] * (self.peer == "alchemy") + files + self.peer_options.split()


_SAME = "SameBib,SameAuthor,SameTitle,SameVenue"
_TUFFY_MCSAT = "-marginal -mcsatSamples 100"

TASKS = [
    Task("UW-CSE MAP", "uwcse", "map", "advisedBy", "alchemy", "-a"),
    Task("RC MAP", "rc", "map", "category", "tuffy", ""),
    Task("IE MAP", "ie", "map", "InField", "tuffy", ""),
    Task("ER MAP", "er", "map", _SAME, "alchemy", "-a"),
    Task("UW-CSE marginals", "uwcse", "marginals", "advisedBy", "tuffy", f"{_TUFFY_MCSAT} -maxFlips 10000"),
    Task("RC marginals", "rc", "marginals", "category", "tuffy", _TUFFY_MCSAT),
    Task("IE marginals", "ie", "marginals", "InField", "tuffy", _TUFFY_MCSAT),
    Task("ER marginals", "er", "marginals", _SAME, "alchemy", "-ms -maxSteps 100"),
    Task("UW-CSE pseudo-likelihood", "uwcse", "pl", "", "alchemy", "-g"),
    Task("ER pseudo-likelihood", "er", "pl", _SAME, "alchemy", "-g"),
    Task("WebKB pseudo-likelihood", "webkb", "pl", "Pageclass", "alchemy", "-g"),
    Task("IMDB diagonal Newton", "imdb", "newton", "workedUnder", "alchemy", "-d -dNewton"),
    Task(
        "UW-CSE diagonal Newton",
        "uwcse",
        "newton",
        "advisedBy",
        "alchemy",
        "-d -dNewton -dNumIter 10",
        "--iterations 10",
    ),
    Task("Smokers marginals", "smokers", "marginals", "Smokes,Cancer", "alchemy", "-ms -maxSteps 1000"),
]
