"""The third inference step: categorical attributes, such as gender, decided for all people together."""

from personfacts.population.rows import Clues, read_clues
from personfacts.population.step import Population

__all__ = ["Clues", "Population", "read_clues"]
