"""Weight learning on a ground network."""

from mln.learning.pseudolikelihood import pseudo_likelihood, pseudo_log_likelihood

__all__ = ["pseudo_likelihood", "pseudo_log_likelihood"]
