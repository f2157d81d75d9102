"""What inference returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Marginals:
    """`error` is the largest standard error of a sampled atom, or the last change of one under belief propagation."""

    probabilities: NDArray[np.float64]
    exact: bool
    converged: bool
    error: float
    interrupted: bool
    methods: dict[str, int]  # how many components each method solved

    def summary(self) -> str:
        measure = "last change" if "bp" in self.methods else "largest standard error"
        quality = f"approximate, {'' if self.converged else 'not '}converged, {measure} {self.error:.2g}"
        return _summary("exact" if self.exact else quality, self.interrupted, self.methods)


@dataclass(frozen=True)
class MostProbable:
    """`cost` is as `Network.cost` defines it. `exact` says that no world costs less."""

    world: NDArray[np.bool_]
    cost: float
    exact: bool
    interrupted: bool
    methods: dict[str, int]  # how many components each method solved

    def summary(self) -> str:
        quality = f"cost {self.cost:.2f}, {'exact' if self.exact else 'not proven best'}"
        return _summary(quality, self.interrupted, self.methods)


def _summary(quality: str, interrupted: bool, methods: dict[str, int]) -> str:
    counts = ", ".join(f"{count:,} by {method}" for method, count in methods.items())
    return quality + (", stopped early" if interrupted else "") + (f" (components: {counts})" if counts else "")
