"""Forecasting a league's season."""
