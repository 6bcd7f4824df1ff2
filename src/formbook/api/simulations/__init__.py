"""What the simulations of tournaments, seasons and championships share."""
