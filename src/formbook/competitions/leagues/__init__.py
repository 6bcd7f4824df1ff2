"""League seasons, on the ranking engine and the sampler that tournaments use."""
