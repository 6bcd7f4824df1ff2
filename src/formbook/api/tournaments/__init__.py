"""Forecasting a tournament."""
