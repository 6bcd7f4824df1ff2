"""Match models and the distribution of scores."""
