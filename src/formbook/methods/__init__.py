"""The methods that are off by default. They are imported only when one is asked for."""
