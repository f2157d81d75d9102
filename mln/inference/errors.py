"""What inference raises."""

from collections.abc import Sequence
from typing import Any


class InferenceError(ValueError):
    """The chosen method cannot answer for this network."""


class Contradiction(InferenceError):
    """No world satisfies these hard factors and blocks together.

    `proven` is false when the search for such a world ran out of time, so one may still exist.
    """

    def __init__(
        self,
        factors: Sequence[int],
        atoms: Sequence[int],
        blocks: Sequence[int],
        proven: bool = True,
        problem: str = "the hard rules contradict each other",
    ) -> None:
        super().__init__(factors, atoms, blocks, proven, problem)
        self.factors, self.atoms, self.blocks = list(factors), list(atoms), list(blocks)
        self.proven, self.problem = proven, problem

    def __str__(self) -> str:
        parts = {"factors": self.factors, "blocks": self.blocks, "atoms": self.atoms}
        return f"{self.problem}: " + "; ".join(f"{name} {ids[:20]}" for name, ids in parts.items() if ids)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, carrying the best answer so far. Left uncaught, it ends the program like any other Ctrl-C."""

    def __init__(self, result: Any) -> None:
        super().__init__(result)
        self.result = result
