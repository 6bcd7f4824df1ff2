"""Honest probabilities for matches and tournaments, from a file of results."""

__version__ = "0.1.0"
