"""Scores that are always out of sample."""
