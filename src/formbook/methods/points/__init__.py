"""Races as draws of World Cup points around each athlete's recent ones, and relays by leg."""
