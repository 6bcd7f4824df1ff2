"""Forecasting races and championships, and picking teams."""
