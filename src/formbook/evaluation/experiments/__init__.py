"""Experiments: a spec that is fixed beforehand, its gates, and what a verdict leaves behind."""
