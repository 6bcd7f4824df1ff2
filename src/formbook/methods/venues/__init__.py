"""What a ground, and the way to it, means to each side. Form and squads take the same shape."""
