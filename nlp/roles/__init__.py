"""Semantic roles: who did what to whom, where and when, however the sentence puts it."""

from nlp.roles.labelling import Role, find_roles, predicate_lemma

__all__ = ["Role", "find_roles", "predicate_lemma"]
