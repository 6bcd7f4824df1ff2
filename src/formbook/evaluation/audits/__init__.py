"""Audits: what a forecast owes to each of its parts, and to each of its constants."""
