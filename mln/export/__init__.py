"""A ground network in other tools' terms."""

from mln.export.markov_network import to_pgmpy
from mln.export.wcnf import write_wcnf

__all__ = ["to_pgmpy", "write_wcnf"]
