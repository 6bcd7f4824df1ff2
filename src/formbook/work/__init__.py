"""Long work: sharing it among cores or machines, and showing how far it has come."""
