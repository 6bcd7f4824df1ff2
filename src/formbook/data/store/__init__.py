"""The append-only store: what was true on which day, and since when it has been known."""

from formbook.data.store.views import pools, stored_aliases, visible

__all__ = ["pools", "stored_aliases", "visible"]
