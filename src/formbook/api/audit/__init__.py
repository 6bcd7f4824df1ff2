"""What a forecast owes to its parts."""
