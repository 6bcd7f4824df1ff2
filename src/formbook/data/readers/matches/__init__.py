"""Readers of match results and fixtures. `results.read_matches` is the entry point."""
