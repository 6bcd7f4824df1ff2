"""Matchday news: typed tables and providers' replies, read into items worth Elo points."""
