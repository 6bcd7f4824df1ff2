"""The Python API: one function for each command, and the results that they return."""
