"""Elo ratings and recent points, turned into chances by one additive model for each threshold."""
