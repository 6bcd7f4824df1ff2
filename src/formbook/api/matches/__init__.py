"""Forecasting and explaining one match."""
