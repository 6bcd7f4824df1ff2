"""Scoring forecasts out of sample, and tuning models on those scores."""
