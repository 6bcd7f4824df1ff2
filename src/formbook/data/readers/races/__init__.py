"""Readers of race results and start lists. `results.read_races` is the entry point."""
