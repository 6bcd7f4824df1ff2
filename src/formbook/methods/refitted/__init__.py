"""The match models that are built on `goals.refitted.Refitted`."""
