"""A league's policies: borrowed grounds, derbies, and motivation late in a season."""
