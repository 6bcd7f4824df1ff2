"""Terms that a model file lays over any match model."""
