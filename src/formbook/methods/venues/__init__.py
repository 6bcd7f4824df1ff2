"""Venue effects: hosting, travel, rest, altitude and heat, with form and squad value."""
