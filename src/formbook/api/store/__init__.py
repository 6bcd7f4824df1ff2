"""Adding to the store, and amending it."""
