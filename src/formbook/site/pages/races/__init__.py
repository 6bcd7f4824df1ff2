"""The pages of a championship or a season of races."""
