"""Athlete models, race simulation and championships."""
