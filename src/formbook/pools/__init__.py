"""A pool as of a cutoff: its results, its snapshot and the model fitted to them."""
