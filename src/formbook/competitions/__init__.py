"""Formats, the ranking engine and tournament simulation."""
