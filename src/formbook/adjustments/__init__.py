"""Effects on single fixtures. They change forecasts, and never what a model has learned."""
