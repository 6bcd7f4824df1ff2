"""Relays, team sprints and team events: their legs, their chances and their line-ups."""
