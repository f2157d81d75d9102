"""Marginal and MAP inference on a ground network."""

from mln.inference.errors import Contradiction, InferenceError, Interrupted
from mln.inference.queries import MAP_METHODS, MARGINAL_METHODS, marginals, most_probable
from mln.inference.results import Marginals, MostProbable

__all__ = [
    "MAP_METHODS",
    "MARGINAL_METHODS",
    "Contradiction",
    "InferenceError",
    "Interrupted",
    "Marginals",
    "MostProbable",
    "marginals",
    "most_probable",
]
