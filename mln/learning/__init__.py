"""Weight learning on a ground network."""

from mln.learning.bethe import bp_likelihood
from mln.learning.newton import diagonal_newton
from mln.learning.pseudolikelihood import pseudo_likelihood, pseudo_log_likelihood

__all__ = ["bp_likelihood", "diagonal_newton", "pseudo_likelihood", "pseudo_log_likelihood"]
