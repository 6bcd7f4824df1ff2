"""A user's news of each side, within caps: injuries, line-ups, weather, statistics and form."""
