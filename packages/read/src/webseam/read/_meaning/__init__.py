"""Ranking by meaning, where the `semantic` extra is installed, and falling back to words."""

from .ranker import ByWords, Candidate, Ranker, Reranked

__all__ = ["ByWords", "Candidate", "Ranker", "Reranked"]
