"""A forecast as a static site: pages, charts and data files, drawn from plain JSON values."""
