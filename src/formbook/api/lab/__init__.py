"""Fitting, checking and scoring models."""
