"""Results as canonical tables: reading, naming, merging and keeping them."""
