"""From what a user asks to a forecast: the spec, the run, the result, and what follows from it."""
